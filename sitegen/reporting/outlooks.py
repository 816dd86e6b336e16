"""What `score` says of outlooks, and their rows as archives and the record keep them."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from sitegen.basics.wording import counted
from sitegen.figures.view import Labels
from sitegen.outlooks.catalogue import narrowed
from sitegen.outlooks.figures import Questions
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.sheets import Sheet
from sitegen.reporting import terminal
from sitegen.reporting.stored_rows import moments

_OF_AN_ENTRANT = ["competition", "season", "question", "team"]


def about_outlooks(sheets: Sequence[Sheet], outlooks: Outlooks | None) -> list[str]:
    """For `check`: the files of outlooks, and what became of their forecasts."""
    files = {
        f"{one.label} ({one.format}): {counted(one.size, 'row')} of outlooks" for one in sheets
    }
    return [*sorted(files), *([outlooks.in_words()] if outlooks else [])]


def printed_outlooks(outlooks: Outlooks | None, labels: Labels, format: str, **where: Any) -> str:
    """The outlooks that are asked for: as tables, or as the rows of outlooks.csv."""
    chosen = narrowed(outlooks, **where)
    if format != "table":
        return terminal.exported(chosen.export(), format)
    return "\n".join(
        terminal.titled(f"{one.finding} {one.detail}".strip(), table)
        if (table := one.board)
        else f"{one.finding}\n"
        for one in Questions(chosen, labels).each
    )


def stored_forecasts(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Forecasts in the columns of a data file."""
    made = moments(forecasts, ("day", "time", "offset"))
    return forecasts[[*_OF_AN_ENTRANT, "model"]].assign(
        predicted_at=made, chance=forecasts["chance"]
    )


def stored_season(outlooks: Outlooks) -> pd.DataFrame:
    """Every forecast with its outcome, and then the entrants that nobody forecast."""
    forecasts, entrants = outlooks.forecasts, outlooks.entrants
    stored = stored_forecasts(forecasts).join(forecasts[["happened", "recorded"]])
    others = entrants.loc[~entrants.index.isin(forecasts["entrant"]), [*_OF_AN_ENTRANT, "happened"]]
    return pd.concat([stored, others.assign(recorded=False)], ignore_index=True)


def unrecorded(outlooks: Outlooks) -> pd.DataFrame:
    """Each model's latest forecasts in the open contests, if they are not on record yet."""
    forecasts = outlooks.forecasts[outlooks.forecasts["is_open"]]
    latest = forecasts.drop_duplicates(["entrant", "model"], keep="last")
    return stored_forecasts(latest[~latest["recorded"]])
