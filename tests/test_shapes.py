"""Each shape of file ends as the same rows. The manual's examples are the first cases."""

import re

import pytest
from pytest import approx
from support import REPOSITORY, simulated_league, tree, words

MANUAL = (REPOSITORY / "docs/shapes.md").read_text(encoding="utf-8")
EXAMPLES = {
    title: (text, rows, settings)
    for title, text, rows, settings in re.findall(
        r"## ([^\n]+)\n((?:(?!##).)*?)```csv\n(.*?)```\n\n```toml\n(.*?)```", MANUAL, re.DOTALL
    )
}


def source(project, rows, settings, name="data/log.csv"):
    files = "" if settings.startswith("files") else f'files = "{name}"\n'
    return project.write(name, rows).settings(f"[[sources]]\n{files}{settings}")


@pytest.mark.parametrize("title", EXAMPLES)
def test_the_manuals_examples(project, title):
    text, rows, settings = EXAMPLES[title]
    name = next(iter(re.findall(r"`(data/[^`]+)`", text)), "data/log.csv")
    source(project, rows, settings, name).ok("check", "--strict")
    for _, scored in project.scored().groupby("model", observed=True):
        home_won = scored["outcome"] == 1
        winners = scored["home"].where(home_won, scored["away"]).tolist()
        chances = scored["home_prob"].where(home_won, 1 - scored["home_prob"])
        assert sorted(winners) == ["Bats", "Dabs", "Owls"]
        assert chances.isna().all() or dict(zip(winners, chances, strict=True)) == approx(
            {"Owls": 0.7, "Dabs": 0.6, "Bats": 0.6}
        )
        assert set(scored["home"]) == {"Owls", "Cods", "Bats"} or scored["no_home"].all()
        assert project.metrics(scored["model"].iat[0])["accuracy"] == 1


def test_the_manual_has_every_shape():
    assert len(EXAMPLES) == 14


ONE = "date,home,away,outcome,said\n2026-03-07,Otley Owls,Bats,1,{}"


@pytest.mark.parametrize(
    ("cell", "side"),
    [
        *[
            (cell, 1)
            for cell in ("OWLS", "Owls to win", "Otley Owls ML", "Local", "Heimsieg", "1.0")
        ],
        *[(cell, -1) for cell in ("Bats by 7", "Away (Bats)", "Bats (+130)", "visitante", "A")],
        *[(cell, 2) for cell in ("X", "Draw", "Empate", "tie")],
        *[
            (cell, None)
            for cell in ("Bats +3.5", "Owls −7", "Over 2.5", "1X", "Owls or draw", "PASS")
        ],
    ],
)
def test_ways_to_write_a_pick(project, cell, side):
    source(project, ONE.format(cell), 'columns = { pick = "said" }')
    assert project.scored()["pick"].tolist() == [side] * bool(side)


def test_a_pick_of_neither_side(project):
    source(project, ONE.format("Cods"), 'columns = { pick = "said" }').refuses("neither team")


def test_a_pick_of_the_draw_is_wrong_when_someone_wins(project):
    source(project, ONE.format("D"), 'columns = { pick = "said" }').ok("build")
    assert project.metrics("Model")["accuracy"] == 0
    assert "✗ Picks a draw" in words(project.page())


SHOOT_OUT = "date,home,away,home_score,away_score,won,home_prob\n2026-03-07,Owls,Bats,1,{},Bats,0.6"


def test_a_winner_beside_a_score(project):
    mapped = 'columns = { winner = "won" }\n'
    source(project, SHOOT_OUT.format(0), mapped).refuses("its score contradicts")
    source(project, SHOOT_OUT.format(1), mapped).refuses("level_scores")
    for rule, outcome in ("draw", 0.5), ("winner", 0):
        source(project, SHOOT_OUT.format(1), f'{mapped}level_scores = "{rule}"')
        assert project.scored()[["outcome", "actual_margin"]].iloc[0].tolist() == [outcome, 0]
    project.ok("archive", "--season", "2026")
    (project.folder / "data/log.csv").unlink()
    assert project.scored()["outcome"].tolist() == [0]


@pytest.mark.parametrize(
    ("cell", "first"), [("9-24", "away"), ("24-9", "winner"), ("Bats 9, Owls 24", "home")]
)
def test_whose_score_is_first(project, cell, first):
    rows = f'date,home,away,home_prob,won,final\n2026-03-07,Owls,Bats,0.6,Owls,"{cell}"'
    settings = f'columns = {{ winner = "won", score = "final" }}\nfirst = {{ score = "{first}" }}'
    assert source(project, rows, settings).scored()["home_score"].tolist() == [24]


def test_two_rows_a_match_with_no_opponent(project):
    rows = "date,team,site,pts,chance\n2026-03-07,Bats,A,17,0.3\n2026-03-07,Owls,H,24,0.7"
    mapped = (
        'columns = { home = "team", at_home = "site", home_score = "pts", home_prob = "chance" }'
    )
    found = source(project, rows, mapped).scored()
    assert found[["home", "away", "actual_margin", "home_prob"]].to_numpy().tolist() == [
        ["Owls", "Bats", 7, 0.7]
    ]


def test_a_row_with_only_an_id_faces_the_teams_as_they_were_written(project):
    source(project, "match_id,home,away,outcome\n1,Owls,Bats,1", "set = { no_home = true }")
    row = project.write("data/tips.csv", "match_id,home_prob\n1,0.8").scored().iloc[0]
    assert row[["home", "outcome", "home_prob"]].tolist() == ["Bats", 0, approx(0.2)]


@pytest.mark.parametrize("settings", ["set = { no_home = true }", ""])
def test_with_no_home_side_the_naive_model_tosses_a_coin(project, settings):
    games = simulated_league().query("home_score > away_score")  # so the winner is always first
    source(project, games, settings).ok("build")
    figures = project.metrics("sharp")
    assert (figures["naive_accuracy"], figures["naive_brier"]) == (0.5, 0.25)
    assert figures["naive_rmse"] ** 2 == approx(((games["home_score"] - 10) ** 2).mean())
    assert (project.scored()["home"].astype(str) < project.scored()["away"].astype(str)).all()
    pages = {n: words(page.decode()) for n, page in tree(project.site).items() if ".html" in n}
    del pages["data/index.html"]  # which names the columns of the downloads
    assert [n for n, text in pages.items() if re.search(r"\b(home (?!page)|away)", text)] == []
    before = project.export()
    project.ok("archive", "--season", "2023")
    assert project.write("data/log.csv", games[games["season"] == 2024]).export() == before


def test_past_matches_are_not_shown_as_to_come_beside_their_results(project):
    rows = "date,home,away,home_prob,actual_winner\n2020-03-07,Owls,Bats,0.6,Owls"
    project.write("data/log.csv", rows).refuses('"actual_winner" looks like a result')
    assert source(project, rows, 'unused = "actual_winner"').counts() == {"upcoming": 1}
