"""One scale of words for sureness, and the sentences that name a winner."""

import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reader import Page, column, sentences
from support import simulated_league, standings_of, words

from sitegen.figures.findings import Findings
from sitegen.figures.sureness import how_likely

WORDS = "almost certainly|very likely|probably|too close to call"
CHANCE = r"over 99%|under 1%|\d+%"


def word_for(shown):
    """The scale as the manual gives it, from the chance as it is printed."""
    if shown in ("over 99%", "under 1%"):
        return "almost certainly"
    sure = max(int(shown[:-1]), 100 - int(shown[:-1]))
    return "very likely" if sure >= 95 else "probably" if sure >= 80 else "too close to call"


def claims(text):
    """Each word of the scale in some sentences, with the chance that follows it."""
    found = re.findall(rf"(?<!“)({WORDS})[^.(]*(?:\(({CHANCE}) chance)?", text)
    assert all(shown for _, shown in found), text
    return found


@pytest.mark.parametrize(
    ("chance", "word"),
    [
        *((0.794, ""), (0.796, "probably"), (0.944, "probably"), (0.946, "very likely")),
        *((0.99, "very likely"), (0.991, "almost certainly"), (0.204, "probably"), (0.206, "")),
    ],
)
def test_the_word_follows_the_rounded_chance(chance, word):
    assert how_likely(chance) == word


@given(st.integers(0, 10**6), st.integers(1, 4), st.integers(10, 500), st.booleans())
def test_every_sentence_keeps_to_the_scale(seed, models, matches, is_over):
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 1, matches)
    noise = rng.normal(0, 1, (matches, models)) * rng.uniform(0.1, 1.2, models)
    p = 1 / (1 + np.exp(-truth[:, None] - noise))
    standings = standings_of(rng.random(matches) < 1 / (1 + np.exp(-truth)), p)
    findings = Findings(standings, {name: name for name in standings.models}, is_over)
    for text in (findings.headline.text, *map(findings.of_model, standings.models)):
        assert all(word == word_for(shown) for word, shown in claims(text)), text
        if "proved" in text:
            assert re.search("very likely|almost certainly", text), text


def test_every_page_of_the_sample_keeps_to_the_scale(sample_site):
    seen = set()
    for path in sample_site.rglob("*.html"):
        if path.parts[len(sample_site.parts)] in ("archive", "scoring.html"):
            continue
        html = path.read_text(encoding="utf-8")
        for kind in "headline", "finding", "detail", "reading":
            seen.update(claims(" ".join(sentences(html, kind))))
        for label, rows in Page(html).rows.items() if "Chance better" in html else ():
            for row in rows if label.startswith("Verdicts") else ():
                if re.match(WORDS, verdict := row["Verdict"].text.lower()):
                    seen.add((re.match(WORDS, verdict)[0], row["Chance better"].text))
    assert {word for word, _ in seen} == set(WORDS.split("|"))
    assert [(word, shown) for word, shown in seen if word != word_for(shown)] == []


def test_the_terminal_speaks_as_the_site_does(project):
    project.write("data/a.csv", simulated_league(rounds=20)).ok("build")
    (headline,) = sentences(project.page(), "headline")
    assert claims(headline) and f"Overall: {unescape(headline)}" in project.ok("score").out


def test_a_finished_season_names_its_winner_and_then_the_luck(project):
    log = simulated_league(noise={"sharp": 1, "near": 2}, rounds=8)
    project.write("data/a.csv", log).ok("build")
    over, running = (project.page(f"competitions/league/{y}/index.html") for y in (2023, 2024))
    board = Page(over).tables["Leaderboard: League 2023"]
    (first, chance), (second, other), _ = column(board, "Chance best").items()
    assert sentences(over, "finding") == [
        f"{first} won the season on probabilities, but that could be luck. The chance of being "
        f"the best is {chance} for {first} and {other} for {second}."
    ]
    assert "won the season" not in words(running)
    assert "won the season" not in project.ok("score", "--season", "2023", "--since", "2023-04").out


@pytest.mark.parametrize(("rounds", "is_over"), [(10, True), (9, False)])
def test_the_latest_season_is_over_once_it_is_as_long_as_those_before(project, rounds, is_over):
    log = simulated_league(seasons=(2022, 2023, 2024))
    project.write("data/a.csv", log[(log["season"] < 2024) | (log["round"] <= rounds)])
    assert ("won the season" in project.ok("score", "--season", "2024").out) == is_over


def test_equal_scores_on_the_same_matches_have_equal_ranks():
    """C forecasts only the half of the matches in which A does better than B."""
    good, poor, none = ([chance] * 30 for chance in (0.8, 0.6, np.nan))
    p = np.array([good + poor, poor + good, [0.5] * 30 + none]).T
    assert standings_of(np.ones(60), p).ranking.place == {"A": 1, "B": 1, "C": 3}
