"""Breakdowns, weak spots and teams, against plain pandas."""

import io
import json
import xml.etree.ElementTree as etree

import numpy as np
import pandas as pd
import pytest
from reader import Page, matches, sentences
from support import Project, league_with_weather, read_csv, tree, words

import sitegen
from sitegen.figures.breakdowns import shown_divisions
from sitegen.figures.view import View
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.groups import few_values
from sitegen.scoring.spots import search

PREDICTIONS, RESULTS = league_with_weather(1, in_the_wet=12)
ROWS = PREDICTIONS.merge(RESULTS).assign(
    y=lambda t: np.sign(t["actual_margin"]) / 2 + 0.5,
    brier=lambda t: (t["home_prob"] - t["y"]) ** 2,
    error=lambda t: t["predicted_margin"] - t["actual_margin"],
    mean=lambda t: t.groupby(["date", "home"])["home_prob"].transform("mean"),
    margin=lambda t: t.groupby(["date", "home"])["predicted_margin"].transform("mean"),
    lean=lambda t: (t["mean"] - 0.5).round(9).replace(0, np.nan).fillna(t["margin"]),
)
GROUPS = 'groups = ["weather", "temperature"]'


def with_weather(project):
    project.write("data/results.csv", RESULTS.assign(secret="PRIVATE"))
    return project.write("data/predictions.csv", PREDICTIONS).settings(GROUPS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    project = with_weather(Project(tmp_path_factory.mktemp("weather")))
    project.write(
        "data/next.csv", "date,home,away,model,home_prob\n2025-09-01,Team 3,Team 4,m1,0.2"
    )
    project.ok("build", "--strict")
    return project


def by_team(rows):
    return pd.concat([rows.assign(value=rows[side]) for side in ("home", "away")])


@pytest.mark.parametrize(
    ("group", "rows"),
    [
        ("weather", ROWS.assign(value=ROWS["weather"])),
        ("month", ROWS.assign(value=ROWS["date"].dt.month_name())),
        ("year", ROWS.assign(value=ROWS["date"].dt.year.astype(str))),
        ("team", by_team(ROWS)),
        (
            "favourite_side",
            ROWS.assign(
                value=np.sign(ROWS["lean"]).map({1: "home favourite", -1: "away favourite"})
            ),
        ),
        (
            "favourite",
            ROWS.assign(
                value=[
                    f"{n}–{n + 10}%" for n in (abs(ROWS["mean"] - 0.5) // 0.1 * 10 + 50).astype(int)
                ]
            ),
        ),
        (
            "temperature",
            ROWS.assign(
                value=pd.cut(
                    ROWS["temperature"],
                    [-99, 10, 15, 20, 99],
                    right=False,
                    labels=["under 10", "10 to under 15", "15 to under 20", "20 or more"],
                ).astype(str)
            ),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_export_agrees_with_pandas(site, group, rows):
    found = pd.read_csv(site.site / "data/groups.csv").query("group == @group")
    found, each = found.set_index(["value", "model"]).sort_index(), rows.groupby(["value", "model"])
    assert found["n_prob"].to_dict() == each.size().to_dict()
    skill = 1 - each["brier"].mean() / each["y"].var(ddof=0)
    assert found["brier_skill"].tolist() == pytest.approx(skill.tolist())
    assert found["bias"].tolist() == pytest.approx(each["error"].mean().tolist())


def test_the_stages_are_thirds_of_each_season(site):
    stages = pd.read_csv(site.site / "data/groups.csv").query("group == 'stage' and model == 'm0'")
    third = RESULTS.groupby(RESULTS["date"].dt.year).cumcount() // 50
    own = RESULTS.assign(third=third).merge(PREDICTIONS.query("model == 'm0'"))
    assert stages["value"].tolist() == ["first third", "middle third", "last third"]
    assert stages["n_prob"].tolist() == pytest.approx(own.groupby("third").size().tolist(), abs=4)


def test_only_the_named_columns_are_published(site):
    assert not [name for name, content in tree(site.site).items() if b"PRIVATE" in content]
    assert "weather" in read_csv(site.page("data/predictions/all-matches/2025.csv"))[0]


def test_prose_cannot_publish_an_unnamed_column(project):
    with_weather(project).write("content/a.md", '{{ table(by="secret") }}')
    project.refuses("add it to `groups`", command="build")
    project.settings('groups = ["wether"]').refuses("wether", '"weather"')


def test_many_values_are_cut_to_the_commonest():
    texts = pd.Series([f"ground {n}" for n in range(30) for _ in range(n + 1)])
    assert list(few_values(texts).categories) == [*(f"ground {n}" for n in range(19, 30)), "other"]
    assert list(few_values(pd.Series(["Wet", "wet", "wet ", "wet"])).unique()) == ["wet"]


def test_init_suggests_groups_in_a_comment(project):
    project.write("log.csv", PREDICTIONS.merge(RESULTS)).ok(
        "init", "--from", project.folder / "log.csv"
    )
    lines = (project.folder / "sitegen.toml").read_text().splitlines()
    assert [line for line in lines if "groups =" in line] == [f"# {GROUPS}"]


def test_a_weak_spot_has_one_figure_in_its_sentence_chart_and_table(site):
    wet = ROWS.query("weather == 'wet' and model == 'm0'")
    html = site.page("models/m0.html")
    page = Page(html)
    row = page.tables["By weather"]["wet"]
    rivalled = len(ROWS[ROWS.duplicated(["date", "home"], keep=False)].merge(wet))
    notes = ["weak spot", f"on {rivalled}"]
    assert (row["Matches"].text, row["Against expected"].notes) == (str(len(wet)), notes)
    title = next(one for one in page.charts if "against what was expected" in one)
    chart = page.charts[title]
    assert chart["params"]["labels"][0] == "wet"
    assert row["Against expected"].text == f"{chart['data']['models'][0]['value'][0]:.1%} worse"
    finding = (
        f"m0 is weakest where weather is wet: over {rivalled} matches, its "
        f"{title.partition(' against')[0]} is {row['Against expected'].text} than expected."
    )
    assert finding in sentences(html.partition("Its record")[0], "reading")


def spots(seed, **league):
    report = sitegen.evaluate(
        *league_with_weather(seed, **league), groups=["weather", "temperature"]
    )
    view = View(report.labels, OVERALL)
    found = search(view.standings, shown_divisions(view))
    return {(model, spot.label, spot.is_weak) for model, own in found.items() for spot in own.spots}


@pytest.mark.parametrize("noise", [(3,), (2, 3, 5)])
def test_models_with_no_weak_spot_are_seldom_given_one(noise):
    assert sum(bool(spots(seed, matches=300, noise=noise)) for seed in range(40)) <= 2


@pytest.mark.parametrize("noise", [(2, 3), (2, 3, 5)])
def test_a_planted_weak_spot_is_usually_found_and_its_mirror_images_are_not(noise):
    found = [spots(seed, in_the_wet=12, noise=noise) for seed in range(10)]
    assert sum(("m0", "wet", True) in one for one in found) >= 8
    assert sum(bool(one - {("m0", "wet", True)}) for one in found) <= 1


def test_by_since_and_until_work_alike_everywhere(project):
    own = ROWS.query("'2023-05-01' <= date <= '2024-12-31' and weather == 'wet' and model == 'm1'")
    mae, where = own["error"].abs().mean(), 'since="2023-05", until=2024'
    with_weather(project).write(
        "content/a.md",
        f'{{{{ figure("mae", model="m1", weather="wet", {where}) }}}}\n\n'
        f'{{{{ chart("mae", by="weather", models=["m1"], {where}) }}}}\n\n'
        '{{ chart("accuracy", period="year", title="Year on year") }}',
    ).ok("build", "--strict")
    page = Page(project.page("a.html"))
    assert f"{mae:.2f}" in words(project.page("a.html")).partition("Mean error by")[0]
    title = "Mean error by weather: since 1 May 2023, until 31 Dec 2024"
    assert [model["name"] for model in page.charts[title]["data"]["models"]] == ["m1"]
    assert page.charts["Year on year"]["params"]["labels"] == ["2022", "2023", "2024", "2025"]
    options = "--by", "weather", "--since", "2023-05", "--until", "2024", "--format", "csv"
    printed = pd.read_csv(io.StringIO(project.ok("score", *options).out))
    api = sitegen.load(project.folder).metrics("weather", since="2023-05", until=2024)
    for table in printed, api:
        assert table.query("weather == 'wet' and model == 'm1'")["mae"].item() == pytest.approx(mae)


def test_a_teams_page(site):
    page = site.page("teams/team-3.html")
    own = by_team(ROWS).query("value == 'Team 3' and model == 'm2'")
    bias = (own["error"] * np.where(own["home"] == "Team 3", 1, -1)).mean()
    row = Page(page).tables["Each model on this team"]["m2"]
    assert row["Matches"].text == str(len(own))
    assert row["Over-rated by, in margin a match"].text == f"{bias:+.1f}".replace("-", "−")
    next_match, latest, *_ = shown = matches(page)
    assert next_match == ("Team 3 v Team 4", {"": "Team 4 80%"}) and len(shown) == 9
    last = by_team(RESULTS).query("value == 'Team 3'").sort_values("date").iloc[-1]
    assert latest[0].startswith(last["home"]) and last["away"] in latest[0]
    assert 'href="../../../teams/team-3.html"' in site.page(
        next(site.site.glob("competitions/*/2025/week*"))
    )


def test_a_misjudged_team_is_named_and_a_rare_one_has_no_page(project):
    bonus = 9 * (PREDICTIONS["home"] == "Team 5") - 9 * (PREDICTIONS["away"] == "Team 5")
    guests = pd.concat([RESULTS.tail(9).assign(date=pd.date_range("2020-01-01", periods=9))])
    guests = guests.assign(away="Guests", model="m0", home_prob=0.5)
    project.write("data/results.csv", RESULTS).write("data/guests.csv", guests)
    project.write(
        "data/a.csv", PREDICTIONS.assign(predicted_margin=PREDICTIONS["predicted_margin"] + bonus)
    ).ok("build")
    assert sentences(project.page("teams/index.html"), "finding") == [
        "Team 5 is over-rated, by more than luck can explain."
    ]
    assert not (project.site / "teams/guests.html").exists()


def test_a_badge_gives_the_models_figures(site):
    figures = site.metrics("m1")
    text = " ".join(etree.fromstring(site.page("badges/m1.svg")).itertext())
    assert f"{figures['accuracy']:.1%} of {figures['n_pick']:.0f} right" in text
    assert f"Brier skill {figures['brier_skill']:+.3f}" in text


def test_the_pickers_figures_are_those_of_the_export(site):
    own = json.loads(site.page("compare/m0.js").partition("=")[2].rstrip(";\n"))["brier"]
    pair = pd.read_csv(site.site / "data/comparisons.csv").iloc[0]
    assert (pair["scope"], pair["model"], pair["rival"]) == ("all", "m0", "m1")
    assert sum(own["loss"]) / 1e6 == pytest.approx(
        ROWS.query("model == 'm0'")["brier"].sum(), abs=1e-3
    )
    assert str(pair["n"]) in [figures[3] for figures in own["against"] if figures]


def test_a_run_of_likely_defeats_proves_no_team_over_rated(project):
    days = pd.date_range("2025-01-01", periods=10)
    run = pd.DataFrame(
        {"date": days, "home": "Owls", "away": "Bats", "home_prob": 0.1, "outcome": 0}
    )
    project.write("data/a.csv", run).ok("build")
    assert sentences(project.page("teams/owls.html"), "finding") == [
        "There is no clear sign that Owls is over- or under-rated."
    ]


def test_with_picks_alone_no_team_is_said_to_be_well_rated(project):
    picks = PREDICTIONS.assign(pick=np.where(PREDICTIONS["home_prob"] > 0.5, "H", "A"))
    project.write("data/results.csv", RESULTS)
    project.write("data/a.csv", picks[["date", "home", "away", "model", "pick"]]).ok("build")
    assert sentences(project.page("teams/index.html"), "finding")[0].endswith("can be rated.")


def test_groups_in_the_api():
    results = RESULTS.assign(
        n="x", notes=[[1]] * len(RESULTS), sky=RESULTS["weather"].replace("wet", "")
    )
    report = sitegen.evaluate(PREDICTIONS, results)
    assert report.metrics(favourite="50-60%").equals(report.metrics(favourite="50–60%"))
    assert report.metrics("sky")["sky"].dropna().unique().tolist() == ["dry", "windy"]
    assert report.metrics("notes")["notes"].unique().tolist() == ["[1]"]
    with pytest.raises(sitegen.UserError, match="its own column"):
        report.compare("n")
