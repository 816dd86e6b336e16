"""A forecast stays with its own match and its own model, and a match counts once."""

import io
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from pytest import approx
from support import PREDICTIONS, RESULTS, simulated_league

TABLE = pd.read_csv(io.StringIO(RESULTS))
GAMES = TABLE.merge(pd.read_csv(io.StringIO(PREDICTIONS)))
SCORES = "date,competition,round,home,away,home_score,away_score"


def write(project, **files):
    for name, lines in files.items():
        project.write(f"data/{name}.csv", "\n".join(lines) if isinstance(lines, list) else lines)
    return project


def joined(project):
    """Each scored chance, by the home score of its match."""
    rows = project.scored()
    return dict(zip(rows["home_score"], rows["home_prob"].round(6), strict=True))


def pasted(message):
    """The settings that a message offers, less any way to confirm the opposite."""
    return message.partition("sitegen.toml:\n")[2].partition("If they really")[0]


def confirmation(message):
    return next(line for line in message.splitlines() if line.startswith("confirmed = "))


@pytest.mark.parametrize(
    ("result", "file", "moves"),
    [
        ("2025-03-20,League,1,A,B", "results", True),
        ("2025-03-20,League,,A,B", "results", True),
        ("2025-06-20,League,Final,A,B", "results", False),
        ("2025-03-20,Cup,1,A,B", "results", False),
        ("2025-03-20,League,1,B,A", "results", False),  # the second leg
        ("2025-03-09,League,1,A,B", "results", False),  # the game before, in a series
        ("2025-03-11,League,1,A,B", "results", False),
        ("2025-03-11,League,1,A,B", "later", True),  # a stale list of fixtures
    ],
)
def test_a_listed_fixture_moves_only_to_itself_rescheduled(project, result, file, moves):
    files = {"results": [SCORES, "2025-03-10,League,1,A,B,,", "2025-07-01,League,9,C,D,1,0"]}
    files.setdefault(file, [SCORES]).append(f"{result},7,3")
    write(project, **files, tips=["date,home,away,home_prob", "2025-03-10,A,B,0.6"])
    assert project.counts() == {"scored" if moves else "not played": 1}


def test_two_games_put_off_are_not_both_the_one_replay(project):
    results = [SCORES, "2025-03-10,L,,A,B,P,P", "2025-03-11,L,,A,B,P,P", "2025-04-20,L,,A,B,7,3"]
    tips = ["date,home,away,home_prob", "2025-03-10,A,B,0.6", "2025-03-11,A,B,0.4"]
    assert write(project, results=results, tips=tips).counts() == {"not played": 2}


SERIES = [f"2024-06-0{day}{{}},A,B,{day},{day % 2 * 9}" for day in (3, 4, 5)]
IN_UTC = ["date,home,away,home_prob", *(f"2024-06-0{d + 1}T02:10Z,A,B,0.{d}" for d in (3, 4, 5))]
ZONE = 'timezone = "America/Los_Angeles"'


@pytest.mark.parametrize(
    ("clock", "settings"),
    [
        ("T19:10-07:00", ""),
        ("T19:40-07:00", ""),
        ("", ZONE),
        (" 19:10", ZONE),
        (" 19:10", f'[[sources]]\nfiles = "data/results.csv"\n{ZONE}'),
        ("", f'[[sources]]\nfiles = "data/tips.csv"\n{ZONE}'),
    ],
)
def test_a_utc_time_finds_its_game_of_a_series(project, clock, settings):
    results = ["date,home,away,home_score,away_score", *(row.format(clock) for row in SERIES)]
    write(project, results=results, tips=IN_UTC).settings(settings)
    assert joined(project) == {3: 0.3, 4: 0.4, 5: 0.5}
    assert project.dataset().tally.moved == 0


def test_a_utc_time_against_plain_dates_asks_for_a_zone_only_in_a_series(project):
    results = ["date,home,away,home_score,away_score", *(row.format("") for row in SERIES)]
    write(project, results=results, tips=IN_UTC).refuses("tips.csv, row 2", "timezone =")
    write(project, results=[*results[:2], "2024-06-09,C,D,1,0"], tips=IN_UTC[:2])
    assert joined(project) == {3: 0.3}


def test_each_source_has_its_own_zone(project):
    results = ["date,time,home,away,outcome", "2024-03-02,13:00,A,B,1"]
    tips = ["date,home,away,home_prob,predicted_at", "2024-03-02,A,B,0.6,2024-03-02 16:00"]
    london = 'timezone = "Europe/London"\n'
    assert write(project, results=results, tips=tips).settings(london).counts() == {"late": 1}
    project.settings(f'{london}[[sources]]\nfiles = "data/r*"\ntimezone = "America/New_York"')
    assert project.counts() == {"scored": 1}


def test_a_second_leg_never_replaces_the_first(project):
    results = ["season,round,home,away,home_score,away_score", "2024,Semi,A,B,3,0"]
    header = "season,round,home,away,predicted_at,home_prob"
    tips = [header, "2024,Semi,A,B,2024-04-01,0.8", "2024,Semi,B,A,2024-04-08,0.7"]
    assert write(project, results=results, tips=tips).counts() == {"scored": 1, "upcoming": 1}
    assert joined(project) == {3: 0.8}
    write(project, week2=[results[0], "2024,Semi,B,A,2,2"]).settings('conflicts = "last"')
    assert joined(project) == {3: 0.8, 2: 0.7}


def test_a_flipped_row_with_no_date_gets_a_warning(league):
    write(league, elo=["season,round,home,away,home_prob", "2025,1,Herons,Otters,0.3"])
    assert "elo.csv, row 2: Herons v Otters in round 1 is scored" in league.ok("check").err


def test_a_kick_off_stated_only_in_the_predictions(league):
    header = "date,time,home,away,home_prob,predicted_at"
    write(league, elo=[header, "2025-04-05,15:00,Otters,Herons,0.9,2025-04-05 21:00"])
    assert league.counts() == {"late": 1}


def test_doubleheaders_count_backwards_in_a_file_that_runs_newest_first(project):
    results = ["date,home,away,home_score,away_score", "2024-06-04,C,D,3,0"]
    results += ["2024-06-03,A,B,2,9", "2024-06-03,A,B,1,0"]
    tips = ["date,home,away,home_prob", "2024-06-03,A,B,0.1", "2024-06-03,A,B,0.2"]
    write(project, results=results, tips=tips)
    project.settings('[[sources]]\nfiles = "data/*"\ndoubleheaders = true')
    assert joined(project) == {1: 0.1, 2: 0.2}


def test_results_that_list_the_winner_first(project):
    games = simulated_league(noise={"elo": 2})
    clean = write(project, games=games).export()
    lost = games["home_score"] < games["away_score"]
    results = games.iloc[:, :8].copy()
    for pair in ["home", "away"], ["home_score", "away_score"]:
        results.loc[lost, pair] = games.loc[lost, pair[::-1]].to_numpy()
    write(project, games=results, tips=games.drop(columns=["home_score", "away_score"]))
    assert project.export() == clean


def test_check_names_each_moved_flipped_and_self_contradicting_row(league):
    tips = PREDICTIONS.replace("05,Otters,Herons,elo,0.7,6", "04,Herons,Otters,elo,0.3,-6")
    lines = write(league, elo=tips.replace("0.6,3", "0.6,-3")).ok("check").out.splitlines()
    assert [line for line in lines if line.startswith("data/elo.csv, row")] == [
        "data/elo.csv, row 2: Herons v Otters on 2025-04-04 moved and flipped to Otters v Herons "
        "on 2025-04-05.",
        'data/elo.csv, row 4: the probability and margin of "elo" favour different teams in '
        "Herons v Seals on 2025-04-12.",
    ]


@pytest.mark.parametrize(("row", "years"), [(0, -1), (30, -1), (50, -1), (79, -10), (20, 1)])
def test_a_wrong_year(project, row, years):
    games = simulated_league(noise={"elo": 2})
    write(project, games=games).ok("check", "--strict")
    day = games.loc[row, "date"]
    games.loc[row, "date"] = f"{int(day[:4]) + years * (1 if row else 3)}{day[4:]}"
    said = write(project, games=games).ok("check").err
    assert f"games.csv, row {row + 2}:" in said and said.count("Check the year") == 1
    project.settings(confirmation(said)).ok("check", "--strict")


def forecasts(project):
    rows = project.scored().set_index(["model", "home_score"]).sort_index()
    return rows[["home_prob", "predicted_margin"]].round(6).fillna(0).apply(tuple, axis=1).to_dict()


@pytest.mark.parametrize(
    ("columns", "cells", "found"),
    [
        ("home_prob,home_odds,away_odds", ["0.6,4,1.333333333", ",2,2"],
         {("M", 1): (0.6, 0), ("market", 1): (0.25, 0), ("market", 2): (0.5, 0)}),
        ("pick,home_odds,away_odds", ["A,2,2", ",,"], {("M", 1): (0, 0), ("market", 1): (0.5, 0)}),
        ("predicted_margin,home_spread", ["4,-3", ",2"],
         {("M", 1): (0, 4), ("market", 1): (0, 3), ("market", 2): (0, -2)}),
        ("home_prob,home_spread,home_odds,away_odds", ["0.6,-3,,", ",,2,2"],
         {("M", 1): (0.6, 0), ("market", 1): (0, 3), ("market", 2): (0.5, 0)}),
        ("home_prob,home_spread", ["0.6,-3", ","], {("M", 1): (0.6, 3)}),
        ("home_spread,home_odds,away_odds", ["-3,2,2", ",,"], {("M", 1): (0.5, 3)}),
    ],
)  # fmt: skip
def test_whose_forecast_a_price_is(project, columns, cells, found):
    rows = (f"2025-04-0{n},A,B,{n},{n % 2 * 5},M,{rest}" for n, rest in enumerate(cells, 1))
    write(project, games=[f"date,home,away,home_score,away_score,model,{columns}", *rows])
    assert forecasts(project) == found


def test_odds_in_another_file_are_the_markets_too(project):
    tips = ["date,home,away,home_prob", "2025-04-05,Otters,Herons,0.7"]
    write(project, results=TABLE.assign(home_odds=2, away_odds=2), tips=tips)
    assert (project.metrics("Model")["n_prob"], project.metrics("market")["n_prob"]) == (1, 5)


def test_two_models_may_quote_different_odds(project):
    write(
        project,
        a=GAMES.assign(home_odds=2, away_odds=2),
        b=GAMES.assign(model="form", home_odds=1.25, away_odds=5),
    )
    assert project.scored().query("model == 'market'")["home_prob"].tolist() == approx([0.8] * 5)


def test_odds_of_zero_and_missing_prices_are_counted(project):
    odds = {"home_odds": [2, 0, 2, 1.1, None], "draw_odds": [4, 0, 4, None, None]}
    write(project, games=TABLE.assign(**odds, away_odds=[4, 0, None, 12, None]))
    assert project.counts() == {"scored": 1}
    assert "3 with a price missing or 0" in project.ok("check", "--strict").out


@pytest.mark.parametrize("ids", [list("vwxyz"), [2, 3, 4, 5, 6], [5, 4, 3, 2, 1]])
def test_the_same_matches_under_other_ids(project, ids):
    clean = write(project, a=GAMES.assign(match_id=range(1, 6))).export()
    assert write(project, b=GAMES.assign(match_id=ids)).export() == clean


def test_forecasts_follow_a_renumbered_match_and_fixtures_do_too(project):
    listed = pd.concat(
        [TABLE, TABLE[:1].assign(date="2025-05-01", home_score=None, away_score=None)]
    )
    write(project, a=listed.assign(match_id=range(6)), b=listed.assign(match_id=list("uvwxyz")))
    write(project, tips=["match_id,home_prob", "u,0.7", "z,0.4"])
    assert (joined(project), len(project.dataset().matches)) == ({20: 0.7}, 6)


def test_two_games_with_one_score_stay_two(project):
    games = ["match_id,date,home,away,home_score,away_score,home_prob"]
    games += ["1,2025-04-05,A,B,3,2,0.6", "2,2025-04-05,A,B,3,2,0.7"]
    assert write(project, a=games, b=[games[0], games[2]]).metrics("Model")["n_prob"] == 2


@pytest.mark.parametrize("respelling", [("Bay Cup", "Bay Trophy"), ("Otters", "Otters RFC")])
@pytest.mark.parametrize("archived", [False, True])
def test_the_same_matches_spelt_differently(project, respelling, archived):
    write(project, a=GAMES)
    if archived:
        project.ok("archive", "--season", "2025")
    write(project, **{"a" if archived else "b": GAMES.replace(*respelling)})
    said = project.refuses(*respelling, "If they really are two")
    assert project.settings(pasted(said)).metrics()["n_pick"] == 5


def test_the_same_match_in_another_season_or_really_two(project):
    write(project, a=GAMES, b=GAMES[:1].assign(season="2024-25"))
    project.refuses('"2024-25"', 'columns = { season = "" }')
    said = write(project, b=GAMES[:1].assign(competition="Women's Cup")).refuses("aliases")
    assert project.settings(confirmation(said)).metrics()["n_pick"] == 6


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        *[(f"0,0,{word}", "not played") for word in ("Postponed", "CANC", "Abandoned (fog)")],
        *[(f"2,0,{word}", "not played") for word in ("Forfeit", "w/o", "STATUS_POSTPONED", "PPD")],
        *[(f"1,0,{word}", "upcoming") for word in ("In play", "HT", "67'", "Scheduled", "NS")],
        *[(f"1,0,{word}", "scored") for word in ("FT", "Final", "AET", "", "won")],
        *[(f"{cells},", "not played") for cells in ("ABD,ABD", "W/O,", "P-P,", "P,P", "3,abd")],
    ],
)
def test_what_is_no_result(project, cells, status):
    header = "date,home,away,home_prob,home_score,away_score,status"
    assert write(project, a=[header, f"2025-04-05,A,B,0.6,{cells}"]).counts() == {status: 1}


def test_played_overrules_the_usual_meaning_of_a_status(project):
    write(project, a=GAMES.assign(status="AWD"))
    project.settings('[[sources]]\nfiles = "data/*"\nplayed = { status = "AWD" }')
    assert project.counts() == {"scored": 5}


@pytest.mark.parametrize(
    ("usual", "spread", "score", "is_refused"),
    [
        (82, 26, (0, 0), True),
        (82, 26, (590, 71), True),
        (24, 9, (590, 20), True),
        (112, 12, (11, 104), True),
        (1.4, 1.2, (31, 1), True),
        (82, 26, (239, 13), False),
        (21, 10, (73, 0), False),
        (21, 10, (0, 0), False),
        (25, 14, (142, 0), False),
        (1.4, 1.2, (13, 0), False),
    ],
)
def test_scores_that_the_sport_cannot_produce(project, usual, spread, score, is_refused):
    rng, games = random.Random(0), simulated_league(seasons=[2024], rounds=20, noise={"elo": 2})
    for side, odd in zip(("home_score", "away_score"), score, strict=True):
        games[side] = [max(round(rng.gauss(usual, spread)), 0) for _ in range(len(games))]
        games.loc[9, side] = odd
    write(project, games=games)
    if is_refused:
        project.settings(confirmation(project.refuses("games.csv, row 11", "{}-{}".format(*score))))
    assert project.counts() == {"scored": 80}


def test_a_stray_row_is_a_warning(league):
    said = write(league, results=RESULTS + ",,,,Otters,Seals").ok("check").err
    assert "results.csv, row 7: Otters v Seals has no date, result or forecast" in said


@pytest.mark.parametrize("teams", [",", "TBD,TBD", "Otters,TBC"])
def test_a_pick_for_a_final_whose_teams_are_not_known(project, teams):
    results = ["match_id,date,home,away,outcome", "1,2025-04-05,A,B,1", f"2,2025-09-01,{teams},"]
    write(project, results=results, tips=["match_id,pick", "1,A", "2,B"]).ok("build", "--strict")
    assert project.counts() == {"scored": 1, "upcoming": 1}


def league_with_known_pairing(rng):
    """Series in a league and a cup, some games put off and some of those replayed.

    Each game's home score is its number, and so is each forecast's margin.
    """
    zone = ZoneInfo(rng.choice(["America/Los_Angeles", "Europe/London", "Pacific/Auckland"]))
    games, listings, start = [], [], date(2024, 3, 4)
    for week in range(12):
        teams = rng.sample("ABCD", 4)
        competition = "Cup" if week % 4 == 3 else "League"
        for home, away in teams[:2], teams[2:]:
            for game in range(rng.choice([1, 1, 3])):
                day = start + timedelta(days=14 * week + game)
                kick_off = datetime(*day.timetuple()[:3], rng.choice([12, 19]), 10, tzinfo=zone)
                about = {"competition": competition, "round": week + 1, "home": home, "away": away}
                number, fate = len(games) + 1, rng.choices(["on", "off", "replayed"], [6, 1, 1])[0]
                games.append(about | {"at": kick_off, "predicted_margin": number})
                result = {"home_score": number, "away_score": rng.randrange(60)}
                listings.append(about | {"at": kick_off} | (result if fate == "on" else {}))
                if fate == "replayed" and game == 0:
                    listings.append(about | result | {"at": kick_off + timedelta(days=8)})
    return zone, pd.DataFrame(games, dtype=object), pd.DataFrame(listings, dtype=object)


@pytest.mark.parametrize("seed", range(40))
def test_no_forecast_ever_joins_another_match(project, seed):
    rng = random.Random(seed)
    zone, games, listings = league_with_known_pairing(rng)
    styles = [
        lambda at: f"{at:%Y-%m-%d}",
        datetime.isoformat,
        lambda at: at.astimezone(UTC).isoformat(),
    ]

    def saved(table, style):
        table = table.assign(date=[*map(style, table["at"])]).drop(columns="at")
        return table.sample(frac=1, random_state=seed) if rng.random() < 0.5 else table

    style = rng.choice(styles)
    tips = saved(games.sample(frac=0.7, random_state=seed), rng.choice(styles))
    write(project, tips=tips.drop(columns=rng.choice([[], ["round"], ["round", "competition"]])))
    if rng.random() < 0.5:
        write(project, results=saved(listings, style))
    else:
        fixtures = saved(games.drop(columns="predicted_margin"), style)
        write(project, fixtures=fixtures, results=saved(listings.dropna(), style))
    if rng.random() < 0.5 or project.run("check").status:
        assert project.run("check").status == 0 or "timezone =" in project.run("check").err
        project.settings(f'timezone = "{zone.key}"')
    scored = project.scored()
    on_time = listings.dropna().merge(games)["predicted_margin"]
    assert set(on_time) & set(tips["predicted_margin"]) <= set(scored["predicted_margin"])
    assert scored["predicted_margin"].tolist() == scored["home_score"].tolist()
