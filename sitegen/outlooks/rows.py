"""Every row of every file of outlooks, typed and checked."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics import limits
from sitegen.basics.arrays import Array
from sitegen.basics.names import loose_key, name_key, natural_key, tidy
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.calendar import UNDATED
from sitegen.reading import cells
from sitegen.reading.market import DEFAULT_MODEL
from sitegen.reading.quantities import probability
from sitegen.reading.sheets import Sheet
from sitegen.reading.stack import StackedSheets
from sitegen.settings.columns import header_key
from sitegen.settings.config import ReadingSettings

CONTEST = ["question", "competition", "season"]
VOID = -1  # in place of what happened, for an entrant that was withdrawn
_LONGEST_UNNAMED_SEASON = 400  # days


def type_rows(
    sheets: Sequence[Sheet], settings: ReadingSettings, problems: Problems
) -> tuple[StackedSheets, pd.DataFrame]:
    """The rows that say anything, indexed by their place in the stack, which words messages."""
    stack = StackedSheets(sheets, problems)
    is_entrant = stack.satisfies("team", tidy)
    has_figure = np.any([stack.satisfies(n, cells.identifier) for n in ("chance", "happened")], 0)
    has_question = stack.satisfies("question", tidy)
    stack.report(
        "outlooks with no team", has_figure & has_question & ~is_entrant, lambda _: _NO_TEAM
    )
    stack.blank_out(~is_entrant, ["question", "chance", "happened", "predicted_at", "date"])
    stack.report(
        "outlooks with no question", has_figure & is_entrant & ~has_question, lambda _: _NO_QUESTION
    )
    columns = {
        "question": stack.names(["question"], key=header_key)[0],
        "competition": stack.names(
            ["competition"], key=loose_key, aliases=settings.competition_aliases
        )[0],
        "season": stack.names(["season"], cells.season_label, cells.season_key)[0],
        "team": stack.names(["team"], key=loose_key, aliases=settings.teams)[0],
        "model": stack.names(["model"], aliases=settings.model_aliases)[0],
        "chance": probability(stack, "chance"),
        "happened": stack.values("happened", _what_happened),
        "awaits_outcome": stack.of_sheet(lambda sheet: "happened" in sheet.cells),
        "frozen": stack.of_sheet(lambda sheet: sheet.frozen),
        "in_record": stack.of_sheet(lambda sheet: "recorded_at" in sheet.cells),
        "recorded": stack.flags("recorded", cells.truth),
        "last_wins": stack.of_sheet(lambda s: (s.source.conflicts or settings.conflicts) == "last"),
    }
    rows = pd.DataFrame(columns | _times(stack, settings), copy=False)[is_entrant & has_question]
    problems.stop_on_errors()
    rows = _with_defaults(rows, stack, settings)
    for name, limit in ("question", limits.QUESTIONS), ("model", limits.MODELS):
        if (count := rows[name].nunique()) > limit:
            problems.errors.add(
                "outlooks",
                f"The outlooks name {count:,} {name}s, over the limit of {limit}. Check that the "
                f"{name} column holds names.",
            )
    problems.stop_on_errors()
    return stack, rows


_NO_TEAM = "it has no team. Name the entrant, or remove the row."
_NO_QUESTION = "it has no question. Name one, such as title, or remove the row."


def _what_happened(cell: str) -> float:
    return VOID if name_key(cell) in ("void", "withdrawn") else cells.verdict(cell)


def _times(stack: StackedSheets, settings: ReadingSettings) -> dict[str, Array]:
    """When each forecast was made. One on record that claimed no time has that of its record."""
    columns = "claimed_at", "predicted_at", "date"
    moments = [np.array(stack.moments(name, settings.timezone)) for name in columns]
    chosen = moments[-1]
    for moment in reversed(moments[:-1]):
        chosen = np.where(np.isnan(moment[0]), chosen, moment)
    day, time, offset = chosen
    is_timed_by_record = stack.flags("recorded", cells.truth) & np.isnan(moments[0][0])
    return {"day": day, "time": time, "offset": offset, "claims_no_time": is_timed_by_record}


def _with_defaults(
    rows: pd.DataFrame, stack: StackedSheets, settings: ReadingSettings
) -> pd.DataFrame:
    """Names the model, competition and season wherever a row does not."""
    aliases = settings.model_aliases.items()
    shown = {name_key(name): name for name in rows["model"].cat.categories}
    shown |= {name_key(other): name for name, others in aliases for other in others}
    default = shown.get(name_key(DEFAULT_MODEL), DEFAULT_MODEL)
    model = _filled(rows["model"], default).where(rows["chance"].notna())
    rows = rows.assign(model=model.cat.remove_unused_categories())
    # A file that names no competition or season means the only one that the others name.
    only = _only_value(rows, "competition", ["question"])
    rows["competition"] = _filled(_filled(rows["competition"], only), "")
    names_no_season = rows["season"].isna()
    rows["season"] = _filled(rows["season"], _only_value(rows, "season", CONTEST[:2]))
    first_day = rows["day"].where(rows["chance"].notna() & ~rows["frozen"])
    first_day = first_day.groupby([rows[name] for name in CONTEST[:2]]).transform("min")
    years = {day: str(date.fromordinal(int(day)).year) for day in first_day.dropna().unique()}
    rows["season"] = _filled(_filled(rows["season"], first_day.map(years)), UNDATED)
    is_too_late = rows["day"] - first_day > _LONGEST_UNNAMED_SEASON
    stack.report(
        "outlooks with no season",
        np.isin(np.arange(len(stack)), rows.index[names_no_season & is_too_late & model.notna()]),
        lambda at: (
            f"it is over a year after the first forecast of {quoted(stack.cell('question', at))}, "
            "and names no season. Add a season column."
        ),
    )
    return rows


def _only_value(rows: pd.DataFrame, name: str, by: list[str]) -> pd.Series[str]:
    """On each row, the one value that its group's live rows state, if there is just one."""
    groups = rows[name].where(~rows["frozen"]).groupby([rows[one] for one in by])
    return groups.transform("first").where(groups.transform("nunique") == 1)


def _filled(column: pd.Series[Any], values: pd.Series[Any] | str) -> pd.Series[Any]:
    """A categorical column with those values in its gaps."""
    if not column.hasnans:
        return column
    more = [values] if isinstance(values, str) else values.dropna().unique()
    names = sorted({*column.cat.categories, *more}, key=natural_key)
    kind = pd.CategoricalDtype(pd.Index(names, dtype=object))
    return column.astype(kind).fillna(values if isinstance(values, str) else values.astype(kind))
