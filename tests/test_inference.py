"""What `init` makes of a stranger's log: the right figures or a question, never other figures."""

import json
import random
import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit
from support import Project, read_csv, simulated_league

from sitegen.basics.problems import Problems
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


def answer(project, line):
    """Removes the # from the first choice that starts with this."""
    assert f"# {line}" in settings_of(project), settings_of(project)
    project.settings(settings_of(project).replace(f"# {line}", line, 1))


def test_a_model_that_is_worse_than_its_reverse_is_asked_about_and_not_turned_round(project):
    init(project, log=BASE.assign(home_prob=1 - P))
    project.refuses('away_prob = "home_prob"', "the other way round")
    answer(project, "home_prob")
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
    ("z", "column"), [(2.0, None), (-2.9, None), (3.5, "predicted_margin"), (-3.5, "home_spread")]
)
def test_results_alone_give_a_direction_only_when_overwhelming(project, z, column):
    # On 28 rows, a correlation of tanh(z / 5) is z standard errors from 0.
    margin, noise = np.tile([[9.0, -9, 3, -3], [3, 3, -9, -9]], 7) - [[0], [-3]]
    r, noise = np.tanh(z / 5), noise / noise.std() * margin.std()
    spread = (r * margin + (1 - r**2) ** 0.5 * noise) / 2
    init(project, log=BASE[:28].assign(home_score=20 + margin, away_score=20, model_spread=spread))
    mapped = tomllib.loads(settings_of(project))["sources"][0]["columns"]
    assert [name for name in mapped if mapped[name] == "model_spread"] == [column] * bool(column)
    assert ("CHOOSE ONE" in settings_of(project)) == (column is None)


RNG = np.random.default_rng(3)
OTHER = expit(logit(P) + RNG.normal(0, 0.5, len(P)))
LINE = -(MARGIN + RNG.normal(0, 2, len(P))).round() - 0.5
LOG = BASE.assign(home_prob=P)
ONLY = {"Model": {"brier": approx(BRIER)}}
IDS = {side: GAMES[side].map(NAMES.index) + 1101 for side in ("home", "away")}
TRAPS = {
    "an unexpected header": BASE.assign(home_win_prob_mean=P),
    "a row of averages": pd.concat([LOG, pd.DataFrame({"date": ["Average"], "home_prob": 0.55})]),
    "rounds with names": LOG.drop(columns="date").assign(
        year=2024, round=GAMES["round"].where(GAMES["round"] < 22, "grand-final")
    ),
    "ids with no names": LOG.assign(home_id=IDS["home"], away_id=IDS["away"]).assign(
        home=GAMES["home"][:60], away=GAMES["away"][:60]
    ),
    "a match statistic": LOG.assign(
        turnover_margin=(ACTUAL / 5 + RNG.normal(0, 1, len(P))).round()
    ),
    "a blend's weight": LOG.assign(xgb_w=RNG.uniform(0.3, 0.4, len(P))),
    "a rounded copy": BASE.assign(home_prob=P.round(2), home_prob_raw=P),
    "a pick against the spread": LOG.assign(
        spread=LINE.abs().sample(frac=1, random_state=1).to_numpy() * np.sign(LINE),
        pick=lambda t: t["home"].where(MARGIN + t["spread"] > 0, t["away"]),
        correct=lambda t: (ACTUAL + t["spread"] > 0) == (MARGIN + t["spread"] > 0),
    ),
    "a walkover": pd.concat(
        [LOG.assign(comment="Completed"), LOG[:1].assign(date="2024-12-01", comment="Walkover")]
    ),
    "the underdog's chance": BASE.assign(
        home_spread=LINE, prob_underdog_wins=P.where(LINE > 0, 1 - P)
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_a_trap_is_read_rightly_with_no_question(project, trap):
    init(project, log=TRAPS[trap])
    found = figures(project)
    assert {name: own for name, own in found.items() if name != "market"} == ONLY


def test_a_second_model_and_one_spoilt_cell(project):
    spoilt = P.astype(object).where(P.index != 7, "#DIV/0!")
    init(project, log=BASE.assign(home_prob=spoilt, form_home_prob=OTHER))
    assert figures(project) == {
        "Model": {"brier": approx(((P - WON) ** 2).drop(7).mean())},
        "form": {"brier": approx(((OTHER - WON) ** 2).mean())},
    }


def test_a_column_that_only_behaves_like_a_forecast_is_asked_about(project):
    init(project, log=LOG.assign(zeta=OTHER))
    project.refuses('"zeta" (such as', "may be a forecast")
    answer(project, 'zeta = {home_prob = "zeta"}')
    assert figures(project) == ONLY | {"zeta": {"brier": approx(((OTHER - WON) ** 2).mean())}}


def test_the_logs_own_errors_settle_what_a_column_is(project):
    init(project, log=LOG.assign(zeta=OTHER, brier=(OTHER - WON) ** 2))
    assert figures(project)["zeta"] == {"brier": approx(((OTHER - WON) ** 2).mean())}


def test_the_final_pick_is_not_passed_over_for_a_component(project):
    picks = {"elo_pick": GAMES["home"].where(OTHER > 0.5, GAMES["away"]), "final_pick": FAVOURITE}
    init(project, log=BASE.assign(**picks))
    assert project.metrics("Model")["accuracy"] == approx((FAVOURITE == WINNER).mean())


def test_a_bets_win_or_loss_is_not_the_home_sides(project):
    log = BASE.iloc[:, :3].assign(pick=FAVOURITE, home_prob=P, odds=1.9, stake=10)
    init(project, log=log.assign(result=np.where(FAVOURITE == WINNER, "Win", "Loss")))
    assert figures(project) == ONLY
    assert "betting" not in tomllib.loads(settings_of(project))
    answer(project, "[betting]")
    assert read_csv(project.ok("score", "--bets", "--format", "csv").out)[0]["n_bets"] == str(
        len(P)
    )


@pytest.mark.parametrize(
    ("extra", "mention", "line", "outcome"),
    [
        (
            {"winner": WINNER.where(P.index > 2, GAMES["away"].where(WON, GAMES["home"]))},
            "names the side with the lower score",
            'result_from = "winner"',
            WON.where(P.index > 2, ~WON),
        ),
        (
            {
                f"{side}_regular_score": GAMES[f"{side}_score"].where(P.index > 2, 10)
                for side in IDS
            },
            "Extra time changed the result of 3 matches",
            'score_after = "regular-time"',
            WON.astype(float).where(P.index > 2, 0.5),
        ),
    ],
)
def test_two_results_of_one_match_are_asked_about(project, extra, mention, line, outcome):
    init(project, log=LOG.assign(**extra))
    project.refuses(mention)
    answer(project, line)
    assert figures(project) == {"Model": {"brier": approx(((P - outcome) ** 2).mean())}}


def test_two_tables_side_by_side(project):
    right = BASE.assign(pred_margin=MARGIN / 2).sample(frac=1, random_state=1)
    tables = BASE.assign(pred_margin=MARGIN).add_suffix("_one"), right.add_suffix("_half")
    init(project, log=pd.concat([one.reset_index(drop=True) for one in tables], axis="columns"))
    half = ((MARGIN / 2 - ACTUAL) ** 2).mean() ** 0.5
    assert figures(project) == {"one": {"rmse": approx(RMSE)}, "half": {"rmse": approx(half)}}


def keyed(key):
    records = LOG.drop(columns=["home", "away"]).to_dict("records")
    return {"written": "2025-01-01"} | dict(zip(key, records, strict=True))


@pytest.mark.parametrize(
    "document",
    [
        BASE.assign(probs=[[p, 1 - p] for p in P]).to_dict("records"),
        keyed(GAMES["date"] + "|" + GAMES["home"] + "|" + GAMES["away"]),
    ],
    ids=["a list", "keyed by an id"],
)
def test_json_with_lists_or_keyed_by_match(project, document):
    project.write("data/log.json", json.dumps(document)).ok(
        "init", "--from", project.folder / "data"
    )
    assert figures(project) == ONLY and len(project.dataset().matches["home"].cat.categories) == 8


def test_a_list_that_may_have_the_away_side_first_is_asked_about(project):
    project.write(
        "data/log.json", BASE.assign(probs=[[1 - p, p] for p in P]).to_json(orient="records")
    )
    project.ok("init", "--from", project.folder / "data")
    answer(project, '"probs[1]" = {away_prob')
    assert [*figures(project).values()] == [ONLY["Model"]]


def test_json_keyed_by_a_few_fixtures(project):
    games = {
        "Otters vs Seals": {"p_home": 0.7, "score": "2-1"},
        "Terns vs Eels": {"p_home": 0.4, "score": "0-1"},
    }
    project.write("data/log.json", json.dumps(games)).ok("init", "--from", project.folder / "data")
    assert sorted(project.scored()["home"]) == ["Otters", "Terns"]


def test_ids_whose_chance_is_the_lower_ones(project):
    low, high = np.minimum(*IDS.values()), np.maximum(*IDS.values())
    once = ~pd.DataFrame([low, high]).T.duplicated()
    results = {"Season": 2024, "WTeamID": IDS["home"].where(WON, IDS["away"])}
    results["LTeamID"] = low + high - results["WTeamID"]
    said = {"ID": "2024_" + joined(low, "_", high), "Pred": P.where(IDS["home"] == low, 1 - P)}
    init(project, results=pd.DataFrame(results)[once][:12], tips=pd.DataFrame(said)[once])
    assert figures(project) == {"Model": {"brier": approx(((P - WON)[once][:12] ** 2).mean())}}


def test_an_authors_own_model_may_be_called_market(project):
    odds = {"home_odds": 0.95 / OTHER, "away_odds": 0.95 / (1 - OTHER)}
    rows = [LOG.assign(model="market"), LOG.assign(model="elo", home_prob=P / 2 + 0.25)]
    init(project, log=pd.concat(rows).assign(**odds).query("home_odds > 1 and away_odds > 1"))
    kept = (OTHER < 0.95) & (OTHER > 0.05)
    assert figures(project)["market"] == {"brier": approx(((P - WON)[kept] ** 2).mean())}


def test_the_targets_say_how_they_are_headed(project):
    total = GAMES["home_score"] + GAMES["away_score"]
    init(project, log=LOG.assign(proj_total=total + 2, p_over_30_5=0.25, vegas_total=total - 1))
    assert project.metrics("Model")["total_bias"] == 2
    assert project.metrics("market")["total_bias"] == -1
    assert project.metrics("Model")["over_brier"] == approx(((0.25 - (total > 30.5)) ** 2).mean())


def test_outlooks_with_a_column_for_each_question(project):
    odds = {"season": 2024, "team": NAMES[:4], "title_prob": [50.5, 29.5, 15, 5]}
    init(project, odds=pd.DataFrame(odds).assign(title_outcome=[1, 0, 0, 0]))
    row = read_csv(project.ok("score", "--outlooks", "--format", "csv").out)[0]
    assert row["question"] == "title"
    assert float(row["brier"]) == approx((0.495**2 + 0.295**2 + 0.15**2 + 0.05**2) / 4)


@pytest.mark.parametrize(
    ("log", "mention"),
    [
        (LOG.assign(correct=RNG.random(len(P)) < 0.5), "agrees with the forecasts and results in"),
        (LOG.assign(home=GAMES["home"][:60], away=GAMES["away"][:60]), "with figures but no team"),
        (LOG.replace({"Otters": "Win"}), 'would be called "Win"'),
        (BASE.assign(predicted_winner=WINNER), "may be a forecast"),
        (BASE.iloc[:, :3].assign(home_prob=P), "No forecast has a result"),
    ],
)
def test_a_reading_that_fails_a_check_becomes_a_question(project, log, mention):
    init(project, log=log)
    project.refuses("has a question to answer", mention, command="build")


def test_a_build_stops_when_most_forecasts_find_no_match(project):
    tips = LOG.drop(columns=["home_score", "away_score"]).replace(
        dict(zip(NAMES, "abcdef", strict=False))
    )
    project.write("data/results.csv", BASE).write("data/tips.csv", tips)
    project.refuses("forecasts of past matches find no match", command="build")
    assert "unmatched" in project.settings('unmatched = "expected"').ok("build").err


def test_a_rescheduled_match_takes_its_date_from_the_latest_forecast(project):
    tips = "match_id,date,home,away,predicted_at,home_prob\n"
    tips += "7,2025-03-01,Owls,Bats,2025-02-27,0.6\n7,2025-04-01,Owls,Bats,2025-03-30,0.8"
    project.write("data/tips.csv", tips).write("data/results.csv", "match_id,outcome\n7,1")
    assert project.scored()["home_prob"].tolist() == [0.8]


@pytest.mark.parametrize("form", ["({})", "{}-"])
def test_margins_written_as_in_accounts(project, form):
    written = MARGIN.map(lambda margin: form.format(-margin) if margin < 0 else margin)
    init(project, log=BASE.assign(pred_margin=written))
    assert figures(project) == {"Model": {"rmse": approx(RMSE)}}
