"""Signs that a file does not mean what its headers, or its settings, would make of it."""

import re
from collections.abc import Sequence
from itertools import count

from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import listed, quoted
from sitegen.reading.formats.table import Table
from sitegen.reading.formats.workbook import NEVER_CALCULATED
from sitegen.reading.headers import Headers
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.settings import columns
from sitegen.settings.columns import header_key

_NEVER_EMPTY = ("date", "home", "away", "model", "home_score", "away_score")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_POINTS_THAT_SETTLE_IT = 3
_OF_A_RESULT = {"actual", "result", "score", "winner", "correct"}
_OF_SOMETHING_ELSE = {"predicted", "probability", "confidence", "odds", "spread", "id"}
_OF_SOMETHING_ELSE |= {"other", "statistic", "underdog"}
_LIKE_A_FORECAST = re.compile(r"prob|predict|forecast|odds")
_LIKE_A_RESULT = re.compile(r"score|goals|points|pts")


def refuse_bare_margin(ignored: Sequence[str]) -> None:
    for header in ignored:
        if header_key(header) in columns.NEVER_GUESSED:
            raise UserError(
                f"the column {quoted(header)} means opposite things in different files. Rename or "
                "map it to predicted_margin (a forecast of home minus away), home_spread (a "
                "handicap: -3.5 means home by 3.5) or actual_margin (the result, home minus "
                "away)."
            )


def refuse_split_decimals(table: Table, found: dict[str, int]) -> None:
    """Refuses `0,64` with no quotes in a comma-separated file, which would read as 0, then 64."""
    if not table.format.endswith("commas"):
        return
    # Where the last column is never empty, a spare empty cell is only a trailing comma.
    ends_filled = any(found.get(name) == len(table.header) - 1 for name in _NEVER_EMPTY)
    for name, at in found.items():
        if name not in columns.FORECAST or name in ("pick", "predicted_score"):
            continue
        for index, whole, fraction in _cut_cells(table, name, at, ends_filled):
            if whole.lstrip("+-−").isdigit() and fraction.rstrip(" %").isdigit():
                raise UserError(
                    f"in row {table.first_row + index}, {table.header[at]} looks like "
                    f"{whole},{fraction} cut in two at a decimal comma. Put such numbers in "
                    "quotes, or separate columns with semicolons. If it is a whole number, remove "
                    "the row's spare comma."
                )


def _cut_cells(table: Table, name: str, at: int, ends_filled: bool) -> list[tuple[int, str, str]]:
    """Where a column's cell and the next may be one number: the row, and the two cells."""
    has_points = any("." in cell for cell in table.columns[at])
    suspects = [
        (index, row[at], row[at + 1])
        for index, row in table.overlong
        if any(row[len(table.header) :]) or not (ends_filled or has_points)
        if sum(bool(_DECIMAL.fullmatch(cell)) for cell in row) < _POINTS_THAT_SETTLE_IT
    ]
    if name.endswith("_prob") and all(cell in ("0", "") for cell in table.columns[at]):
        for next_column in table.columns[at + 1 : at + 2]:
            suspects += zip(count(), table.columns[at], next_column)
    return suspects


def refuse_uncalculated_formulas(table: Table, found: dict[str, int]) -> None:
    for at in found.values() if table.name else ():
        if NEVER_CALCULATED in table.columns[at]:
            raise UserError(
                f"in row {table.first_row + table.columns[at].index(NEVER_CALCULATED)}, "
                f"{table.header[at]} is a formula with no saved value: it was never calculated. "
                "Open the workbook in a spreadsheet, recalculate it and save it, or have your "
                "script write values."
            )


def warn_of_unread_columns(
    label: str, ignored: Sequence[str], no_results: bool, described: bool, problems: Problems
) -> None:
    """Warns of columns that look like forecasts or results, in a file that gave no forecast."""
    patterns = [_LIKE_A_FORECAST] * (no_results or not described) + [_LIKE_A_RESULT] * no_results
    if odd := [quoted(h) for h in ignored if any(p.search(header_key(h)) for p in patterns)]:
        problems.warnings.add(
            "unread columns",
            f"{label} gives only {'fixtures' if no_results else 'results'}, and {listed(odd, 4)} "
            "went unread. If that is a mistake, rename or map the column; `sitegen init --from` "
            "proposes how. If not, "
            + (
                "list the file under `ignore`."
                if no_results
                else "give the file a [[sources]] table."
            ),
        )


def like_a_result(ignored: Sequence[str], headers: Headers) -> str:
    """The first ignored column whose header speaks of a result, and not of a forecast."""
    for header in ignored:
        meanings = meanings_of(*header_words(header))
        is_unused = header_key(header) in map(header_key, headers.source.unused)
        speaks_of_it = meanings & _OF_A_RESULT or {"win", "home"} <= meanings
        if speaks_of_it and not meanings & _OF_SOMETHING_ELSE and not is_unused:
            return header
    return ""
