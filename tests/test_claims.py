"""Every page's finding, held against the table under it, in seeded projects of every shape."""

import html
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reader import Page, column, matches
from support import read_csv, simulated_league

import sitegen

HEADLINES = {"probabilities": "Brier skill", "margins": "RMSE skill", "picks": "Accuracy"}
HEADLINES |= {"log loss": "Log loss", "mean error": "Mean error"}
NAME = r"M\d"


def awkward_league(rng):
    """Ties, gaps, newcomers, draws, backtests and mixed outputs, each by chance."""
    noise = {f"M{at}": rng.choice([1, 3, 14]) for at in range(rng.integers(1, 5))}
    games = simulated_league(
        int(rng.integers(1000)),
        range(2022, 2022 + rng.integers(1, 4)),
        rounds=int(rng.choice([2, 9, 25])),
        noise=noise,
    )
    games.loc[
        (games["home_score"] - games["away_score"]).abs() < rng.choice([0, 3]),
        ["home_score", "away_score"],
    ] = 20
    parts = []
    for _, own in games.groupby("model"):
        late = np.arange(len(own)) >= len(own) * rng.random()
        own = own.assign(backtest=~late & (rng.random() < 0.25), pick="", draw_prob=np.nan)
        match rng.integers(8):
            case 0:
                own["home_prob"] = np.nan
            case 1:
                own["predicted_margin"] = np.nan
            case 2:
                own["pick"] = own["home"].where(own["home_prob"] > 0.5, own["away"])
                own[["home_prob", "predicted_margin"]] = np.nan
            case 3:
                own["home_prob"], own["draw_prob"] = own["home_prob"] * 0.8, 0.2
        kept = [late, ~late, rng.random(len(own)) < 0.8, *[np.ones(len(own), dtype=bool)] * 3]
        parts.append(own[kept[rng.integers(6)]])
    parts += [parts[0].assign(model="M9")] * (rng.random() < 0.2)
    return pd.concat(parts)


def number(text):
    return float(text.strip("†%").replace("−", "-").replace(",", "").replace("∞", "inf"))


def sentences(source):
    """The opening finding, and the detail under it."""
    found = (
        re.search(rf'class="{name}">(.*?)</', source, re.DOTALL)
        for name in ("(?:finding|headline)", "detail")
    )
    return [html.unescape(one[1]) if one else "" for one in found]


def check_scope(finding, detail, board):
    first, *_ = board
    chances = {m: c["Chance best"].text for m, c in board.items() if "Chance best" in c}
    gaps = {m: c["Behind leader"] for m, c in board.items() if "Behind leader" in c}
    gaps = {m: cell for m, cell in gaps.items() if cell.notes}
    for name, percent, way in re.findall(rf"of ({NAME}) is ([\d.]+%) (worse|better)", detail):
        assert gaps[name].text == percent + " ahead" * (way == "better")
    for name in re.findall(rf"and ({NAME}) have no .* to compare", detail):
        assert gaps[name].notes == ["nothing to compare"]
    if said := re.match(rf"({NAME}) won the season.*?(?:\. It |, but )(.*)", finding):
        assert said[1] == first
        finding = f"{first} {said[2]}"
    if said := re.match(rf"({NAME}) comes first, but (.*)", finding):
        assert said[1] == first
        finding, first = said[2], said[2].split()[0]
    are_all_proved = all(cell.notes[0].endswith("proved") for cell in gaps.values())
    if said := re.match(rf"({NAME}) is the best.*still forecasting", finding):
        assert any("retired" in "".join(cells["Model"].notes) for cells in board.values())
        assert "retired" not in "".join(board[said[1]]["Model"].notes)
        return
    if said := re.match(rf"({NAME}) is [a-z ]+ the best.*\((.*) chance\)", finding):
        assert said[1] == first and chances[first] == said[2] and number(said[2].split()[-1]) >= 80
        assert finding.endswith("is proved.") == are_all_proved
        return
    if re.search("no clear leader|say which is the best|could be luck|level in first", finding):
        for chance, name in re.findall(rf"((?:over |under )?\d+%) for ({NAME})", finding):
            assert chances[name] == chance
            assert "no clear leader" not in finding or number(chance.split()[-1]) < 80
        assert not gaps or not are_all_proved
        return
    if said := re.match(rf"({NAME}).* (beats|ahead of|trails|behind) the naive model", finding):
        cell, is_ahead = list(board[said[1]].values())[1], said[2] in ("beats", "ahead of")
        if (measure := list(board[first])[1]).endswith("skill"):
            assert number(cell.text) * (1 if is_ahead else -1) >= 0, measure
        return
    assert re.search("No model can be ranked|cannot be measured|level with the naive", finding)


def check_like_for_like(board):
    naive = board.pop("Naive model")
    for name in list(naive)[1:]:
        marked = [cells for cells in board.values() if cells[name].is_marked]
        ranked = [
            c
            for c in board.values()
            if c.get("Chance best") and c["Chance best"].text != "–" and c[name].text != "–"
        ]
        assert not marked or len({cells["Matches"].text for cells in ranked}) == 1
    for cells in board.values():
        if "RMSE skill" in cells and "–" not in (cells["RMSE"].text, cells["RMSE skill"].text):
            own = [note.removeprefix("naive ") for note in cells["RMSE"].notes if "naive" in note]
            usual = number(own[0] if own else naive["RMSE"].text)
            assert 1 - number(cells["RMSE"].text) / usual == approx(
                number(cells["RMSE skill"].text), abs=0.02
            )


def check_round(finding, page, played):
    scores = page.tables["The round's scores"]
    for model, right in column(scores, "Right").items():
        own = (calls.get(model, calls.get("")) for _, calls in played if model != "Naive model")
        marks = "".join(call[0] for call in own if call)
        if marks and right != "–":
            assert number(right.split()[0]) == marks.count("✓") + marks.count("½") / 2
    for name, right in re.findall(rf"({NAME}) .*called (.*) right", finding):
        assert scores[name]["Right"].text == right
    if said := re.match(rf"({NAME}) led the round on ([a-z ]+?)(?: among|,|\.)", finding):
        measure = HEADLINES[said[2]].replace("Accuracy", "Right")
        sign = 1 if measure.endswith("skill") or measure == "Right" else -1
        alike = [
            c
            for c in scores.values()
            if c.get("Matches") == scores[said[1]].get("Matches") and not c["Model"].notes
        ]
        values = [
            sign * number(c[measure].text.split()[0])
            for c in alike
            if c[measure].text not in "–" and c["Model"].text != "Naive model"
        ]
        assert "among" in finding or all(
            sign * number(scores[said[1]][measure].text.split()[0]) >= value for value in values
        )


@pytest.mark.parametrize("seed", range(40))
def test_findings_agree_with_their_tables(project, seed):
    rng = np.random.default_rng(seed)
    rank_by = rng.choice(["brier", "brier", "log_loss", "rmse", "mae", "accuracy"])
    project.write("data/a.csv", awkward_league(rng)).settings(f'rank_by = "{rank_by}"').ok("build")
    for path in [project.site / "index.html", *project.site.glob("competitions/*/**/*.html")]:
        source = path.read_text(encoding="utf-8")
        page, (finding, detail) = Page(source), sentences(source)
        assert finding and "100%" not in finding and "1st of 1<" not in source
        for board in (
            table
            for label, table in page.tables.items()
            if label.startswith("The leaderboard in full")
        ):
            check_scope(finding, detail, board)
            check_like_for_like(board)
        if "The round's scores" in page.tables:
            check_round(finding, page, matches(source))


def test_the_chosen_measure_and_columns(project):
    games = simulated_league(seasons=[2023, 2024])
    project.write("data/a.csv", games).settings(
        'rank_by = "mae"\nleaderboard = ["mae", "accuracy", "bits"]'
    ).ok("build")
    board = Page(project.page("index.html")).tables["The leaderboard in full: Overall"]
    assert list(board["sharp"]) == [
        "Model",
        "Mean error",
        "Matches",
        "Behind leader",
        "Accuracy",
        "Bits",
    ]
    actual = games["home_score"] - games["away_score"]
    errors = (
        (games["predicted_margin"] - actual).abs().groupby([games["season"], games["model"]]).mean()
    )
    winners = Page(project.page("competitions/league/index.html")).tables["Winners by season"]
    assert column(winners, "Mean error") == {str(s): errors[s].idxmin() for s in (2023, 2024)}
    assert {row["metric"] for row in read_csv(project.page("data/comparisons.csv"))} == {
        "brier",
        "squared_error",
        "absolute_error",
    }
    project.settings('leaderboard = ["acuracy"]').refuses(
        'Did you mean "accuracy"', command="build"
    )


def test_the_plain_figures_are_the_sites_wherever_they_are_given(project):
    games = simulated_league(seasons=[2023, 2024], rounds=10, noise={"elo": 1})
    live, tested = (
        project.write("data/a.csv", games[games["season"] == season]).metrics()
        for season in (2024, 2023)
    )
    both = project.write("data/a.csv", games.assign(backtest=games["season"] == 2023)).metrics()
    assert {name: both[name] for name in live} == approx(live | {"n_backtest": 40})
    for name in "n_prob", "accuracy", "brier_skill", "rmse":
        assert (both[f"{name}_live"], both[f"{name}_backtest"]) == approx(
            (live[name], tested[name])
        )
    project.ok("build")
    board = Page(project.page()).tables["Leaderboard: Overall"]
    assert board["elo"]["Accuracy"].text == f"{both['accuracy']:.1%}"

    report, groups = sitegen.load(project.folder), pd.read_csv(project.site / "data/groups.csv")
    assert report.metrics(by="season")["n_pick"].tolist() == [40, 40]  # each is a scope of its own
    for by in "year", "month":
        counts = ["n_pick", "n_pick_backtest", "accuracy"]
        exported = groups.loc[groups["group"] == by, counts].fillna(-1).to_numpy()
        assert report.metrics(by=by)[counts].fillna(-1).to_numpy() == approx(exported)
        assert exported[:, :2].sum(axis=0).tolist() == [40, 40]
    assert report.compare(by="year").empty


def test_a_postponed_match_is_among_the_latest_and_a_missing_season_is_a_gap(project):
    games = simulated_league(seasons=[2019, 2021, 2022, 2023], rounds=6, noise={"elo": 1})
    postponed = games.index[(games["season"] == 2023) & (games["round"] == 2)][0]
    games.loc[postponed, "date"] = "2023-04-09"
    project.write("data/a.csv", games).ok("build")
    page = Page(project.page("index.html"))
    assert re.findall(r"League 2023: Round (\d)</a>", project.page()) == ["2", "6"]
    chart = page.charts["Brier skill by season"]
    assert chart["params"]["labels"] == ["2019", "2020", "2021", "2022", "2023"]
    assert [y is None for y in chart["data"]["models"][0]["y"]] == [
        False,
        True,
        False,
        False,
        False,
    ]


def test_an_upset_gives_the_chance_that_was_stated(project):
    rows = (
        "date,home,away,home_score,away_score,home_prob,draw_prob\n"
        "2025-04-05,A,B,0,1,0.84,0.11\n"
        "2025-04-06,C,D,1,1,0.3,0.4"
    )
    project.write("data/a.csv", rows).ok("build")
    upsets = Page(project.page("competitions/all-matches/2025/index.html")).tables["Biggest upsets"]
    assert column(upsets, "Winner's chance") == {"A 0–1 B": "5%"}
    assert project.metrics("Model")["accuracy"] == 0.5
