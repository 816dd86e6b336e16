"""Write the sample project's data: a simulated rugby world with invented teams.

Usage: python scripts/simulate_sample.py [FOLDER]   (default: data/ in this repository)

A match's expected margin has five parts: the clubs' strength, home advantage, the visitors'
journey, the line-ups, and what happens off the bench. Each model sees some of them, through noise.
Only the club rating knows that a long journey is tiring. The weather changes nothing.
Each model also has a dim view of the loser's score, and so of the total.
"""

import csv
import math
import random
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import NormalDist, mean

SEED = 7
SEASONS = (2024, 2025, 2026)
TODAY = date(2026, 9, 22)
RETRAINED = date(2025, 7, 1)
HOME_ADVANTAGE = 4.5
MATCH_SD = 11.0
LONG_HAUL = 13.0  # points
JOURNEYS = {"local": 0.45, "regional": 0.41, "long-haul": 0.14}
WEATHER = {"dry": 0.6, "wet": 0.28, "windy": 0.12}
LOSERS_SCORES = (3, 7, 10, 12, 13, 15, 17, 19, 20, 22, 24, 27)
COMPETITIONS = {
    # level, first month, legs, spread of strength, teams
    "Meridian Cup": ("International", 2, 1, 9, "Aldoria, Brevance, Corvane, Dunmarra"),
    "Southern Shield": ("International", 7, 2, 9, "Estovia, Farrowland, Galdova, Hesperine"),
    "Coast League": (
        "Pro", 6, 2, 7,
        "Saltmere, Port Avel, Gullhaven, Tidewell, Marlin Bay, Capstan, Wrackham, Seacombe Vale, "
        "Lantern Point, Osprey Sound",
    ),
    "Highland Premiership": (
        "Pro", 6, 2, 6,
        "Cairnbrook, Glen Orra, Tarnside, Ben Carrow, Heathmoor, Stagfell, Corrie Park, Rowanlea, "
        "Drumvale, High Larrick",
    ),
    "Valleys Championship": (
        "Domestic", 3, 2, 8,
        "Millrace, Foundry Row, Aberlinn, Slatebridge, Cwm Derrin, Old Weavers, Kilnworth, "
        "Pennard Ford",
    ),
    "Islands Cup": (
        "Domestic", 4, 1, 10,
        "North Skerry, Puffin Holm, Great Ayle, Little Ayle, Selkie Rock, Farhaven, Kelp End, "
        "Inchmory",
    ),
}  # fmt: skip


def round_robin(teams: list[str], legs: int) -> Iterator[list[tuple[str, str]]]:
    for number in range((len(teams) - 1) * legs):
        turn = number % (len(teams) - 1)
        circle = [teams[0], *teams[1:][turn:], *teams[1:][:turn]]
        pairs = [(circle[at], circle[-1 - at]) for at in range(len(teams) // 2)]
        yield [pair[::-1] if number % 2 else pair for pair in pairs]


def forecast(margin: float, sd: float, losers_score: float) -> dict[str, str]:
    chance = min(max(NormalDist(0, sd).cdf(margin), 0.005), 0.995)
    total = 2 * losers_score + math.hypot(margin, 0.8 * MATCH_SD)  # about the winner's lead
    away = round((total - margin) / 2, 1)
    return {
        "home_prob": f"{chance:.3f}",
        "predicted_home_score": f"{away + round(margin, 1):.1f}",
        "predicted_away_score": f"{away:.1f}",
    }


def simulate() -> dict[str, list[dict[str, object]]]:
    chance, of_totals = random.Random(SEED), random.Random(SEED + 1)
    files: dict[str, list[dict[str, object]]] = defaultdict(list)
    for name, (level, month, legs, spread, listed) in COMPETITIONS.items():
        teams = listed.split(", ")
        strength = {team: chance.gauss(0, spread) for team in teams}
        for season in SEASONS:
            strength = {
                team: 0.8 * old + chance.gauss(0, 0.6 * spread) for team, old in strength.items()
            }
            misjudged = {team: chance.gauss(0, 1.8) for team in teams}
            first = date(season, month, 1)
            first += timedelta((5 - first.weekday()) % 7)
            for number, pairs in enumerate(round_robin(chance.sample(teams, len(teams)), legs)):
                for slot, (home, away) in enumerate(pairs):
                    day = first + timedelta(7 * number + slot % 2)
                    match = {"date": day, "competition": name, "home": home, "away": away}
                    clubs = strength[home] - strength[away] + HOME_ADVANTAGE
                    travel, weather = (
                        chance.choices([*kinds], [*kinds.values()])[0]
                        for kinds in (JOURNEYS, WEATHER)
                    )
                    journey = LONG_HAUL * (travel == "long-haul")
                    lineups, bench = chance.gauss(0, 8), chance.gauss(0, 3.5)
                    margin = round(clubs + journey + lineups + bench + chance.gauss(0, MATCH_SD))
                    loser = chance.choice(LOSERS_SCORES)
                    by_club, by_lineup = (
                        mean(LOSERS_SCORES) * (1 - trust) + trust * of_totals.gauss(loser, noise)
                        for trust, noise in ((0.15, 16), (0.3, 10))
                    )
                    scores = (
                        (loser + max(margin, 0), loser - min(margin, 0))
                        if day < TODAY
                        else ("", "")
                    )
                    files[f"results/{season}.csv"].append(
                        match
                        | {"level": level, "season": season, "round": number + 1}
                        | dict(zip(("home_score", "away_score"), scores, strict=True))
                        | {"travel": travel, "weather": weather if day < TODAY else ""}
                    )

                    seen = (
                        clubs + journey + misjudged[home] - misjudged[away] + chance.gauss(0, 1.5)
                    )
                    if day < RETRAINED:
                        files["predictions/club-v2-backtest.csv"].append(
                            match
                            | {"model": "club", "version": "v2", "backtest": "true"}
                            | forecast(seen, 14.5, by_club)
                        )
                    slow = chance.gauss(0, 4)
                    for weeks in range(4):
                        made = day - timedelta((day.weekday() - 1) % 7 + 7 * weeks)
                        # The first version was too sure of itself, and slow to follow form.
                        version, sd, lag = (
                            ("v1", 9.0, slow) if made < RETRAINED else ("v2", 14.5, 0)
                        )
                        if made <= TODAY:
                            files[f"predictions/{season}/club.csv"].append(
                                match
                                | {"model": "club", "version": version, "predicted_at": made}
                                | forecast(seen + lag, sd, by_club)
                            )
                        seen += chance.gauss(0, 2.4)

                    named = chance.random() < (0.55 if level == "Domestic" else 0.92)
                    seen = (
                        clubs
                        + lineups
                        + (misjudged[home] - misjudged[away]) / 2
                        + chance.gauss(0, 2)
                    )
                    if named and day < TODAY + timedelta(7):
                        made = min(day - timedelta(2), TODAY)
                        files[f"predictions/{season}/lineup.csv"].append(
                            match
                            | {"model": "lineup", "predicted_at": made}
                            | forecast(seen, 12.8, by_lineup)
                        )
                    if named and day < TODAY:
                        files[f"predictions/{season}/minutes.csv"].append(
                            match | {"model": "minutes"} | forecast(seen + bench, 12.3, by_lineup)
                        )
    return files


def main(folder: Path) -> None:
    for name, rows in simulate().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(sorted(rows, key=lambda row: str(row["date"])))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "data")
