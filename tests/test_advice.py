"""What to change: adjustments and blends, against planted faults and independent fits."""

import tomllib

import numpy as np
import pandas as pd
import pytest
from reader import Page, sentences
from scipy.special import expit, logit
from scipy.stats import t
from sklearn.linear_model import LinearRegression, LogisticRegression
from support import read_csv, words

import sitegen


def league(seed=0, n=3000, drawn=0.0):
    """A sound model, `elo`. Each match's truth is the sum of its parts `a` and `b`."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(0.15, 0.6, (2, n))
    p, total = expit(a + b), rng.normal(45, 6, n)
    margin = np.round(8 * (a + b) + rng.normal(0, 12, n))
    points = np.round(total + 60 + rng.normal(0, 10, n))
    luck, half_draw = rng.random(n), 2 * drawn * p * (1 - p)
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2010-01-01") + pd.to_timedelta(np.arange(n) // 4, "D"),
            "home": [f"Team {at % 8}" for at in range(n)],
            "away": [f"Side {at % 9}" for at in range(n)],
            "model": "elo",
            "home_prob": p,
            "predicted_margin": 8 * (a + b),
            "predicted_total": total + 60,
            "outcome": ((luck < p - half_draw) * 1.0 + (luck < p + half_draw)) / 2,
            "home_score": (points + margin) // 2 + 20,
            "away_score": (points + margin) // 2 - margin + 20,
            "a": a,
            "b": b,
        }
    ).assign(predicted_total=lambda rows: rows["predicted_total"] + 39.5)


def chances(rows):
    return rows[["date", "home", "away", "model", "home_prob", "outcome"]]


def margins(rows):
    return rows[["date", "home", "away", "model", "predicted_margin", "home_score", "away_score"]]


def line(rows, target, **settings):
    """The whole project's adjustment, and the findings."""
    report = sitegen.evaluate(rows, **settings)
    found = report.adjustments().query("scope == 'all' and target == @target")
    return found.iloc[0], report.changes()


def bolder(rows, times):
    return rows.assign(home_prob=expit(times * logit(rows["home_prob"])))


def test_bold_chances_get_the_slope_that_an_independent_fit_gives():
    rows = bolder(chances(league()), 1.6)
    fit, changes = line(rows, "winner")
    x = logit(rows[["home_prob"]])
    other = LogisticRegression(alpha=0, tol=1e-10).fit(x, rows["outcome"])
    assert fit["slope"] == pytest.approx(0.625, abs=0.06)
    assert [fit["slope"], fit["offset"]] == pytest.approx(
        [other.coef_[0, 0], other.intercept_[0]], abs=1e-6
    )
    assert changes["finding"][0] == (
        f"Its chances of winning are too bold: multiply their log-odds by {fit['slope']:.2f}."
    )
    pasted = {"np": np, "home_prob": rows["home_prob"]}
    exec(changes["paste"][0], pasted)
    assert pasted["home_prob"].tolist() == pytest.approx(other.predict_proba(x)[:, 1], abs=1e-3)


def test_low_margins_get_an_offset_and_a_gain_from_earlier_matches_only():
    rows = margins(league()).assign(predicted_margin=lambda t: t["predicted_margin"] - 4)
    fit, changes = line(rows, "margin")
    x, y = rows[["predicted_margin"]], rows["home_score"] - rows["away_score"]
    other = LinearRegression().fit(x, y)
    assert fit["offset"] == pytest.approx(4, abs=0.5)
    assert [fit["slope"], fit["offset"]] == pytest.approx([other.coef_[0], other.intercept_])
    centred, left = x["predicted_margin"] - x["predicted_margin"].mean(), y - other.predict(x)
    error = np.sqrt((centred**2 @ left**2) * 3000 / 2998) / (centred @ centred)
    assert fit["slope_high"] - fit["slope"] == pytest.approx(t.ppf(0.975, 2998) * error)
    later = np.concatenate(
        [
            LinearRegression().fit(x[:at], y[:at]).predict(x[at : at + 600])
            for at in range(600, 3000, 600)
        ]
    )
    gain = 1 - ((later - y[600:]) ** 2).sum() / ((x["predicted_margin"] - y)[600:] ** 2).sum()
    assert fit["gain"] == pytest.approx(gain)
    assert changes[["finding", "evidence"]].to_numpy().tolist() == [
        [
            f"It under-rates home sides by {fit['offset']:.1f} points.",
            f"Fitted to earlier matches only, that would have saved {gain:.1%} of its squared "
            "margin error, over 2,400 later matches.",
        ]
    ]


def test_halved_margins_are_too_timid_and_no_team_is_blamed():
    rows = margins(league()).assign(predicted_margin=lambda t: t["predicted_margin"] / 2)
    fit, changes = line(rows, "margin")
    assert fit["slope"] == pytest.approx(2, abs=0.15)
    assert changes["finding"].tolist() == [
        f"Its margins are too timid: multiply them by {fit['slope']:.2f}."
    ]


def test_margins_that_are_only_noise_are_not_called_bold():
    rows = margins(league())
    noise = np.random.default_rng(1).normal(0, 8, len(rows))
    fit, changes = line(rows.assign(predicted_margin=noise), "margin")
    assert fit["slope"] < 0 < fit["slope_high"]
    assert changes["finding"][0].startswith("Its margins seem to say nothing of the result:")


def test_low_totals_are_told_as_a_lean():
    rows = league().drop(columns=["outcome", "home_prob"])
    lean = (rows["home_score"] + rows["away_score"] - rows["predicted_total"]).mean() + 5
    _, changes = line(rows.assign(predicted_total=rows["predicted_total"] - 5), "total")
    assert changes["finding"].tolist() == [f"Its totals are too low, by {lean:.1f} points."]


def test_the_offset_is_for_grounds_with_a_home_side():
    rows = margins(league()).assign(neutral=np.arange(3000) % 2)
    rows["predicted_margin"] -= 4 * (1 - rows["neutral"])
    fit, changes = line(rows, "margin")
    assert fit["offset"] == pytest.approx(4, abs=0.7)
    assert changes["paste"][0].endswith(f"+ {fit['offset']:.3f} * (1 - neutral)")
    fit, changes = line(bolder(chances(league()), 2).assign(no_home=True), "winner")
    assert np.isnan(fit["offset"]) and fit["slope"] == pytest.approx(0.5, abs=0.06)
    assert "home" not in changes["finding"][0]


def test_a_draw_counts_as_half_and_the_formula_keeps_its_chance():
    rows = bolder(chances(league(drawn=0.25)), 1.3)
    p = rows["home_prob"]
    rows = rows.assign(draw_prob=p * (1 - p), home_prob=p - p * (1 - p) / 2)
    fit, changes = line(rows, "winner")
    x, y = np.tile(logit(p), 2)[:, None], np.repeat([1, 0], 3000)
    weights = np.concatenate([rows["outcome"], 1 - rows["outcome"]])
    other = LogisticRegression(alpha=0, tol=1e-10).fit(x, y, sample_weight=weights)
    assert fit["slope"] == pytest.approx(other.coef_[0, 0], abs=1e-6)
    pasted = {"np": np, **rows}
    exec(changes["paste"][0], pasted)
    new = pasted["home_prob"] + rows["draw_prob"] / 2
    assert new.tolist() == pytest.approx(other.predict_proba(x[:3000])[:, 1], abs=1e-3)


def test_certainties_and_derived_figures_are_left_out_and_said_to_be(project):
    rows = bolder(chances(league(n=600)), 2).assign(actual_margin=lambda t: t["outcome"] * 9 - 4)
    rows.loc[:9, "home_prob"] = [0, 1] * 5
    project.write("data/a.csv", rows).settings("models.elo.margin_scale = 90").ok("build")
    exported = read_csv(project.page("data/adjustments.csv"))
    assert [(r["scope"], r["target"], r["n"]) for r in exported] == [
        ("all", "winner", "590"),
        ("competition", "winner", "590"),
    ]
    said = words(project.page("models/elo.html"))
    assert "the adjustment leaves out 10 of its chances of winning" in said
    assert "Its derived margins get no advice." in said


@pytest.mark.parametrize(
    ("change", "slope", "offset"),
    [
        ({"home_prob": 0.9}, False, True),
        ({"outcome": lambda t: t["home_prob"].round()}, False, False),
    ],
)
def test_what_the_matches_cannot_show_is_blank(change, slope, offset):
    fit, _ = line(chances(league(n=400)).assign(**change), "winner")
    assert np.isfinite([fit["slope"], fit["offset"]]).tolist() == [slope, offset]
    assert fit["advised"] == offset


def test_advice_is_for_the_latest_version():
    rows = margins(league(n=2000))
    old = rows.assign(version="v1", predicted_margin=rows["predicted_margin"] - 6)
    fit, changes = line(pd.concat([old, rows.assign(version="v2")]), "margin")
    assert (fit["advised"], round(fit["offset"])) == (False, 0) and changes.empty
    fit, changes = line(pd.concat([old, rows.assign(version="v0")]), "margin")
    assert sorted(changes["kind"]) == ["adjustment", "version"]
    assert changes["gain"].is_monotonic_decreasing


def test_a_fault_in_one_competition_is_advised_there():
    rows = margins(league(n=2400)).assign(competition=np.tile(["Cup", "Plate", "Plate"], 800))
    rows["predicted_margin"] += np.where(rows["competition"] == "Cup", -2, 1) * 2
    found = sitegen.evaluate(rows).changes()["finding"]
    assert [one.partition(" by ")[0] for one in found] == [
        "In Cup, it under-rates home sides",
        "In Plate, it over-rates home sides",
    ]


def test_a_fault_that_has_gone_is_not_advised():
    rows = margins(league(n=1000))
    rows.loc[:199, "predicted_margin"] -= 15
    fit, _ = line(rows, "margin")
    assert fit["offset_low"] > 0 and fit["gain"] < 0 and not fit["advised"]


def test_at_most_one_sound_model_in_twenty_is_advised():
    """Each of 200 leagues has its own model, so that one project holds them all."""
    sizes = [60, 150, 400, 800] * 50
    leagues = [
        league(seed, n).assign(model=f"m{seed}", competition=f"c{seed}")
        for seed, n in enumerate(sizes)
    ]
    rows = pd.concat(leagues).assign(home=lambda t: t["home"] + t["model"])
    advised = set()
    for columns in (
        ["outcome", "home_prob"],
        ["home_score", "away_score", *rows.filter(like="pred")],
    ):
        own = rows[["date", "home", "away", "model", "competition", *columns]]
        advised |= set(sitegen.evaluate(own).adjustments().query("advised")["model"])
    assert len(advised) <= 10


def halves(seed=0):
    rows = league(seed)
    return pd.concat(
        margins(rows).assign(model=name, predicted_margin=8 * rows[part] + 1.2)
        for name, part in (("club", "a"), ('line "up"', "b"))
    )


def test_two_halves_blend_evenly_and_the_settings_add_that_blend():
    rows = halves()
    report = sitegen.evaluate(rows)
    blend = report.blends().query("scope == 'all' and model == 'club'").iloc[0]
    own, other = (one["predicted_margin"] for _, one in rows.groupby("model"))
    y = (rows["home_score"] - rows["away_score"])[:3000]
    fit = LinearRegression(fit_intercept=False).fit((own - other).to_frame(), y - other)
    assert blend["weight"] == pytest.approx(fit.coef_[0]) == pytest.approx(0.5, abs=0.06)
    assert blend["weight_low"] < 0.5 < blend["weight_high"] and blend["gain"] > 0.03
    change = report.changes().query("model == 'club' and kind == 'blend'").iloc[0]
    weight = round(blend["weight"], 2)
    assert f'{weight:.0%} club and {1 - weight:.0%} line "up".' in change["finding"]
    blended = sitegen.evaluate(rows, **tomllib.loads(change["paste"]))
    rmse = blended.metrics().set_index("model")["rmse"]['club + line "up"']
    assert rmse == pytest.approx(np.sqrt(((weight * own + (1 - weight) * other - y) ** 2).mean()))
    assert "blend" not in set(blended.changes()["kind"])


def test_weights_are_shared_among_the_members_that_forecast_a_match(league):
    league.write("data/b.csv", "date,home,away,model,home_prob\n2025-04-05,Otters,Herons,b,0.3")
    league.settings("models.mix.average_of = { elo = 3, b = 1 }").ok("build")
    mix = league.scored().query("model == 'mix'")
    assert mix["home_prob"].tolist()[:2] == pytest.approx([0.6, 0.4])
    assert "the average of elo (75%), b (25%)." in words(league.page("models/mix.html"))
    league.settings("models.mix.average_of = { elo = 3, b = -1 }").refuses("greater than 0")


def test_a_noisy_copy_knows_nothing_that_the_market_does_not(project):
    rows = chances(league())
    noise = np.random.default_rng(5).normal(0, 0.6, 3000)
    own = rows.assign(home_prob=expit(logit(rows["home_prob"]) + noise))
    project.write("data/a.csv", pd.concat([own, bolder(rows, 0.99).assign(model="market")]))
    project.write("content/a.md", '{{ changes("elo") }}\n\n{{ table("blends", models="elo") }}')
    project.ok("build", "--strict")
    blend = read_csv(project.page("data/blends.csv"))[0]
    answer = (
        "It knows little or nothing that market does not: over 3,000 matches, the best blend of "
        f"their chances of winning gives it a weight of {float(blend['weight']):.0%}"
    )
    page = project.page("models/elo.html")
    for said in words(page), words(project.page("a.html")), project.ok("score").out:
        assert answer in said and "Its chances of winning are too bold" in said
    assert page.index("What to change") < page.index("<table")
    assert list(Page(project.page("a.html")).tables["The blends that fit best"]) == ["market"]
    assert sentences(project.page("models/market.html"), "reading")[0] == (
        "These are a bookmaker's prices, and get no advice."
    )


def test_a_crowd_is_blended_with_the_leaders_and_the_benchmark_only():
    rows, rng = margins(league(n=300)), np.random.default_rng(1)
    crowd = pd.concat(
        rows.assign(model=f"m{at}", predicted_margin=rows["predicted_margin"] + noise)
        for at, noise in enumerate(rng.normal(0, 1, (12, 300)) * np.arange(0, 48, 4)[:, None])
    )
    blends = sitegen.evaluate(crowd, benchmark="m9").blends()
    assert set(blends["rival"]) == {"m0", "m1", "m2", "m9"} and blends["model"].nunique() == 12


@pytest.mark.parametrize(
    ("n", "said"),
    [
        (90, "With only 90 matches, there are too few to tell what to change."),
        (900, "Nothing needs changing: over 900 matches, no fault stands out from luck."),
    ],
)
def test_a_sound_model_is_told_so(project, n, said):
    project.write("data/a.csv", chances(league(n=n))).ok("build")
    assert sentences(project.page("models/elo.html"), "reading")[0] == said


def test_a_lean_does_not_crowd_out_the_answer_on_confidence(project):
    rows = chances(league(n=500))
    rows["home_prob"] = expit(logit(rows["home_prob"]) - 0.45)
    project.write("data/a.csv", rows).ok("build")
    assert "No clear sign of over- or underconfidence. It is " in words(
        project.page("models/elo.html")
    )
