"""Signs that a file does not mean what its headers, or its settings, would make of it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sitegen import columns
from sitegen.columns import header_key
from sitegen.problems import Problems, UserError, listed, quoted
from sitegen.reading.formats.table import Table

_LIKE_A_FORECAST = re.compile(r"prob|predict|forecast|odds")
_LIKE_A_RESULT = re.compile(r"score|goals|points|pts")


def refuse_bare_margin(table: Table) -> None:
    for header in table.header:
        if header_key(header) in columns.NEVER_GUESSED:
            raise UserError(
                f"the column {quoted(header)} means opposite things in different files. Rename or "
                "map it to predicted_margin (a forecast of home minus away), home_spread (a "
                "handicap: -3.5 means home by 3.5) or actual_margin (the result, home minus "
                "away)."
            )


def refuse_split_decimals(table: Table, found: dict[str, int]) -> None:
    """`0,64` without quotes in a comma-separated file would read as 0, then 64."""
    numeric = [at for name, at in found.items() if name in (*columns.PROBABILITY, *columns.MARGIN)]
    for index, row in table.overlong if table.format.endswith("commas") else ():
        for at, (whole, fraction) in enumerate(pairwise(row)):
            split = whole.lstrip("+-−").isdigit() and fraction.rstrip(" %").isdigit()
            if at in numeric and split and any(row[len(table.header) :]):
                raise UserError(
                    f"row {table.first_row + index} has more cells than the header, and "
                    f"{table.header[at]} looks like {whole},{fraction} cut in two at a decimal "
                    "comma. Put such numbers in quotes, or separate columns with semicolons."
                )


def warn_of_unread_columns(
    label: str, ignored: Sequence[str], no_results: bool, described: bool, problems: Problems
) -> None:
    """For a file that gave no predictions. Beside real ones, other columns are no worry."""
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
