"""Intervals, verdicts, rankings and calibration: against SciPy, and in seeded simulations."""

import gc
import math
import re
import weakref

import numpy as np
import pandas as pd
import pytest
from model_diagnostics.scoring import SquaredError, decompose
from pytest import approx
from scipy import stats
from scipy.special import expit, logit, ndtr
from sklearn.isotonic import IsotonicRegression
from support import RIVAL, read_csv, simulated_league, standings_of

from sitegen.figures.findings import Findings
from sitegen.scoring.benchmark import against_benchmark
from sitegen.scoring.calibration import calibrate
from sitegen.scoring.contests import Rules
from sitegen.scoring.highlights import highlights
from sitegen.scoring.intervals import fieller, sequence_radius, student_t, wilson
from sitegen.scoring.lead_time import lead_time
from sitegen.scoring.margins import error_spread, margin_fit
from sitegen.scoring.pairs import (
    Pair,
    forms,
    losses,
    pair_fields,
    pair_of,
    shared_matches,
    spreads,
)
from sitegen.scoring.sample import Grouping
from sitegen.scoring.standings import Standings, standings_of_each
from sitegen.scoring.teams import team_bias
from sitegen.targets.lookups import LOSSES, RANK_BY
from sitegen.targets.margin import MARGIN, SQUARED_ERROR
from sitegen.targets.pick import MISSES
from sitegen.targets.winner import BRIER, WINNER


def world(rng, matches, noise):
    """Outcomes, and each model's probability and margin."""
    expected = rng.normal(4, 9, matches)
    actual = np.rint(expected + rng.normal(0, 13, matches))
    margin = expected[:, None] + rng.normal(0, 1, (matches, len(noise))) * noise
    return (np.sign(actual) + 1) / 2, ndtr(margin / 13.5), margin, actual


ON_THE_WINNER = [*WINNER.losses[:2], *MARGIN.losses, MISSES]


def headline(standings):
    return Findings(standings, {m: m for m in standings.models}).headline.text


def test_wilson_and_t_agree_with_scipy():
    assert np.ravel(wilson(np.array([0.7]), np.array([40]))) == approx(
        tuple(stats.binomtest(28, 40).proportion_ci(method="wilson"))
    )
    degrees = np.array([3, 5, 10, 44, 1000])
    assert student_t(degrees) == approx(stats.t.ppf(0.975, degrees), rel=1e-9)


@pytest.mark.parametrize("matches", [45, 200])
def test_intervals_cover(matches):
    samples = 2000
    standings = standings_of(*world(np.random.default_rng(matches), samples * matches, [4]))
    groups = Grouping(np.arange(samples).repeat(matches), range(samples))
    each = standings.summary_by(groups, own_naive=True, intervals=True).columns()
    for key in "accuracy", "brier_skill", "rmse_skill":
        truth = standings.summary.columns()[key][0]
        assert (
            0.92 <= np.mean((each[f"{key}_low"] <= truth) & (truth <= each[f"{key}_high"])) <= 0.98
        ), key


def false_verdict_in_a_season(standings, loss, rounds, per_round):
    """Whether, after any round, some model has beaten every rival."""
    sample, size = standings.sample, len(standings.models)
    columns = [losses(sample, loss), *(form[0] for form in forms(sample, loss))]
    columns += [sample["outcome"] == 0.5] if loss.outcome else []
    tables = np.reshape(columns, (-1, rounds, per_round, size))
    each_round = spreads(np.ones(tables.shape[1:]), *tables)
    so_far = {name: sums.cumsum(axis=0) for name, sums in each_round.items()}
    n = np.ones((rounds, size, size)).cumsum(axis=0) * per_round
    high = pair_fields(n, n * np.nan, so_far)[..., Pair._fields.index("high")]
    return ((high < 0).sum(axis=-1) == size - 1).any()


@pytest.mark.parametrize("loss", ON_THE_WINNER, ids=lambda loss: loss.key)
@pytest.mark.parametrize(("models", "seasons"), [(2, 300), (10, 80), (25, 40)])
def test_equal_models_checked_weekly_rarely_get_a_best(models, seasons, loss):
    rng = np.random.default_rng(models)
    false = [
        false_verdict_in_a_season(standings_of(*world(rng, 23 * 9, [4] * models)), loss, 23, 9)
        for _ in range(seasons)
    ]
    assert np.mean(false) <= 0.05


def test_a_pairs_verdict_does_not_depend_on_other_models():
    y, p, _, _ = world(np.random.default_rng(2), 400, [1, 6, 3, 3, 3])
    assert standings_of(y, p).pairs(BRIER).of("A", "B") == approx(
        standings_of(y, p[:, :2]).pairs(BRIER).of("A", "B")
    )


def stated_and_true_chances(rng, models, rank_by):
    """The favourite's chance, and whether it is the least noisy model. Gaps are as in the AFL."""
    noise, matches = rng.uniform(1, 5, models), int(45 * (600 / 45) ** rng.random())
    y, p, margin, actual = world(rng, matches, noise)
    absent = np.arange(matches)[:, None] < matches * rng.choice([0, 0, 0.2, 0.4], models)
    p[absent] = margin[absent] = np.nan
    standings = standings_of(y, p, margin, actual, np.arange(matches) * 5 // matches, rank_by)
    chances = standings.chances(standings.ranking)
    best = min(chances, key=lambda model: noise[standings.models.index(model)], default=None)
    return [(chances[model], model == best) for model in sorted(chances, key=chances.get)[-1:]]


@pytest.mark.parametrize(
    ("models", "rank_by"),
    [
        (2, "brier"),
        (3, "brier"),
        (10, "brier"),
        (4, "rmse"),
        (4, "log_loss"),
        (4, "mae"),
        (4, "accuracy"),
    ],
)
def test_chances_come_true_as_often_as_stated(models, rank_by):
    rng = np.random.default_rng(models)
    stated, true = np.array(
        [one for _ in range(500) for one in stated_and_true_chances(rng, models, rank_by)]
    ).T
    for part in stated < np.median(stated), stated >= np.median(stated):
        assert stated[part].mean() == approx(true[part].mean(), abs=0.08)


def test_no_model_is_likelier_to_be_best_than_to_beat_a_rival():
    y, p, _, _ = world(np.random.default_rng(3), 300, [3] * 12)
    standings = standings_of(y, np.column_stack([p, p.mean(axis=1)]))
    chances = list(standings.chances(standings.ranking).values())
    assert sum(chances) == approx(1)
    assert (
        chances <= np.nanmin(standings.pairs(BRIER).field("chance_better"), axis=1) + 1e-9
    ).all()


def test_copies_of_a_model_share_its_chance():
    y, p, _, _ = world(np.random.default_rng(3), 3000, [1, 12])
    standings = standings_of(y, p[:, [0, 0, 1]])
    assert standings.chances(standings.ranking) == approx({"A": 0.5, "B": 0.5, "C": 0}, abs=0.01)


def test_a_bold_model_does_not_fool_the_sequence():
    rng = np.random.default_rng(3)
    forecasts = np.tile([0.99, 0.87], (207, 1))  # equally far from the truth
    false = [
        false_verdict_in_a_season(standings_of(rng.random(207) < 0.93, forecasts), BRIER, 23, 9)
        for _ in range(300)
    ]
    assert np.mean(false) <= 0.05


def test_the_running_bounds_end_at_the_tables_and_agree_with_scipy():
    rng = np.random.default_rng(4)
    y, p, margin, actual = world(rng, 400, [1, 9, 4])
    p[rng.random(p.shape) < 0.2] = np.nan
    standings = standings_of(y, p, margin, actual)
    pairs, losses = standings.pairs(BRIER), (p - y[:, None]) ** 2
    test = stats.ttest_rel(losses[:, 0], losses[:, 1], nan_policy="omit")
    difference = losses[:, 0] - losses[:, 1]
    pair, reverse = pairs.of("A", "B"), pairs.of("B", "A")
    assert (pair.n, pair.difference) == approx((test.df + 1, np.nanmean(difference)))
    assert pair.standard_error == approx(stats.sem(difference, nan_policy="omit"))
    own, rival = shared_matches(standings.sample, "A", "B", BRIER)
    assert pair_of(own, rival, BRIER) == approx(pair)
    assert (reverse.low, reverse.high) == approx((-pair.high, -pair.low))


@pytest.mark.parametrize("rank_by", ["brier", "log_loss"])
def test_the_variance_is_at_least_that_of_a_truth_midway(rank_by):
    rng, loss = np.random.default_rng(5), RANK_BY[rank_by]
    p = rng.uniform(0.6, 0.9, (20_000, 3))  # enough matches to be summed in several parts
    p[:9000, 2] = np.nan
    pair = standings_of(np.ones(len(p)), p).pairs(loss).of("A", "C")
    one, other = p[9000:, 0], p[9000:, 2]
    slope = 2 * (one - other) if loss is BRIER else logit(one) - logit(other)
    floor = np.mean(slope**2 * (one + other) / 2 * (1 - (one + other) / 2))
    assert pair.high - pair.difference == approx(sequence_radius(np.array(11_000), floor))


def test_identical_models_differ_by_exactly_nothing():
    y, p, margin, actual = world(np.random.default_rng(5), 700, [2, 5])
    standings = standings_of(y, p[:, [0, 1, 0]], margin[:, [0, 1, 0]], actual)
    for loss in filter(lambda loss: loss.score in standings.metrics, LOSSES):
        assert standings.pairs(loss).of("A", "C")[3:] == (0, 0, 0, 0, 0.5)


def test_no_verdict_under_25_matches():
    def verdict(n):
        return (
            standings_of([1] * n, margin=[[10, -30]] * n, actual=[10] * n)
            .pairs(SQUARED_ERROR)
            .of("A", "B")
            .verdict
        )

    assert (verdict(24), verdict(25)) == ("undecided", "better")


def test_headlines():
    rng = np.random.default_rng(5)

    def of(matches, noise):
        return headline(standings_of(*world(rng, matches, noise)[:2]))

    assert of(2000, [1, 12, 12]) == (
        "A is almost certainly the best (over 99% chance), and its lead over B and C is proved."
    )
    assert re.fullmatch(
        r"After only 6 shared matches it is too early to say which is the best. "
        r"The chance of being the best is \d+% for . and \d+% for ..",
        of(6, [1, 12]),
    )
    assert of(500, [1]) == (
        "A almost certainly beats the naive model (over 99% chance), and that is proved."
    )
    assert (
        headline(standings_of([1, 0] * 20, [[0.6, 0.6]] * 40))
        == "There is no clear leader: A and B are level."
    )


@pytest.mark.parametrize(
    ("home_wins", "sentence"),
    [
        (61, "There is no clear leader. The chance of being the best is 56% for A and 44% for B."),
        (68, "A is probably the best (87% chance)."),
        (80, "A is almost certainly the best (over 99% chance), and its lead over B is proved."),
    ],
)
def test_three_strengths(home_wins, sentence):
    """By hand for 68 of 100: d = −0.032, its variance 0.0384 × 102/99, and the prior's 0.000392."""
    assert headline(standings_of(np.arange(100) < home_wins, [[0.7, 0.5]] * 100)) == sentence


def test_a_retired_twin_does_not_block_a_verdict_and_strangers_are_named():
    y, p, _, _ = world(np.random.default_rng(5), 2000, [1, 12])
    p, season = p[:, [0, 1, 0]], np.arange(2000) // 500
    p[500:, 2] = np.nan
    p[:500, 2] = 0.999 * p[:500, 2] + 0.0005
    standings = standings_of(y, p, season=season)
    assert headline(standings).startswith(
        "A is the best of the models still forecasting: its lead over B is proved"
    )
    p[:500, 0] = np.nan
    findings = Findings(standings_of(y, p, season=season), {m: m for m in "ABC"})
    assert re.search("(A and C|C and A) have no probabilities to compare", findings.detail)


@pytest.mark.parametrize("seed", range(6))
def test_the_fitted_curve_is_the_isotonic_one_even_when_forecasts_are_backwards(seed):
    rng = np.random.default_rng(seed)
    p = rng.random(1500).round(1 + seed % 3 * 2)
    y = (rng.random((2, 1500)) < (1 - p if seed % 2 else p)).mean(axis=0)
    assert np.interp(p, *calibrate(p, y).curve) == approx(IsotonicRegression().fit_transform(p, y))


def test_calibration_agrees_with_other_libraries():
    rng = np.random.default_rng(11)
    p = rng.uniform(0.05, 0.95, 300).round(2)
    y = (rng.random(300) < p).astype(float)
    fit, split = (
        calibrate(p, y),
        decompose(y, p, scoring_function=SquaredError()).row(0, named=True),
    )
    assert np.interp(p, *fit.curve) == approx(IsotonicRegression().fit_transform(p, y))
    for part in "miscalibration", "discrimination", "uncertainty":
        assert getattr(fit, part) == approx(split[part])


@pytest.mark.parametrize(("matches", "digits"), [(300, 4), (4000, 4), (4000, 1)])
def test_the_consistency_band_holds_a_calibrated_curve(matches, digits):
    rng, inside = np.random.default_rng(12), []
    for _ in range(60):
        p = rng.uniform(0.1, 0.9, matches).round(digits)
        fit = calibrate(p, (rng.random(matches) < p).astype(float))
        grid, low, high = (part[3:-3] for part in fit.band)
        curve = np.interp(grid, *fit.curve)
        inside.append(np.mean((low <= curve) & (curve <= high)))
    assert 0.91 <= np.mean(inside) <= 0.985


@pytest.mark.parametrize(
    ("matches", "stretch", "shift", "readings"),
    [
        (2000, 1, 0, []),
        (2000, 2, 0, ["overconfident"]),
        (2000, 0.5, 0, ["underconfident"]),
        (20, 2, 0, []),
        (4000, 1, 0.15, ["too high"]),
    ],
)
def test_a_reading_needs_evidence(matches, stretch, shift, readings):
    rng = np.random.default_rng(13)
    z = rng.normal(0, 0.7, matches)
    fit = calibrate(ndtr(z * stretch + shift), (rng.random(matches) < ndtr(z)).astype(float))
    assert [reading for reading, is_proved in fit.readings.items() if is_proved] == readings


@pytest.mark.parametrize(("stretch", "least", "most"), [(1, 0, 0.09), (2, 0.8, 1)])
def test_doubled_log_odds_are_flagged_within_100_matches(stretch, least, most):
    rng = np.random.default_rng(14)
    runs = ((z, (rng.random(100) < expit(z)).astype(float)) for z in rng.normal(0, 1, (200, 100)))
    assert (
        least <= np.mean([bool(calibrate(expit(stretch * z), y).readings) for z, y in runs]) <= most
    )


def test_a_forecast_on_an_edge_is_in_the_band_above():
    fit = calibrate(np.array([0.3, 0.7, 0.7, 1]), np.array([1, 1, 0, 1]))
    assert [(at * 5, fit.happened[at]) for at in np.flatnonzero(fit.histogram)] == [
        (30, 1),
        (70, 1),
        (95, 1),
    ]


def test_the_plain_table_takes_the_favourites_side():
    fit = calibrate(np.array([0.7, 0.3, 0.25, 0.5, 1.0]), np.array([1, 0.5, 1, 1, 1]))
    assert [(band.low, band.won, band.drew, band.lost) for band in fit.bands] == [
        (70, 1, 1, 1),
        (90, 1, 0, 0),
    ]


def test_margins_are_grouped_when_many():
    _, _, margin, actual = world(np.random.default_rng(14), 1000, [3])
    fit, spread = margin_fit(margin[:, 0], actual), error_spread(margin[:, 0] - actual)
    assert (len(fit.n), fit.n.sum(), fit.actual @ fit.n) == approx((20, 1000, actual.sum()))
    assert (spread.counts.sum(), spread.normal.sum()) == approx((1000, 1000), rel=0.01)


def test_lead_time_uses_the_same_matches_throughout(project):
    table = simulated_league(seasons=[2024], noise={"elo": 1})
    early = table.head(30).assign(home_prob=0.5, predicted_margin=0)
    made = [
        part.assign(predicted_at=pd.to_datetime(part["date"]) - pd.Timedelta(days=days))
        for part, days in ((table, 1), (early, 15))
    ]
    analysis = project.write("data/a.csv", pd.concat(made)).analysis()
    found = lead_time(analysis, analysis.sample, "elo")
    y = (np.sign(early["home_score"] - early["away_score"]) + 1) / 2
    assert (found.labels[0], found.sizes) == ([14, 1], [30, 30])
    assert found.columns()["brier"] == approx(
        [((0.5 - y) ** 2).mean(), ((table["home_prob"].head(30) - y) ** 2).mean()]
    )


def test_against_a_benchmark(league):
    league.write("data/form.csv", RIVAL.replace("0.6,2", "0.6,10")).settings('benchmark = "form"')
    figures = league.metrics()
    assert figures["brier_skill_benchmark"] == approx(1 - 0.89 / (0.16 + 0.09 + 0.2025))
    assert [figures[f"n_{end}_benchmark"] for end in ("won", "lost", "pushed")] == [0, 2, 1]


def test_comparisons_export(league):
    league.write("data/form.csv", RIVAL).ok("build")
    rows = read_csv(league.page("data/comparisons.csv"))
    assert len(rows) == 6
    assert [rows[0][k] for k in ("scope", "metric", "model", "rival", "n", "verdict")] == [
        "all",
        "brier",
        "elo",
        "form",
        "3",
        "undecided",
    ]
    assert (float(rows[0]["difference"]), float(rows[0]["high"])) == approx(
        ((0.89 - 0.4525) / 3, math.inf)
    )


def test_upsets_best_calls_and_misjudged_teams():
    standings = standings_of(
        [0, 1, 1], [[0.9, 0.7], [0.6, 0.3], [0.8, 0.8]], [[9, 5], [2, -4], [7, 7]], [-1, 2, 7]
    )
    told = highlights(standings)
    assert [(upset.match, round(upset.backing, 9)) for upset in told.upsets] == [
        (0, 0.2),
        (1, 0.45),
    ]
    assert [(call.match, call.model) for call in told.calls] == [(1, "A")]
    bias = team_bias(standings).by_model
    assert [team.value for model in "AB" for team in bias[model]] == approx(
        [10 / 3, -10 / 3, 4, -4]
    )


def test_best_calls_take_the_naive_margin_from_known_margins_only():
    standings = standings_of([1, 1, 0, 1], margin=[[20], [1], [1], [1]], actual=[12, 9, -3, np.nan])
    assert [(call.match, call.others) for call in highlights(standings).calls] == [(0, approx(6))]


def test_best_calls_count_each_match_once_for_the_naive_model():
    p = [[0.9, 0.9], [0.4, np.nan], [0.4, np.nan], [0.4, np.nan]]
    calls = highlights(standings_of([1, 0, 1, 0], p, hindsight=[1])).calls
    assert [call.others for call in calls] == approx([0.5, 0.5, 0.5])


def test_no_call_beats_a_naive_margin_that_does_not_exist():
    assert highlights(standings_of([1, 0], margin=[[5], [-5]])).calls == []


def test_a_long_backtest_is_never_best_over_a_new_live_model():
    y, p, _, _ = world(np.random.default_rng(15), 1500, [1, 12, 4])
    p[:1450, 2] = np.nan
    assert standings_of(y, p, backtest=[0, 1]).ranking.order == ["C"]


@pytest.mark.parametrize("rivals", [1, 4])
def test_a_proved_winners_chance_is_at_least_95_per_cent(rivals):
    at = np.arange(100)[:, None]
    picks = np.where(at < [70, *[60] * rivals], 0.9, 0.1)
    standings = standings_of(np.ones(100), picks, rank_by="accuracy")
    assert re.fullmatch(
        r"A is (very likely|almost certainly) the best.*proved.", headline(standings)
    )
    chances = standings.chances(standings.ranking)
    assert chances["A"] >= 0.95 and sum(chances.values()) == approx(1)


def test_a_models_page_says_how_it_stands_to_the_leader():
    y, late = np.tile([1, 0], 100), np.arange(200) >= 100
    wobble = np.tile([0.1, 0.1, -0.1, -0.1], 50)
    right = np.column_stack(
        [np.full(200, 0.7), np.where(late, 0.71 + wobble, np.nan), 0.7 + wobble, np.full(200, 0.5)]
    )
    p = np.where(y[:, None] == 1, right, 1 - right)
    findings = Findings(standings_of(y, p), {m: m for m in "ABCD"})
    # B loses 0.0041 more on average. The floored variance is 0.0081, so z = 0.21 after the prior.
    assert findings.of_model("B") == (
        "B ranks 2nd of 4 on probabilities. "
        "On 100 shared matches, its chance of being better than A is 42%."
    )
    # C loses 0.01 more, with a floored variance of 0.0083: z = 0.93.
    assert findings.of_model("C") == (
        "C ranks 3rd of 4 on probabilities. A is probably better (82% chance)."
    )
    assert findings.of_model("D") == (
        "D ranks 4th of 4 on probabilities. A is almost certainly better (over 99% chance), and "
        "that is proved."
    )


def crowd_after(matches, rng):
    """Results, and the chances from 25 equally good models."""
    truth = rng.uniform(0.3, 0.7, matches)
    return rng.random(matches) < truth, truth[:, None] + rng.uniform(-0.2, 0.2, (matches, 25))


@pytest.mark.parametrize("matches", [6, 18, 45])
def test_a_few_matches_make_no_favourite_among_many_models(matches):
    rng = np.random.default_rng(matches)
    for _ in range(10):
        standings = standings_of(*crowd_after(matches, rng))
        assert max(standings.chances(standings.ranking).values()) < 0.2


def test_copies_share_their_chance_in_a_crowd_too():
    y, p = crowd_after(9, np.random.default_rng(0))
    p[:, 1] = p[:, 0]
    standings = standings_of(y, p)
    chances = standings.chances(standings.ranking)
    assert chances["A"] == chances["B"] == pytest.approx(1 / 48, abs=0.012)


def test_fiellers_interval_takes_one_degree_of_freedom_fewer_than_the_matches():
    # With a constant bottom it is Student's: 3 ± 2.776445 × √(2.5 / 5), halved.
    top, bottom = np.array([1.0, 2, 3, 4, 5]), np.full(5, 2.0)
    means = [np.array([one.mean()]) for one in (top, bottom, top**2, top * bottom, bottom**2)]
    low, high = fieller(np.array([5]), means[0], means[1], means[2:])
    assert (low[0], high[0]) == approx((0.518378, 2.481622), abs=1e-6)


def test_a_result_on_the_benchmarks_margin_is_a_push():
    # Against a line of 3: two wins, a loss, a push on each side, and one that takes no side.
    said, actual = [7, 1, 7, 7, 1, 3], np.array([10, -2, 2, 3, 3, 3])
    margin = np.column_stack([said, np.full(6, 3)])
    found = against_benchmark(standings_of((np.sign(actual) + 1) / 2, None, margin, actual), "B")
    assert [found["A"][name] for name in ("n_won", "n_lost", "n_pushed")] == [2, 1, 2]


@pytest.mark.parametrize("seed", range(4))
def test_contests_worked_out_together_are_as_each_is_alone(seed):
    rng = np.random.default_rng(seed)
    y, p, margin, actual = world(rng, 600, [2, 3, 4, 6, 9])
    season = np.sort(rng.choice(6, 600, p=[0.5, 0.2, 0.2, 0.05, 0.04, 0.01]))
    is_absent = (rng.random(p.shape) < 0.2) | (rng.random((6, 5)) < 0.3)[season]
    p[is_absent], margin[is_absent] = np.nan, np.nan
    whole = standings_of(y, p, margin, actual, season=season, hindsight=[4]).sample
    samples = [sample for _, sample in whole.split(["season_number"])]
    rules = Rules(["brier", "mae", "log_loss", "accuracy"][seed])
    for sample, together in zip(samples, standings_of_each(samples, rules), strict=True):
        alone = Standings.of(sample, rules)
        assert together.rankings == alone.rankings
        for name, values in alone.summary.columns().items():
            assert together.summary.columns()[name] == approx(values, nan_ok=True), name
        for ranking in alone.rankings:
            assert together.chances(ranking) == approx(alone.chances(ranking), abs=1e-3)
            for field in Pair._fields:
                one, other = (own.pairs(ranking.loss).field(field) for own in (together, alone))
                assert one == approx(other, nan_ok=True), field


def test_standings_are_freed_without_the_garbage_collector():
    y, p, margin, actual = world(np.random.default_rng(5), 60, [2, 5, 7])
    gc.disable()  # as the commands do
    try:
        standings = standings_of(y, p, margin, actual)
        standings.chances(standings.ranking)
        contests = weakref.ref(standings._contests)
        del standings
        assert contests() is None
    finally:
        gc.enable()
