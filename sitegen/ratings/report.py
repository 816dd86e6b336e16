"""What `sitegen predict` prints."""

from collections.abc import Iterator

import numpy as np

from sitegen.basics.wording import counted, shown
from sitegen.ratings.models import CLUB
from sitegen.ratings.predict import Predicted
from sitegen.reading.dates import iso
from sitegen.reporting.terminal import aligned

TOP_TEAMS = 10


def report(predicted: Predicted) -> Iterator[str]:
    teams = predicted.rated.teams.head(TOP_TEAMS)
    if len(teams):
        yield f"Top teams by {CLUB}: expected margin over an average team, on neutral ground"
        rows = [
            [str(place), str(name), shown(rating, "+.2f"), f"±{uncertainty:.2f}"]
            for place, (name, rating, uncertainty) in enumerate(teams.itertuples(name=None), 1)
        ]
        yield from aligned([["#", "Team", "Rating", "Uncertainty"], *rows], text_columns=2)
        yield ""
    yield from _next_round(predicted)


def _next_round(predicted: Predicted) -> Iterator[str]:
    matches = predicted.matches
    waiting = matches["outcome"].isna().to_numpy()
    if not waiting.any():
        yield "No fixtures are listed. Add rows with empty scores to forecast the next round."
        return
    day = matches["day"].to_numpy()
    ahead = waiting & (day >= day[~waiting].max(initial=0))
    waiting = ahead if ahead.any() else waiting
    coming = np.flatnonzero(waiting & (day < day[waiting].min() + 7))
    rated = predicted.rated.forecasts
    models = {name: f for name, f in rated.items() if np.isfinite(f.probability[coming]).any()}
    rows = []
    for at in coming.tolist():
        when = iso(matches["date"].iat[at]) or str(matches["round"].iat[at])
        said = (f"{shown(p[at], '.0%')} {shown(by[at], '+.1f'):>6}" for by, p in models.values())
        rows.append([when, f"{matches['home'].iat[at]} v {matches['away'].iat[at]}", *said])
    yield "Next round: the home side's chance and margin"
    yield from aligned([["When", "Match", *models], *rows], text_columns=2)


def summary(predicted: Predicted) -> str:
    if predicted.label is None:
        return "Nothing new to forecast, so no file was written."
    new = predicted.new
    fixtures = new[~new["played"]]
    begun = int(fixtures["backtest"].sum())
    note = f" Marked as backtests, since their kick-off has passed: {begun:,} of those forecasts."
    note = note if begun else ""
    return (
        f"Wrote {predicted.label}: {counted(len(new) - len(fixtures), 'backtest')} of played "
        f"matches and {counted(len(fixtures), 'forecast')} of fixtures.{note}"
    )
