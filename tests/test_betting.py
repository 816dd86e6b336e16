"""Placed bets and bets on paper: settling, privacy, luck, pages and archives."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import PREDICTIONS, RESULTS, read_csv, simulated_league, tree, words

import sitegen
from sitegen.betting.returns import returns

ON = "[betting]\nunit = 1\n"
HEADER = "date,home,away,bet,bet_line,bet_odds,stake,closing_odds,bet_result\n"
# Otters won 20–10, Terns 21–7, and Herons drew 15–15. The profits are 9, −20, 0 and 30.
BETS = f"""{HEADER}\
2025-04-05,Otters,Herons,Otters,,1.9,10,1.8,
2025-04-06,Terns,Seals,Seals,6.5,2.0,20,2.5,
2025-04-12,Herons,Seals,Herons,,1.5,40,,
2025-04-13,Terns,Otters,over,40.5,2.0,30,,won
"""
IN_MONEY = re.sub(r",([1-4])0,([\d.]*,\w*\n)", lambda m: f",{int(m[1]) * 7351.5},{m[2]}", BETS)
NEXT_WEEK = "2025-04-26,Seals,Terns,Seals,,7.77,500,,\n"
ODDS = """\
date,home,away,model,home_prob,home_odds,away_odds
2025-04-05,Otters,Herons,elo,0.7,1.5,2.6
2025-04-06,Terns,Seals,elo,0.6,1.5,3.0
2025-04-12,Herons,Seals,elo,0.6,2.0,1.8
2025-04-13,Terns,Otters,elo,0.5,2.0,1.9
"""


@pytest.fixture
def bettor(league):
    return league.write("data/bets.csv", BETS).settings(ON)


def frame(text):
    return pd.read_csv(io.StringIO(text), dtype=str)


def rows_of(project, *options):
    table = pd.read_csv(io.StringIO(project.ok("score", "--bets", "--format", "csv", *options).out))
    return table[table["scope"] == "all"].set_index(["basis", "kind"])


def one_bet(score="2-1", others=(), **cells):
    """The ledger of a bet on Owls v Bats, of ten at evens unless the cells say otherwise."""
    match = {"date": "2024-03-02", "home": "Owls", "away": "Bats"}
    match |= dict(zip(("home_score", "away_score"), score.split("-"), strict=True))
    bets = [match | {"bet_odds": "2", "stake": "10"} | one for one in (cells, *others)]
    return sitegen.evaluate(pd.DataFrame(bets), betting={"unit": 1}).ledger


@pytest.mark.parametrize(
    ("score", "bet", "line", "profit"),
    [
        ("2-1", "Owls", "", 10),
        ("2-1", "A", "", -10),
        ("2-1", "draw", "", -10),
        ("1-1", "X", "", 10),
        ("1-1", "Owls", "", 0),
        ("2-1", "Owls", "-1", 0),
        ("2-1", "Owls", "-0.75", 5),
        ("2-1", "Owls", "-1.25", -5),
        ("2-1", "Bats", "+1.25", 5),
        ("2-1", "Bats", "0.75", -5),
        ("1-1", "Bats", "PK", 0),
        ("2-1", "over", "2.75", 5),
        ("2-1", "under", "2.75", -5),
        ("2-1", "Under", "3", 0),
        ("2-1", "Owls −1.5", "", -10),
        ("2-1", "Bats (+1.5)", "1.5", 10),
        ("2-1", "Over 2.5 goals", "", 10),
        ("2-1", "u2,5", "", -10),
        ("2-1", "Owls ML", "", 10),
    ],
)
def test_a_bet_is_settled_by_the_score(score, bet, line, profit):
    assert one_bet(score, bet=bet, bet_line=line).bets["profit"].tolist() == [profit]


@pytest.mark.parametrize(
    ("cells", "profit"),
    [
        ({"bet_odds": "5/2"}, 25),
        ({"bet_odds": "evens"}, 10),
        ({"bet_odds": "", "bet_moneyline": "-125"}, 8),
        ({"stake": "$1,200"}, 1200),
        ({"stake": "1.200,50 €"}, 1200.5),
        ({"stake": "2,5"}, 2.5),
        ({"stake": ""}, 1),
    ],
)
def test_prices_and_stakes_are_read_as_people_type_them(cells, profit):
    assert one_bet(bet="Owls", **cells).bets["profit"].tolist() == approx([profit])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"bet": "Cods"}, "is neither team"),
        ({"bet": "over"}, "has no bet_line"),
        ({"bet": "Owls -1.5", "bet_line": "1.5"}, "another line"),
        ({"bet": "Owls", "bet_odds": ""}, "has no price"),
        ({"bet": "Owls", "bet_odds": "+150"}, "American odds go in bet_moneyline"),
        ({"bet": "Owls", "bet_moneyline": "1.9"}, "Decimal odds go in bet_odds"),
        ({"bet": "Owls", "stake": "-5"}, "cannot be below 0"),
        ({"bet": ""}, "has no bet beside it"),
        ({"bet": "Owls", "bet_result": "cashed out"}, "should be won"),
        ({"bet": "Owls", "bet_result": "L"}, "is lost, but by the match's result it is won"),
        ({"bet": "Owls", "home": "", "away": ""}, "is on no match"),
    ],
)
def test_a_faulty_bet_is_refused_with_its_row(cells, cause):
    with pytest.raises(sitegen.UserError, match=f"position 0: .*{re.escape(cause)}"):
        one_bet(**cells)


def test_a_stated_result_settles_what_the_score_cannot():
    stated = {"Win": 10, "half-lost": -5, "push": 0, "L": -10}
    for word, profit in stated.items():
        assert one_bet("-", bet="Owls", bet_result=word).bets["profit"].tolist() == [profit]
    assert one_bet(bet="BTTS yes", bet_result="won").bets["profit"].tolist() == [10]
    assert one_bet("1-1", bet="Owls", bet_result="lost").bets["profit"].tolist() == [-10]
    for cells in {"bet_result": "void"}, {"status": "Postponed"}:
        ledger = one_bet(bet="Owls", **cells)
        assert (len(ledger.bets), ledger.void) == (0, 1)


@pytest.mark.parametrize(
    "other",
    [
        {"bet": "draw"},
        {"stake": "", "home_prob": "0.4", "draw_prob": "0.3"},
        {"stake": "", "home_odds": "2.5", "draw_odds": "3.2", "away_odds": "3"},
    ],
)
def test_a_team_loses_on_a_draw_where_draws_are_an_outcome(other):
    assert one_bet("1-1", [other], bet="Owls").bets["profit"].iat[0] == -10


@pytest.mark.parametrize(("draws", "profit"), [(1, 0), (9, -10)])
def test_a_team_loses_on_a_draw_where_draws_are_common(draws, profit):
    others = [
        {
            "date": f"2024-04-{day + 1:02}",
            "stake": "",
            "home_score": 1 + (day >= draws) * (day % 2 * 2 - 1),
        }
        for day in range(30)
    ]
    assert one_bet("1-1", others, bet="Owls").bets["profit"].tolist() == [profit]


def test_the_figures_of_a_small_ledger(bettor):
    rows = rows_of(bettor)
    wanted = {"n_bets": 4, "staked": 100, "profit": 19, "roi": 0.19, "n_clv": 2, "drawdown": 20}
    wanted |= {"won": 2, "lost": 1, "pushed": 1, "clv": (1.9 / 1.8 + 2 / 2.5) / 2 - 1}
    assert rows.loc[("placed", "all"), [*wanted]].to_dict() == approx(wanted)
    assert rows["profit"]["placed"].to_dict() == {
        "all": 19,
        "spread": -20,
        "total": 30,
        "winner": 9,
    }
    assert rows_of(bettor, "--since", "2025-04-12")["profit"]["placed", "all"] == 30
    assert "4 placed bets: 4 settled. 0 bets on paper." in bettor.ok("check").out
    assert "4 placed bets made 19.0% of the amount staked." in bettor.ok("score").out
    assert sitegen.load(bettor.folder).bets(until="2025-04-06")["profit"].iat[0] == approx(-11)


def test_a_bet_that_cannot_be_settled_is_listed(bettor):
    lost = "2025-03-01,Seals,Otters,Seals,,2,5,,\n2025-04-19,Otters,Seals,Otters or draw,,2,5,,\n"
    done = bettor.write("data/bets.csv", BETS + lost + NEXT_WEEK).ok("check")
    assert "7 placed bets: 4 settled, 1 open, 2 that cannot be settled." in done.out
    assert re.search("row 6: .* no result fits its match", done.err)
    assert re.search("row 7: .* does not say how it ended", done.err)


def test_a_bet_in_two_files_counts_once_and_twice_in_one_gets_a_warning(bettor):
    bettor.write("data/copy.csv", BETS)
    assert rows_of(bettor)["n_bets"]["placed", "all"] == 4
    bettor.write("data/copy.csv", BETS + BETS.splitlines()[1])
    assert rows_of(bettor)["n_bets"]["placed", "all"] == 5
    assert "copy.csv, row 6: this bet repeats" in bettor.ok("check").err


def test_bets_are_private_without_a_betting_table(league):
    league.ok("build")
    before = tree(league.site)
    league.write("data/bets.csv", BETS).ok("build")
    assert tree(league.site) == before
    assert 'Some columns look like bets: "bet", "bet_line"' in league.ok("check").out
    league.refuses("add a [betting] table", command="score", options=["--bets"])


def test_an_open_bet_leaves_no_trace(bettor):
    bettor.settings("[betting]").ok("build", "--strict")
    before = tree(bettor.site)
    bettor.write("data/bets.csv", BETS + NEXT_WEEK).ok("build", "--strict")
    assert tree(bettor.site) == before


def test_no_sum_of_money_is_published_archived_or_recorded(project, tmp_path, clock):
    """Every file is the same, to the byte, whatever currency the stakes are in."""
    trees = []
    for at, bets in enumerate((BETS, IN_MONEY)):
        one = type(project)(tmp_path / str(at)).write("data/results.csv", RESULTS)
        upcoming = "2025-04-26,Seals,Terns,elo,0.6,3\n"
        keys = ["date", "home", "away"]
        log = frame(PREDICTIONS + upcoming).merge(frame(bets + NEXT_WEEK), "left", keys)
        one.write("data/log.csv", log).settings("[betting]").ok("record")
        one.ok("archive", "--season", "2025", "--unfinished")
        one.ok("build")
        trees.append(tree(one.site) | tree(one.folder / "content"))
    assert IN_MONEY != BETS and "archive/bay-cup/2025/bets.csv" in trees[0]
    assert trees[0] == trees[1]


def test_stakes_cannot_be_published_as_a_group(bettor):
    bettor.settings('groups = ["Stake"]\n[betting]').refuses("would publish sums of money")


def test_an_archive_keeps_its_ledger_in_the_units_of_its_day(bettor):
    bettor.write("data/elo.csv", ODDS).settings("[betting]")
    before = rows_of(bettor)
    assert before["staked"]["placed", "all"] == 100 / 25
    bettor.ok("archive", "--season", "2025")
    bettor.ok("archive", "--verify")
    bettor.ok("check", "--strict")
    pd.testing.assert_frame_equal(rows_of(bettor), before)
    later = "date,competition,home,away,bet,bet_odds,stake,bet_result\n"
    bettor.write("data/bets.csv", later + "2026-04-04,Bay Cup,Seals,Terns,Seals,2,900,won\n")
    pd.testing.assert_frame_equal(rows_of(bettor, "--season", "2025"), before)
    bettor.refuses(
        "would lose 4 bets", command="archive", options=["--season", "2025", "--replace"]
    )
    (bettor.folder / "data/elo.csv").unlink()
    pd.testing.assert_frame_equal(rows_of(bettor, "--season", "2025"), before)
    (bettor.folder / "data/bets.csv").unlink()
    bettor.settings("").ok("build", "--strict")
    assert [name for name in tree(bettor.site) if "bet" in name] == []


def test_paper_bets_take_the_best_side_at_the_quoted_price(league):
    # Otters won at 1.5, Seals lost at 3, Herons drew, and the last has no edge.
    rows = rows_of(league.write("data/elo.csv", ODDS).settings(ON))
    assert rows["model"].unique().tolist() == ["elo"]
    assert rows.loc[("paper", "all"), ["n_bets", "profit", "pushed"]].tolist() == [3, -0.5, 1]


def test_paper_bets_leave_out_hindsight_and_keep_backtests_apart(league):
    log = frame(ODDS).assign(hindsight=[1, 0, 0, 0], backtest=[0, 1, 0, 0])
    row = rows_of(league.write("data/elo.csv", log).settings(ON)).loc["paper", "all"]
    assert row[["n_bets", "profit", "n_bets_backtest", "profit_backtest"]].tolist() == [1, 0, 1, -1]


def test_a_paper_bet_on_the_total_needs_the_same_line(league):
    log = frame(ODDS)[["date", "home", "away"]].assign(
        over_prob=[0.6, 0.3, 0.6, 0.5],
        over_line=29.5,
        total_line=[29.5, 29.5, 31, 29.5],
        o=1.9,
        u=1.8,
    )
    mapped = '[[sources]]\nfiles = "data/elo.csv"\ncolumns = { over_odds = "o", under_odds = "u" }'
    row = rows_of(league.write("data/elo.csv", log).settings(ON + mapped)).loc["paper", "total"]
    assert row[["n_bets", "profit"]].tolist() == approx([2, 0.9 + 0.8])


def test_a_placed_bets_claimed_edge_is_its_models(bettor):
    edges = sitegen.load(bettor.folder).ledger.bets["claimed_edge"]
    assert edges.tolist() == approx([0.7 * 1.9 - 1, np.nan, 0.6 * 1.5 - 1, np.nan], nan_ok=True)


def simulated_bets(rng, seasons, odds, edge=0.0, a_match=1):
    """Seasons of 230 matches, with uneven stakes. The bets on one match all end alike."""
    size = seasons * 230
    price = rng.choice(odds, size)
    bets = pd.DataFrame({"season": np.arange(size) // 230, "match": np.arange(size) % 230}).assign(
        bet_odds=price,
        stake=rng.lognormal(0, 0.7, size),
        won=np.where(rng.random(size) < (1 + edge) / price, 1.0, -1.0),
        closing_odds=np.nan,
    )
    bets["profit"] = bets["stake"] * np.where(bets["won"] > 0, price - 1, -1)
    return bets.loc[bets.index.repeat(a_match)].reset_index(drop=True)


@pytest.mark.parametrize(
    ("odds", "a_match"), [([2], 1), ([2], 4), ([1.03], 1), ([12], 1), ([60], 1), ([1.5, 2, 40], 1)]
)
def test_a_bettor_with_no_edge_is_seldom_called_profitable_in_any_week(odds, a_match):
    bets = simulated_bets(np.random.default_rng(7), 300, odds, a_match=a_match)
    weeks = [
        returns(bets[bets["match"] < end], ["season"])["roi_low"] for end in range(10, 231, 10)
    ]
    assert np.mean(np.max(weeks, axis=0) > 0) <= 0.05


def test_a_large_edge_is_found_and_its_interval_covers_it():
    found = returns(simulated_bets(np.random.default_rng(8), 200, [2], edge=0.4), ["season"])
    assert np.mean(found["roi_low"] > 0) > 0.9
    assert np.mean((found["roi_low"] < 0.4) & (found["roi_high"] > 0.4)) >= 0.95


@pytest.mark.parametrize(
    ("wins", "sentence"),
    [
        (
            50,
            "made 0.0% of the amount staked. Luck could explain that: the true return could be "
            "anywhere from −31.7% to +31.7%.",
        ),
        (
            80,
            "made 60.0% of the amount staked. That is a proved profit: the true return is "
            "between +28.3% and +91.7%.",
        ),
        (
            20,
            "lost 60.0% of the amount staked. That is a proved loss: the true return is "
            "between −91.7% and −28.3%.",
        ),
    ],
)
def test_a_ledger_alone_builds_a_site_that_opens_with_the_return(project, wins, sentence):
    # With ρ² = 0.02645, the radius is √(2 × 3.645 / 264.5 × ln(√3.645 / 0.05)) = 0.317.
    ledger = pd.DataFrame(
        {"date": pd.date_range("2024-01-01", periods=100), "home": "Owls"}
    ).assign(
        away="Bats", bet="Owls", bet_odds=2, bet_result=["won"] * wins + ["lost"] * (100 - wins)
    )
    project.write("data/bets.csv", ledger).settings("[betting]").ok("build", "--strict")
    for page in "index.html", "betting/index.html":
        assert f"100 placed bets {sentence}" in words(project.page(page))


def test_the_pages_and_prose_tell_the_same_figures(bettor):
    prose = 'Up {{ figure("roi") }}.\n\n{{ table("bets", basis="paper") }}\n\n{{ chart("profit") }}'
    bettor.write("data/elo.csv", ODDS).write("content/bets.md", prose).ok("build", "--strict")
    page = words(bettor.page("betting/index.html"))
    assert "Model 4 +19.0% too few to judge +19.0 2–1–1 20.0 −7.2% 2 bets" in page
    assert "Winner 2 +18.0% too few to judge +9.0 Handicap 1 −100.0%" in page
    assert "5 Apr 2025 +9.0 6 Apr 2025 −11.0 12 Apr 2025 −11.0 13 Apr 2025 +19.0" in page
    assert "On paper, 3 bets by elo lost 16.7% of the" in words(bettor.page("models/elo.html"))
    assert "Up +19.0%." in (essay := words(bettor.page("bets.html")))
    assert "elo on paper 3 −16.7%" in essay and "Running profit on paper" in essay
    scopes = [row["scope"] for row in read_csv(bettor.page("data/bets.csv"))]
    assert [*dict.fromkeys(scopes)] == ["all", "competition", "season"]
    assert sitegen.load(bettor.folder).chart("profit").to_dict()["vconcat"]


def test_a_betting_table_with_no_bets_builds_and_changes_no_score(project):
    project.write("data/log.csv", simulated_league())
    before = project.export()
    project.settings(ON).ok("build", "--strict")
    assert project.export() == before
    assert "No bet has been settled yet." in project.page("betting/index.html")


def test_the_record_against_a_quarter_line_counts_half_bets(league):
    lines = frame(PREDICTIONS)[["date", "home", "away"]]
    # Elo takes Herons +9.75, Terns −3 and Herons −0.25; and agrees with the rest.
    lines = lines.assign(model="book", predicted_margin=[9.75, -3, 0.25, -8, 12])
    figures = league.write("data/book.csv", lines).settings('benchmark = "book"').metrics()
    assert [figures[f"n_{end}_benchmark"] for end in ("won", "lost", "pushed")] == [1, 1, 1]


def test_a_bet_beside_a_column_for_each_model_counts_once(league):
    log = frame(BETS).assign(one=0.6, two=0.4)
    models = "[sources.models.a]\nhome_prob = 'one'\n[sources.models.b]\nhome_prob = 'two'"
    league.write("data/elo.csv", log).settings(f"{ON}[[sources]]\nfiles = 'data/elo.csv'\n{models}")
    assert rows_of(league).loc[("placed", "all"), ["n_bets", "profit"]].tolist() == [4, 19]


def test_undated_bets_with_no_home_side_survive_an_archive(project):
    log = "season,round,winner,loser,home_prob,bet,bet_odds,bet_result\n"
    log += "2025,1,Zed,Abe,0.7,Zed,1.5,\n2025,2,Bo,Zed,0.4,Zed,2,\n2025,3,Zed,Cy,0.5,1X,3,won\n"
    source = "[[sources]]\nfiles = 'data/*'\ncolumns = { winner = 'winner', loser = 'loser' }"
    project.write("data/log.csv", log).settings(ON + source).ok("archive", "--season", "2025")
    (project.folder / "data/log.csv").unlink()
    project.settings(ON).ok("build", "--strict")
    assert rows_of(project)["profit"]["placed"].to_dict() == {"all": 1.5, "winner": -0.5}
    assert "Round 1 +0.5 Round 2 −0.5 Round 3 +1.5" in words(project.page("betting/index.html"))


def test_bets_are_found_by_the_names_that_the_settings_give(bettor):
    names = "[competitions.Bay]\naliases = ['Bay Cup']\n[models.Model]\nname = 'Mine'"
    report = sitegen.load(bettor.settings(ON + names).folder)
    assert report.bets(competition="bay cup", model="mine")["n_bets"].iat[0] == 4
    assert report.bets(model="elo").empty
    with pytest.raises(sitegen.UserError, match=r'No bet has the competition "Bey".*"Bay"'):
        report.bets(competition="Bey")
