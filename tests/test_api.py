"""The Python API, and `sitegen score FILE`."""

import gc
import io
import json
import os
import re

import altair as alt
import numpy as np
import pandas as pd
import pytest
import vl_convert
from pytest import approx
from support import PREDICTIONS, REPOSITORY, RESULTS, RIVAL, run, simulated_league, tree

import sitegen
from sitegen.targets import MARGIN, PICK, TOTAL, WINNER

SAMPLE_TARGETS = PICK, WINNER, MARGIN, TOTAL


def frame(text):
    return pd.read_csv(io.StringIO(text))


@pytest.fixture(scope="module")
def sample():
    return sitegen.load(REPOSITORY)


def test_the_manuals_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (REPOSITORY / "docs/api.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), {})
    assert "Brier skill by weather" in (tmp_path / "weather.html").read_text()


def test_frames_paths_and_projects_give_the_exports_figures_and_the_same_site(
    league, tmp_path_factory
):
    league.write("data/form.csv", RIVAL).ok("build")
    reports = (
        sitegen.evaluate([frame(PREDICTIONS), frame(RIVAL)], frame(RESULTS)),
        sitegen.evaluate(league.folder / "data"),
        sitegen.load(league.folder),
    )
    for report in reports:
        for name, table in ("metrics", report.metrics()), ("comparisons", report.compare()):
            exported = frame(league.page(f"data/{name}.csv")).query("scope == 'all'").iloc[:, 4:]
            pd.testing.assert_frame_equal(table, exported, check_dtype=False)
        home = report.build(tmp_path_factory.mktemp("out"))
        assert tree(home.parent) == tree(league.folder / "site")


def test_scores_are_readable():
    row = sitegen.evaluate(frame(PREDICTIONS), frame(RESULTS)).scores.iloc[3]
    assert row[["date", "home", "away", "model", "pick"]].tolist() == [
        pd.Timestamp("2025-04-13"),
        "Terns",
        "Otters",
        "elo",
        "away",
    ]
    assert row[["correct", "brier", "error"]].tolist() == approx([0, 0.64, -20])


def test_by_takes_a_column_of_either_table_in_its_own_order():
    wind = pd.Categorical(["strong", "light", None, "light", "strong"], ["strong", "light"])
    report = sitegen.evaluate(
        frame(PREDICTIONS).assign(stake=[1, 1, 2, 2, 10])[::-1],
        frame(RESULTS).assign(wind=wind),
        models={"both": {"average_of": ["elo"]}},
    )
    by_wind = report.metrics(by="wind").query("model == 'both'")
    assert by_wind["wind"].fillna("none").tolist() == ["strong", "light", "none"]
    assert by_wind["brier"].tolist() == approx([0.05, 0.4, 0.01])
    by_stake = report.metrics(by=["model", "stake"]).query("model == 'elo'")
    assert dict(zip(by_stake["stake"], by_stake["brier"], strict=True)) == approx(
        {1: 0.125, 2: 0.325, 10: 0.01}
    )
    with pytest.raises(sitegen.UserError, match='Did you mean "wind"'):
        report.metrics(by="wnd")


def test_each_group_is_scored_as_if_it_were_alone(project):
    table = simulated_league()
    table["venue"] = table["home"] + " Park"
    report = sitegen.load(project.write("data/a.csv", table).folder)
    venue = table["venue"].iloc[0]
    alone = sitegen.evaluate(table[table["venue"] == venue])
    for method in "metrics", "compare":
        group = getattr(report, method)(by="venue").query("venue == @venue").drop(columns="venue")
        pd.testing.assert_frame_equal(group.reset_index(drop=True), getattr(alone, method)())


def test_frames_as_notebooks_hold_them():
    plain = sitegen.evaluate(frame(PREDICTIONS), frame(RESULTS)).metrics()
    predictions = frame(PREDICTIONS).astype(
        {"date": "datetime64[ns]", "home_prob": np.float32, "home": "category"}
    )
    results = pd.concat([frame(RESULTS), frame("date,home,away\n2025-05-01,Terns,Seals")])
    for typed in results, results.convert_dtypes():
        assert (
            sitegen.evaluate(predictions.set_index(["date", "home"]), typed).metrics().equals(plain)
        )


def test_the_callers_things_are_untouched(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fork", None)
    table = simulated_league().assign(note="a")
    before = table.copy(), dict(os.environ), gc.isenabled(), np.geterr(), alt.theme.active
    report = sitegen.evaluate(table)
    report.build(tmp_path)
    report.chart("accuracy")
    assert table.equals(before[0])
    assert (dict(os.environ), gc.isenabled(), np.geterr(), alt.theme.active) == before[1:]
    metrics, scores = report.metrics(by="note"), report.scores
    table.loc[:, "note"], scores.loc[:, "brier"] = "b", 0.0
    assert report.metrics(by="note").equals(metrics)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (
            [frame(PREDICTIONS), frame(RESULTS)],
            {"drawz": "half"},
            '^unknown setting drawz. Did you mean "draws"',
        ),
        (["nowhere.csv"], {}, "There is no file nowhere.csv"),
        ([{"home": []}], {}, "predictions is a dict"),
        ([frame(PREDICTIONS), frame(RESULTS.replace("7,21", "x,21"))], {}, "results, position 1"),
    ],
)
def test_problems_are_raised(arguments, settings, message):
    with pytest.raises(sitegen.UserError, match=message):
        sitegen.evaluate(*arguments, **settings)


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="Oters") as caught:
        sitegen.evaluate(frame(PREDICTIONS.replace("05,Otters", "05,Oters")), frame(RESULTS))
    assert caught[0].filename == __file__


def test_nothing_scored_gives_empty_tables():
    report = sitegen.evaluate(frame(PREDICTIONS))
    assert (len(report.scores), len(report.metrics(by="season")), len(report.compare())) == (
        0,
        0,
        0,
    )
    assert "brier_skill" in report.metrics() and "nothing to score" in report._repr_html_()


def test_a_notebook_shows_the_finding_and_leaderboard_as_text():
    report = sitegen.evaluate(frame(PREDICTIONS).assign(model="<b>"), frame(RESULTS))
    html = report._repr_html_()
    assert "<b>&lt;b&gt; is behind the naive model" in html and "0.2" in html and "href" not in html


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *(
            (name, {})
            for name in (
                *(metric.key for target in SAMPLE_TARGETS for metric in target.metrics),
                "calibration",
                "margins",
                "totals",
                "penalty",
            )
        ),
        ("lead_time", {"model": "club"}),
        ("brier_skill", {"by": "competition"}),
        ("accuracy", {"by": "model"}),
        ("brier_skill", {"by": "round", "competition": "Coast League", "season": 2024}),
    ],
)
def test_every_chart_draws_with_real_colours(sample, name, options):
    svg = vl_convert.vegalite_to_svg(sample.chart(name, **options).to_dict())
    assert "var(" not in svg and re.search('<path[^>]*"#(0072b2|d55e00|009e73)"', svg)


def test_a_chart_holds_the_tables_figures(sample):
    layers = sample.chart("brier_skill", by="level").layer
    drawn = [value for series in layers[-1].data.to_dict()["values"] for value in series["value"]]
    assert sorted(drawn) == approx(sorted(sample.metrics(by="level")["brier_skill"]), abs=1e-6)


def test_score_takes_files_with_no_project(tmp_path):
    (tmp_path / "tips.csv").write_text(PREDICTIONS.replace("home,away", "HomeTeam,AwayTeam"))
    (tmp_path / "results.csv").write_text(RESULTS)
    done = run("score", tmp_path / "tips.csv", tmp_path / "results.csv", "--format", "json")
    assert json.loads(done.out)[0]["brier"] == approx(0.182)
    assert sorted(tree(tmp_path)) == ["results.csv", "tips.csv"]
    assert run("score", tmp_path / "absent.csv").status == 1
