"""Whether retraining helped: a model's versions against each other."""

import pandas as pd
import pytest
from reader import Page, sentences
from support import read_csv, simulated_league, tree

from sitegen.basics.wording import chance

LEAGUE = simulated_league(rounds=30, noise={"v1": 9, "v2": 1, "market": 3})
V1, V2 = (LEAGUE[LEAGUE["model"] == v].assign(model="elo", version=v) for v in ("v1", "v2"))
MARKET = LEAGUE[LEAGUE["model"] == "market"]


def brier(rows):
    y = (rows["home_score"] - rows["away_score"]).clip(-1, 1) / 2 + 0.5
    return ((rows["home_prob"] - y) ** 2).to_numpy()


def built(project, *tables, settings=""):
    project.write("data/a.csv", pd.concat(tables)).settings(settings).ok("build", "--strict")
    page = project.page("models/elo.html")
    section = page.partition("Did retraining help")[2]
    return sentences(section, "reading")[0], sentences(section, "lead")[0], Page(page)


def exported(project):
    rows = read_csv(project.page("data/versions.csv"))
    return next(row for row in rows if (row["scope"], row["metric"]) == ("all", "brier"))


def test_side_by_side_the_older_stands_and_both_are_compared(project):
    finding, detail, page = built(project, V2, V1)
    assert project.metrics()["brier"] == pytest.approx(brier(V1).mean())
    gap, row = brier(V2) - brier(V1), exported(project)
    assert [row[name] for name in ("model", "version", "rival", "n")] == ["elo", "v2", "v1", "240"]
    assert float(row["difference"]) == pytest.approx(gap.mean())
    assert float(row["standard_error"]) == pytest.approx(pd.Series(gap).sem())
    assert finding == (
        "Version v2 is almost certainly better than v1 (over 99% chance), and that is proved."
    )
    better = 1 - brier(V2).mean() / brier(V1).mean()
    assert (
        detail == f"On the 240 matches that both forecast, its Brier score is {better:.1%} better."
    )
    lead = page.charts["Running lead of v2 over v1"]["data"]["curves"][0]["y"]
    assert lead[-1] == pytest.approx(-gap.sum(), abs=1e-5)
    assert list(page.tables["By version"]["v2"]) == ["Version", "Matches", "Against the one before"]


def test_a_backtest_is_compared_and_said_to_be_one_but_never_stands(project):
    finding, detail, _ = built(project, V1, V2.assign(backtest=True))
    assert project.metrics()["brier"] == pytest.approx(brier(V1).mean())
    assert finding.startswith("Version v2 is almost certainly better")
    assert detail.endswith(
        "For v2, those forecasts are a backtest, made afterwards, which can flatter it."
    )
    assert (exported(project)["n_backtest"], exported(project)["n_backtest_rival"]) == ("240", "0")


def test_a_later_version_stands_and_its_head_start_is_named(project):
    day = pd.to_datetime(V1["date"]).to_numpy()
    early, late = (day - pd.Timedelta(days=days) for days in (6, 1))
    _, detail, _ = built(project, V1.assign(predicted_at=early), V2.assign(predicted_at=late))
    assert project.metrics()["brier"] == pytest.approx(brier(V2).mean())
    assert detail.endswith("v2 typically forecast 5 days later, with more to go on.")


IN_TURN = V1[V1["season"] == 2023], V2[V2["season"] == 2024]


def test_with_no_shared_match_each_meets_the_benchmark(project):
    finding, detail, page = built(project, *IN_TURN, MARKET, settings='benchmark = "market"')
    assert finding.startswith("Version v2 is almost certainly better than v1")
    assert detail.startswith("They can be compared on no match, so each is measured against market")
    gap = brier(IN_TURN[0]).mean() / brier(MARKET[MARKET["season"] == 2023]).mean() - 1
    assert page.tables["By version"]["v1"]["Against market"].text == f"{gap:.1%} worse"
    assert read_csv(project.page("data/versions.csv")) == []


def test_with_no_rival_either_it_cannot_be_known(project):
    assert built(project, *IN_TURN)[0] == "Whether version v2 is better than v1 cannot be known."


def test_two_forecasts_by_one_version_still_conflict(project):
    project.write("data/a.csv", pd.concat([V1, V2.assign(version="v1")]))
    project.refuses("neither is the more recent", "version column")


def test_an_archive_keeps_versions_and_groups(project):
    table = pd.concat([V1, V2.assign(backtest=True), MARKET])
    table["weather"] = table["round"].map(lambda number: "wet" if number % 3 else "=dry")
    built(project, table, settings='groups = ["weather"]')
    before = tree(project.site)
    project.ok("archive", "--season", "2023")
    project.write("data/a.csv", table[table["season"] == 2024]).ok("build", "--strict")
    after = tree(project.site)
    for name in "data/versions.csv", "data/groups.csv", "data/metrics.csv":
        assert after[name] == before[name]
    for name in "models/elo.html", "teams/team-3.html", "breakdowns/index.html":
        assert after[name].partition(b"<main")[2] == before[name].partition(b"<main")[2]


def test_with_few_shared_matches_the_sentence_table_and_export_agree(project):
    new = V2[(V2["season"] == 2024) | (V2["round"] > 27)]
    built(project, IN_TURN[0], new, MARKET, settings='benchmark = "market"')
    html, row = project.page("models/elo.html"), exported(project)
    direct, through = float(row["chance_better"]), float(row["chance_through_rivals"])
    assert row["n"] == "12"
    assert sentences(html.partition("Did retraining help")[2], "reading")[0] == (
        "On only 12 shared matches, it is too early to say whether version v2 is better than v1 "
        f"({direct:.0%} chance). Judged through market, version v2 is almost certainly better "
        f"than v1 ({chance(through)} chance)."
    )
    cells = Page(html).tables["By version"]["v2"]
    assert cells["Against the one before"].notes == ["too early to say", "12 shared matches"]
    assert cells["Against market"].notes[1] == f"{chance(through)} to be better than v1"


@pytest.mark.parametrize("evidence", ["time", "last use", "settings", "rows"])
def test_versions_in_words_that_start_on_one_day_are_not_ordered_by_the_alphabet(project, evidence):
    old, new, settings = V1.assign(version="plain"), V2.assign(version="boosted"), ""
    if evidence == "time":
        day = pd.to_datetime(V1["date"]).to_numpy()
        old, new = (
            one.assign(predicted_at=day - pd.Timedelta(hours=hours))
            for one, hours in ((old, 9), (new, 5))
        )
    elif evidence == "last use":
        old = old[:100]
    elif evidence == "settings":
        settings = 'models.elo.versions = ["plain", "boosted"]'
    project.write("data/a.csv", pd.concat([old, new] if evidence == "rows" else [new, old]))
    warnings = project.settings(settings).ok("build").err
    assert (exported(project)["version"], exported(project)["rival"]) == ("boosted", "plain")
    assert ('versions = ["plain", "boosted"]' in warnings) == (evidence == "rows")
