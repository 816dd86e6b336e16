"""What `init` makes of a stranger's log: the right figures or a question, never other figures."""

import random
import re
import tomllib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import Project, read_csv, simulated_league

from sitegen.basics.problems import Problems
from sitegen.starter.inference.forecast import direction_of
from sitegen.starter.init import plan_from

NAMES = ["Otters", "Herons", "Seals", "Terns", "Gulls", "Pikes", "Eels", "Newts"]
GAMES = simulated_league(seasons=[2024], rounds=22, noise={"elo": 2}).query(
    "home_score != away_score"
)
GAMES = GAMES.replace({f"Team {at}": name for at, name in enumerate(NAMES)}).reset_index(drop=True)
P, MARGIN, WON = (
    GAMES["home_prob"],
    GAMES["predicted_margin"],
    GAMES["home_score"] > GAMES["away_score"],
)
ACTUAL = GAMES["home_score"] - GAMES["away_score"]
FAVOURITE = GAMES["home"].where(P >= 0.5, GAMES["away"])
WINNER = GAMES["home"].where(WON, GAMES["away"])
BASE = GAMES[["date", "home", "away", "home_score", "away_score"]]
BRIER, RMSE = ((P - WON) ** 2).mean(), ((MARGIN - ACTUAL) ** 2).mean() ** 0.5


def init(project, **files):
    for name, table in files.items():
        project.write(f"data/{name}.csv", table)
    return project.ok("init", "--from", project.folder / "data").err


def settings_of(project):
    return (project.folder / "sitegen.toml").read_text(encoding="utf-8")


def figures(project):
    rows = (row for row in read_csv(project.export()) if row["scope"] == "all")
    return {r["model"]: {k: float(r[k]) for k in ("brier", "rmse") if r[k]} for r in rows}


def joined(one, mark, other):
    return one.astype(str) + mark + other.astype(str)


SIDES = [
    lambda: {"home team": GAMES["home"], "away team": GAMES["away"]},
    lambda: {"visitante": GAMES["away"], "local": GAMES["home"]},
    lambda: {"heim": GAMES["home"], "gast": GAMES["away"]},
    lambda: {"matchup": joined(GAMES["away"], " @ ", GAMES["home"])},
    lambda: {"fixture": joined(GAMES["home"], " v ", GAMES["away"])},
]
RESULTS = [
    lambda: {"home score": GAMES["home_score"], "away score": GAMES["away_score"]},
    lambda: {"buts domicile": GAMES["home_score"], "buts extérieur": GAMES["away_score"]},
    lambda: {"actual winner": WINNER},
    lambda: {"home win": WON},
    lambda: {"result": WON.astype(int)},
    lambda: {"outcome": np.where(WON, "H", "A")},
    lambda: {"resultado": np.where(WON, 0, 2)},
    lambda: {"final score": joined(GAMES["away_score"], "-", GAMES["home_score"])},
    lambda: {"score": joined(GAMES["home_score"], ":", GAMES["away_score"]), "winner": WINNER},
]
CHANCES = [
    lambda: {"home win prob": P},
    lambda: {"prob home": P * 100, "prob away": 100 - P * 100},
    lambda: {"away win probability": 1 - P},
    lambda: {"predicted winner": FAVOURITE, "confidence": np.maximum(P, 1 - P)},
    lambda: {"model prob": P},
    lambda: {"model prob": 1 - P},
]
MARGINS = [dict, lambda: {"predicted margin": MARGIN}, lambda: {"model spread": -MARGIN}]
STYLES = [
    str.title,
    lambda header: header.replace(" ", "_"),
    lambda header: header.upper().replace(" ", "-"),
    lambda header: re.sub(r" (.)", lambda letter: letter[1].upper(), header),
]


def irrelevant(rng):
    def noise(low, high, digits=3):
        return [round(rng.uniform(low, high), digits) for _ in P]

    return {
        "prob over 25": noise(0.3, 0.7),
        "btts prob": noise(0.3, 0.7),
        "kelly": noise(0, 0.1),
        "home win pct": noise(0.2, 0.8),
        "home rest": noise(3, 9, 0),
        "away rest": noise(3, 9, 0),
        "attendance": noise(900, 9000, 0),
        "weather": [rng.choice(["wet", "dry"]) for _ in P],
        "correct": (P >= 0.5) == WON,
        "edge": noise(-5, 5),
        "toss winner": GAMES["home"].where([rng.random() < 0.5 for _ in P], GAMES["away"]),
        "total points": GAMES["home_score"] + GAMES["away_score"],
    }


def random_log(seed):
    rng = random.Random(seed)
    columns = {rng.choice(["date", "match date", "fecha"]): GAMES["date"]}
    for choices in SIDES, RESULTS, CHANCES, MARGINS:
        columns |= rng.choice(choices)()
    columns |= dict(rng.sample(list(irrelevant(rng).items()), 5))
    order = rng.sample(list(columns), len(columns))
    return pd.DataFrame(columns)[order].rename(columns=rng.choice(STYLES))


def test_random_shapes_give_the_same_figures_or_a_question(tmp_path):
    asked = 0
    for seed in range(60):
        project = Project(tmp_path / str(seed))
        init(project, log=random_log(seed))
        if "CHOOSE ONE" in settings_of(project):
            project.refuses("has a question to answer", command="build")
            asked += 1
            continue
        (found,) = figures(project).values()
        assert found == approx(
            {"brier": BRIER} | {"rmse": RMSE} if "rmse" in found else {"brier": BRIER}
        ), seed
        assert project.counts() == {"scored": len(GAMES)}, seed
    assert asked <= 15


def test_it_ends_with_what_it_understood(project):
    said = init(project, log=BASE[:1].assign(elo_home_prob=0.64, note="wet"))
    assert said.splitlines()[-5:] == [
        "  Left out: note.",
        "Understood: 1 result and 1 prediction.",
        "  elo gives chances: 1 match scored.",
        "For example, 1 Mar 2024, {} v {}: elo gave {} 64%; {} won {}–10.".format(
            *BASE.loc[0, ["home", "away", "home"]], WINNER[0], 10 + abs(ACTUAL[0])
        ),
        "Next: sitegen build",
    ]


FEW = BASE[:6].assign(Spread=[3, -2, 7, -1, 4.5, 9])


def test_a_question_stops_the_build_until_it_is_answered(project):
    assert "Answer 1 question" in init(project, log=FEW)
    project.refuses(
        '"Spread" (such as 3.0, -2.0, 7.0)', '# home_spread = "Spread"', command="build"
    )
    project.settings(settings_of(project).replace("# home_spread", "home_spread"))
    assert sorted(project.scored()["predicted_margin"]) == sorted(-FEW["Spread"])


def test_on_a_terminal_it_asks(project):
    def ask(question):
        return next(option for option in question.options if "-3.5 means home" in option.meaning)

    project.write("data/log.csv", FEW)
    list(plan_from(project.folder, [project.folder / "data"], Problems(), ask).write())
    assert sorted(project.scored()["predicted_margin"]) == sorted(-FEW["Spread"])


def test_a_choice_left_by_the_first_release_still_does_not_stop_a_build(league):
    league.settings('# CHOOSE: is "x" the pick?\n# pick = "x"  # yes\n').ok("check")


def test_a_bad_model_is_not_turned_into_a_good_one(project):
    init(project, log=BASE.assign(home_prob=1 - P))
    assert figures(project) == {"Model": {"brier": approx(((1 - P - WON) ** 2).mean())}}


def test_tipsters_and_the_market_are_models_but_the_winner_is_not(project):
    odds = {"Home odds": 0.95 / P, "Away odds": 0.95 / (1 - P)}
    tips = {"Ann": FAVOURITE, "Bob": GAMES["home"].where(P > 0.3, GAMES["away"]), "Winner": WINNER}
    init(project, log=BASE.assign(**odds, **tips)[(P > 0.06) & (P < 0.94)])
    assert set(figures(project)) == {"Ann", "Bob", "market"}


@pytest.mark.parametrize("by", ["id", "date"])
def test_aliases_that_ids_or_dates_prove(project, by):
    codes = {name: f"X{at}" for at, name in enumerate(NAMES)} | {"Otters": "Otters", "Eels": "Eels"}
    ids = {"game_id": GAMES.index + 100} if by == "id" else {}
    tips = BASE.iloc[:, :3].replace(codes).assign(p_home=P, **ids)
    init(project, games=BASE.assign(**ids), tips=tips)
    assert tomllib.loads(settings_of(project))["teams"]["Herons"] == ["X1"]
    assert figures(project) == {"Model": {"brier": approx(BRIER)}}


def test_a_column_that_gives_the_order_settles_repeats(project):
    day = pd.to_datetime(GAMES["date"])
    snapshots = [
        BASE.assign(p_home=p, taken=day - pd.Timedelta(days=n)) for p, n in ((P, 1), (0.55, 5))
    ]
    init(project, log=pd.concat(snapshots))
    assert "conflicts" not in settings_of(project)
    assert figures(project) == {"Model": {"brier": approx(BRIER)}}


def test_dates_in_the_files_names(project):
    days = BASE.assign(p_home=P)[:20].groupby("date")
    init(project, **{f"picks_{day}": rows.drop(columns="date") for day, rows in days})
    assert tomllib.loads(settings_of(project))["sources"][0]["files"] == "data/picks_{date}.csv"
    assert project.scored()["day"].nunique() == len(days)


def test_zero_zero_in_a_sport_with_no_draws_is_not_played(project):
    log = BASE.assign(p_home=P)
    log.loc[5, ["home_score", "away_score"]] = 0
    init(project, log=log)
    assert project.counts() == {"scored": len(log) - 1, "not played": 1}


def test_a_pools_guesses_under_the_results_own_headers(project):
    guesses = [
        BASE.assign(user=name, home_score=20 + by, away_score=20)
        for name, by in (("a", MARGIN.round().clip(-20)), ("b", 3))
    ]
    init(project, results=BASE, tips=pd.concat(guesses))
    assert figures(project)["b"] == {"rmse": approx(((ACTUAL - 3) ** 2).mean() ** 0.5)}


def test_only_bets_on_the_winner_are_read(project):
    bets = [
        BASE.assign(market="moneyline", pick=FAVOURITE),
        BASE.assign(market="spread", pick=WINNER),
    ]
    init(project, log=pd.concat(bets))
    assert project.metrics("Model")["accuracy"] == approx((FAVOURITE == WINNER).mean())


def test_a_file_that_was_passed_over_is_not_forgotten(project):
    project.write("data/mine.txt", "Otters\nSeals\n")
    assert "No forecast was found. If they are in mine.txt" in init(project, results=BASE)


PICKS_HOME = np.where(P >= 0.5, 1, -1)
SCORES = {"pred_home": 20 + MARGIN / 2, "pred_away": 20 - MARGIN / 2}


@pytest.mark.parametrize(
    "extra",
    [
        {"pred_spread": MARGIN * np.where(GAMES.index < 15, 1, -1)},
        {"pick_spread": -(MARGIN + 1).round() * np.where(GAMES.index < 8, PICKS_HOME, 1)},
        {"factor_form_margin": MARGIN / 3},
    ],
    ids=["a copy that changes sign", "the pick's handicap", "a component"],
)
def test_a_margin_that_is_no_forecast_makes_no_model(project, extra):
    init(project, log=BASE.assign(**SCORES, **extra))
    assert list(figures(project).values()) == [approx({"rmse": RMSE})]


def test_a_sides_total_is_its_score(project):
    totals = {f"{side}_score": f"total_{side}_score" for side in ("home", "away")}
    init(project, log=BASE.rename(columns=totals).assign(**SCORES))
    assert list(figures(project).values()) == [approx({"rmse": RMSE})]


@pytest.mark.parametrize(
    ("z", "expected", "direction"),
    [(2.9, 0, 0), (3.1, 0, 1), (-3.1, 0, -1), (-3.9, 1, 0), (-4.1, 1, -1), (-0.9, 1, 1)],
)
def test_results_alone_give_a_direction_only_when_overwhelming(z, expected, direction):
    # On 28 rows, a correlation of tanh(z / 5) is z standard errors from 0.
    margin, noise = np.tile([[1.0, -1, 1, -1], [1, 1, -1, -1]], 7)
    r = np.tanh(z / 5)
    log = SimpleNamespace(margin=margin, outcome=(margin + 1) / 2)
    assert direction_of(log, r * margin + (1 - r**2) ** 0.5 * noise, [], expected) == direction


@pytest.mark.parametrize(("z", "direction"), [(2.9, 0), (3.1, 1), (-3.1, -1)])
def test_another_forecast_gives_a_direction_beyond_three_standard_errors(z, direction):
    other, noise = np.tile([[1.0, -1, 1, -1], [1, 1, -1, -1]], 7)
    r, unplayed = np.tanh(z / 5), np.full(28, np.nan)
    log, found = SimpleNamespace(margin=unplayed, outcome=unplayed), [SimpleNamespace(signed=other)]
    assert direction_of(log, r * other + (1 - r**2) ** 0.5 * noise, found) == direction
