"""Totals, lines, both teams to score, exact scores and three outcomes."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import poisson, skellam
from support import read_csv, tree, words

import sitegen
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.contests import Rules
from sitegen.scoring.standings import standings_of_each
from sitegen.targets.exact import EXACT
from sitegen.targets.lookups import METRICS
from sitegen.targets.three_way import THREE_WAY

RESULTS = """\
date,home,away,home_score,away_score
2025-04-05,Otters,Herons,2,1
2025-04-06,Seals,Terns,0,0
2025-04-12,Herons,Seals,2,1
2025-04-13,Terns,Otters,4,2
"""
# The last row has its teams the other way round.
FORECASTS = """\
date,home,away,home_prob,draw_prob,predicted_home_score,predicted_away_score,over_line,over_prob,both_score_prob
2025-04-05,Otters,Herons,0.5,0.3,2,1,2.5,0.6,0.7
2025-04-06,Seals,Terns,0.4,0.4,1,1,2.5,0.3,0.4
2025-04-12,Herons,Seals,0.2,0.3,0,1,3,0.5,0.5
2025-04-13,Otters,Terns,0.1,0.2,2,4,2.5,0.8,0.9
"""
UPCOMING = "date,home,away,home_prob,predicted_home_score,predicted_away_score\n"
UPCOMING += "2025-04-26,Seals,Otters,0.6,2,0\n"
PLAYED = "date,home,away,home_score,away_score\n2025-04-26,Seals,Otters,2,0\n"


@pytest.fixture
def goals(project):
    return project.write("data/results.csv", RESULTS).write("data/tips.csv", FORECASTS)


def football(seed, matches=380, **noise):
    """Simulated goals, with a Poisson model for each size of `noise` in its expected goals."""
    rng = np.random.default_rng(seed)
    rates = np.exp(rng.normal([0.35, 0.1], 0.3, (matches, 2)))
    table = pd.DataFrame(rng.poisson(rates), columns=["home_score", "away_score"]).assign(
        date=pd.Timestamp(2000, 2, 1) + pd.to_timedelta(np.arange(matches) // 2, "D"),
        home=[f"Team {at % 2}" for at in range(matches)],
        away=[f"Team {2 + at % 2}" for at in range(matches)],
    )
    models = []
    for model, sd in noise.items():
        home, away = (rates * np.exp(rng.normal(0, sd, rates.shape))).T
        models.append(
            table.assign(
                model=model,
                home_prob=skellam.sf(0, home, away),
                draw_prob=skellam.pmf(0, home, away),
                predicted_home_score=home,
                predicted_away_score=away,
                over_line=2.5,
                over_prob=poisson.sf(2, home + away),
            )
        )
    return pd.concat(models, ignore_index=True)


def with_an_absurd_model(log):
    """It has the first model's p and margin, but all but rules out draws, and adds six goals."""
    first = log[log["model"] == log["model"].iat[0]]
    absurd = first.assign(
        model="absurd",
        home_prob=first["home_prob"] + first["draw_prob"] / 2 - 0.005,
        draw_prob=0.01,
        predicted_home_score=first["predicted_home_score"] + 3,
        predicted_away_score=first["predicted_away_score"] + 3,
    )
    return pd.concat([log, absurd])


def ranked(page):
    return re.findall(r"models/(\w+)\.html", re.search(r"(?s)<tbody>.*?</tbody>", page)[0])


def test_each_metric_as_worked_by_hand(goals):
    # The totals are 3, 0, 3 and 6, and their errors 0, 2, -2 and 0. The third is on its line.
    expected = {
        "n_total": 4,
        "total_rmse": 2**0.5,
        "total_mae": 1,
        "total_bias": 0,
        "naive_total_rmse": 4.5**0.5,
        "total_rmse_skill": 1 / 3,
        "n_over": 3,
        "over_brier": (0.16 + 0.09 + 0.04) / 3,
        "naive_over_brier": 2 / 9,
        "over_brier_skill": 1 - 0.29 / 3 * 4.5,
        "over_log_loss": -np.log(0.6 * 0.7 * 0.8) / 3,
        "n_both_score": 4,
        "both_score_brier": (0.09 + 0.16 + 0.25 + 0.01) / 4,
        "naive_both_score_brier": 3 / 16,
        "both_score_brier_skill": 1 - 0.51 / 4 * 16 / 3,
        "n_exact": 4,
        "exact_score": 0.5,
        "naive_exact_score": 0.5,
        "brier_three_way": (0.38 + 0.56 + 0.98 + 0.14) / 4,
        "rps": (0.29 + 0.20 + 0.89 + 0.10) / 8,
        "naive_rps": 3 / 32,
        "rps_skill": 1 - 1.48 / 8 * 32 / 3,
    }
    found = goals.metrics("Model")
    assert {name: found[name] for name in expected} == approx(expected)


def test_a_stated_total_comes_before_the_sum_of_the_scores(goals):
    goals.write(
        "data/tips.csv", pd.read_csv(goals.folder / "data/tips.csv").assign(predicted_total=4)
    )
    assert goals.metrics("Model")["total_bias"] == 1


def test_one_fraction_makes_a_models_scores_no_tips(goals):
    goals.write("data/tips.csv", FORECASTS.replace("0.4,0.4,1,1", "0.4,0.4,1.1,1"))
    found = goals.metrics("Model")
    assert (found["n_exact"], found["n_total"]) == (0, 4)
    goals.ok("build")
    assert not (goals.site / "targets/exact.html").exists()


@pytest.mark.parametrize(
    ("header", "cells", "mention"),
    [
        ("predicted_total", "-1", 'row 2: predicted_total "-1" cannot be below 0'),
        ("total_line", "-2.5", 'row 2: total_line "-2.5" cannot be below 0'),
        ("predicted_home_score,predicted_away_score", "-2,1", "add up to a total below 0"),
        ("over_prob", "0.5", 'row 2: over_prob "0.5" has no over_line'),
        ("over_prob,over_line", "0.5,-1", 'over_line "-1" cannot be below 0'),
        ("both_score_prob", "1.4", 'row 2: both_score_prob "1.4" is above 1'),
    ],
)
def test_an_impossible_value_is_refused_with_its_row(goals, header, cells, mention):
    goals.write("data/tips.csv", f"date,home,away,{header}\n2025-04-05,Otters,Herons,{cells}\n")
    assert goals.refuses(mention).count("error:") == 1


def test_prices_beside_a_total_are_the_markets_and_it_inherits_nothing(project):
    log = pd.read_csv(project.write("data/log.csv", RESULTS).folder / "data/log.csv").assign(
        predicted_total=3, total_line=2.5, home_odds=2, away_odds=2, o=-150, u=3.0
    )
    project.write("data/log.csv", log).settings(
        '[[sources]]\nfiles = "data/log.csv"\ncolumns = { over_odds = "o", under_odds = "u" }'
    )
    rows = project.scored().groupby("model", observed=True).first()
    columns = ["predicted_total", "home_prob", "over_line", "over_prob"]
    assert rows.loc["market", columns].tolist() == approx([2.5, 0.5, 2.5, 0.6 / (0.6 + 1 / 3)])
    assert rows.loc["Model", columns].tolist() == approx([3, *[np.nan] * 3], nan_ok=True)
    assert project.metrics("Model")["n_pick"] == 0


def test_a_line_in_a_file_of_results_is_the_markets(league):
    results = pd.read_csv(league.folder / "data/results.csv").assign(total_line=40.5)
    assert set(league.write("data/results.csv", results).scored()["model"]) == {"elo", "market"}


def test_an_average_takes_every_target_but_only_one_line(goals):
    tips = pd.read_csv(goals.folder / "data/tips.csv")
    other = tips.assign(model="b", over_line=2.5, over_prob=0.2, both_score_prob=0.1)
    goals.write("data/b.csv", other.assign(predicted_home_score=3, predicted_away_score=3))
    goals.settings('[models.mean]\naverage_of = ["Model", "b"]')
    mean = goals.scored().query("model == 'mean'")
    assert mean["predicted_total"].tolist() == [4.5, 4, 3.5, 6]
    assert mean["predicted_home_score"].tolist() == [2.5, 2, 1.5, 3.5]
    assert mean["both_score_prob"].tolist() == approx([0.4, 0.25, 0.3, 0.5])
    assert mean["over_prob"].tolist() == approx([0.4, 0.25, np.nan, 0.5], nan_ok=True)


def test_an_easy_line_wins_no_comparison(project):
    log = football(1, 100, a=0.1, b=0.2)
    easy = log[log["model"] == "a"].assign(model="easy", over_line=9.5, over_prob=0.01)
    project.write("data/log.csv", pd.concat([log, easy])).ok("build")
    page = project.page("targets/over.html")
    assert ranked(page)[-1] == "easy" and "compared only on each match's commonest" in words(page)
    pairs = pd.read_csv(project.site / "data/comparisons.csv").query("metric == 'over_brier'")
    assert {*pairs["model"], *pairs["rival"]} == {"a", "b"}


def test_a_model_that_rules_out_draws_comes_clearly_last(project):
    project.write("data/log.csv", with_an_absurd_model(football(0, sharp=0.05, blunt=0.15)))
    project.ok("build", "--strict")
    assert ranked(project.page()) == ranked(project.page("targets/total.html"))
    assert ranked(project.page()) == ["sharp", "blunt", "absurd"]
    pairs = pd.read_csv(project.site / "data/comparisons.csv").query("scope == 'all'")
    verdicts = pairs.query("model == 'absurd' and rival == 'sharp'").set_index("metric")["verdict"]
    assert verdicts[["rps", "total_squared_error", "brier"]].tolist() == [
        "worse",
        "worse",
        "undecided",
    ]
    assert project.metrics("absurd")["chance_best"] < 0.01
    page = words(project.page("models/absurd.html"))
    assert "Its chance of a draw was 1% on average" in page
    assert "It is too slow to expect a draw." in page
    assert "too slow" not in words(project.page("models/sharp.html"))


def test_the_old_ranking_can_be_restored(project):
    project.write("data/log.csv", with_an_absurd_model(football(0, sharp=0.05, blunt=0.15)))
    project.settings('rank_by = "brier"').ok("build")
    assert (
        "absurd and sharp are level" in words(project.page())
        and "Rank on three" not in project.page()
    )


def test_two_bookmakers_draws_do_not_unrank_a_field_without_them(project):
    log = football(2, 60, **dict.fromkeys("abcde", 0.1))
    two_way = log["model"] > "b"
    log.loc[two_way, "home_prob"] += log["draw_prob"] / 2
    log.loc[two_way, "draw_prob"] = np.nan
    rankings = project.write("data/log.csv", log).analysis().standings(OVERALL).rankings
    assert [one.loss.key for one in rankings] == ["brier", "squared_error"]


@pytest.mark.parametrize("measure", [key for key in METRICS if not key.endswith("bias")])
def test_any_measure_can_rank(measure):
    log = football(3, 40, a=0.05, b=0.6).round(
        {"predicted_home_score": 0, "predicted_away_score": 0}
    )
    report = sitegen.evaluate(log.assign(both_score_prob=log["over_prob"]), rank_by=measure)
    figures = report.metrics().set_index("model")[measure]
    best = figures.idxmax() if METRICS[measure].better == "higher" else figures.idxmin()
    assert report.analysis.standings(OVERALL).order[0] == best


def test_a_bias_cannot_rank(goals):
    goals.settings('rank_by = "total_bias"').refuses("errors either way cancel out", "total_mae")


@pytest.mark.parametrize("loss", [*THREE_WAY.losses, *EXACT.losses], ids=lambda loss: loss.key)
def test_equal_models_are_seldom_told_apart(loss):
    log = football(4, 16_000, a=0.2, b=0.2).round(
        {"predicted_home_score": 0, "predicted_away_score": 0}
    )
    whole = sitegen.evaluate(log).analysis.sample
    seasons = [whole.take(slice(start, start + 160)) for start in range(0, len(whole), 160)]
    pairs = [one.pairs(loss).of("a", "b") for one in standings_of_each(seasons, Rules())]
    assert np.mean([pair.verdict != "undecided" for pair in pairs]) <= 0.02
    assert np.mean([abs(pair.chance_better - 0.5) > 0.45 for pair in pairs]) <= 0.1


def test_the_home_page_has_a_line_for_each_other_target_and_a_match_its_forecasts(goals):
    goals.ok("build", "--strict")
    links = re.findall(r'href="targets/(.*?)\.html">(.*?)<', goals.page())
    assert links == [
        ("total", "Totals"),
        ("over", "Over/under"),
        ("both-score", "Both teams to score"),
        ("exact", "Exact scores"),
    ]
    assert "Total RMSE" not in re.search(r"(?s)<table>.*?</table>", goals.page())[0]
    assert "predicted 4–2 · over 2.5: 80% · both to score: 90%" in words(goals.page())
    assert "Model called 50.0% of 4 scores exactly" in words(goals.page("targets/exact.html"))


def test_a_project_with_none_shows_no_trace(league):
    league.ok("build")
    traces = (
        rb"(?i)targets/|total_|\btotals\b|over_|both.to.score|exact.score|rps.skill|_three_way_"
    )
    own = {name: text for name, text in tree(league.site).items() if not name.startswith("assets")}
    assert [name for name, text in own.items() if re.search(traces + b"|brier_three", text)] == []


def test_totals_with_no_scores_to_meet_get_a_warning(project):
    project.write(
        "data/log.csv", "date,home,away,outcome,predicted_total\n2025-04-05,Owls,Bats,1,3\n"
    )
    assert (
        "row 2: the forecast of Owls v Bats on 2025-04-05 cannot be scored"
        in project.ok("build").err
    )


def test_prose_takes_a_target(goals):
    text = '{{ figure("total_rmse") }} {{ finding(target="over") }}\n\n{{ chart("totals") }}\n\n'
    goals.write("content/a.md", text + '{{ table("leaderboard", target="exact") }}')
    goals.write("content/targets/both-score.md", "Our own words.").ok("build", "--strict")
    page = words(goals.page("a.html"))
    assert "1.41 Model is ahead of the naive model on over/under" in page
    assert "Actual against predicted total" in page and "Exact scores Matches" in page
    assert "Our own words." in goals.page("targets/both-score.html")


def test_the_api_charts_the_calibration_of_a_draw():
    report = sitegen.evaluate(football(5, 100, a=0.1))
    title = report.chart("calibration", target="draw").to_dict()["title"]
    assert title["text"] == "Calibration of a: a draw"
    with pytest.raises(sitegen.UserError, match="no calibration chart"):
        report.chart("calibration", target="total")


def test_an_archive_keeps_every_target(goals):
    before = goals.export()
    goals.ok("archive", "--season", "2025")
    shutil.rmtree(goals.folder / "data")
    goals.ok("archive", "--verify")
    assert goals.export() == before


def test_an_archive_verifies_though_its_whole_scores_were_no_tips(goals):
    later = "2026-04-05,Otters,Herons,0.5,0.3,1.5,1,2.5,0.6,0.7\n"
    goals.write("data/tips.csv", FORECASTS + later)
    goals.write("data/results.csv", RESULTS + "2026-04-05,Otters,Herons,1,0\n")
    goals.ok("archive", "--season", "2025")
    goals.ok("archive", "--verify")


def test_an_old_archive_stands_until_it_is_replaced_with_the_scores(goals):
    tips = pd.read_csv(goals.folder / "data/tips.csv")
    margin = tips["predicted_home_score"] - tips["predicted_away_score"]
    goals.write("data/tips.csv", tips.iloc[:, :5].assign(predicted_margin=margin))
    goals.ok("archive", "--season", "2025")
    (manifest,) = goals.folder.glob("content/archive/*/*/manifest.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    goals.write("data/tips.csv", tips.assign(total_line=2.5)).ok("build", "--strict")
    assert goals.metrics("Model")["n_total"] == 0
    goals.ok("archive", "--season", "2025", "--replace")
    assert goals.metrics("Model")["n_total"] == 4


def test_the_record_keeps_predicted_scores(project, clock):
    project.write("data/tips.csv", UPCOMING).ok("record")
    project.write("data/tips.csv", UPCOMING.replace("2,0", "3,1")).write("data/played.csv", PLAYED)
    assert "The record stands" in project.ok("check").err
    assert project.metrics("Model")["exact_score"] == 1


def test_a_record_in_the_first_format_takes_its_scores_from_the_data(project, clock):
    project.write("data/tips.csv", UPCOMING).ok("record")
    (path,) = project.folder.glob("content/record/*.csv")
    old = (
        pd.read_csv(path).drop(columns=["predicted_total", *EXACT.columns]).assign(record_format=1)
    )
    old.to_csv(path, index=False)
    assert "Would record 1 forecast" in project.ok("record", "--dry-run").err
    project.write("data/played.csv", PLAYED).ok("build", "--strict")
    found = project.metrics("Model")
    assert (found["n_recorded"], found["exact_score"]) == (1, 1)
    assert "1 on record" in project.page() and "1 on record" not in project.page(
        "targets/exact.html"
    )


def test_init_keeps_columns_with_sitegens_own_names(project, tmp_path):
    log = football(6, 60, a=0.1).drop(columns="model").astype({"date": str}).round(3)
    log.assign(total_line=2.5).to_csv(tmp_path / "log.csv", index=False)
    project.ok("init", "--from", tmp_path / "log.csv")
    rows = {row["model"]: row for row in read_csv(project.export()) if row["scope"] == "all"}
    assert {name: (row["n_total"], row["n_over"]) for name, row in rows.items()} == {
        "Model": ("60", "60"),
        "market": ("60", "0"),
    }


def test_the_football_recipe_maps_each_bookmakers_over_and_under(project, tmp_path):
    (tmp_path / "E0.csv").write_text(
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A,B365>2.5,B365<2.5,WHH,WHD,WHA\n"
        "E0,14/08/2021,Owls,Bats,2,1,2,3.4,4,1.5,3,2,3.3,4\n"
    )
    project.ok("init", "--from", tmp_path / "E0.csv")
    assert project.metrics("B365")["over_brier"] == approx(1 / 9)
    assert project.metrics("WH")["n_over"] == 0


def test_the_nfl_recipe_maps_the_total_and_its_prices(project, tmp_path):
    (tmp_path / "games.csv").write_text(
        "season,week,gameday,home_team,away_team,home_score,away_score,spread_line,total_line,"
        "over_odds,under_odds\n2023,1,2023-09-10,OWL,BAT,24,20,3,41.5,-110,-110\n"
    )
    project.ok("init", "--from", tmp_path / "games.csv")
    found = project.metrics("market")
    assert (found["total_bias"], found["over_brier"]) == (-2.5, 0.25)
