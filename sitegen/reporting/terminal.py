"""What `check` and `score` print."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd
lazy from rich.console import Console
lazy from rich.table import Table as Grid
lazy from rich.text import Text

from sitegen.basics.wording import counted, listed
from sitegen.figures.data import Table
from sitegen.matching.status import OVERRULINGS, Status, Tally
from sitegen.reading.rows import FileReport
from sitegen.settings.columns import header_key
from sitegen.system.spreadsheets import guarded, to_csv

_WIDER_THAN_ANY_TABLE = 100_000


def totals(tally: Tally) -> str:
    parts = [
        f"{count:,} {status.label}"
        for status, count in tally.by_status.items()
        if count or status is Status.SCORED
    ]
    if tally.moved or tally.flipped:
        parts[0] += f" ({tally.moved:,} moved, {tally.flipped:,} flipped)"
    extra = [f" {tally.from_archives:,} more came from archives."] if tally.from_archives else []
    if tally.replaced_predictions or tally.replaced_results:
        extra.append(f" {_replaced(tally)}.")
    return f"{counted(tally.read, 'prediction')} read: {', '.join(parts)}.{''.join(extra)}"


def _replaced(tally: Tally) -> str:
    return (
        f"Later rows replaced {counted(tally.replaced_predictions, 'prediction')} and "
        f"{counted(tally.replaced_results, 'result')}"
    )


def check_report(files: Iterable[FileReport], tally: Tally, remarks: list[str]) -> Iterator[str]:
    """The lines that `check` prints. Files that were read alike are listed together."""
    alike: dict[str, list[FileReport]] = defaultdict(list)
    for file in files:
        mapping = ", ".join(
            name if [*map(header_key, headers)] == [name] else f"{name} = {' / '.join(headers)}"
            for name, headers in file.headers.items()
        )
        ignored = f"\n  ignored: {listed(file.ignored, 12)}" if file.ignored else ""
        alike[mapping + ignored].append(file)
    for mapping, group in alike.items():
        yield from (f"{file.label} ({file.format}): {_contents(file)}" for file in group)
        if mapping:
            yield f"  columns: {mapping}"
    yield from ["", *remarks, ""] if remarks else [""]
    yield from _tally_lines(tally)


def _contents(file: FileReport) -> str:
    counts = {
        counted(file.results, "result"): file.results,
        counted(file.fixtures, "fixture"): file.fixtures,
        counted(file.predictions, "prediction"): file.predictions,
        f"{counted(file.skipped, 'row')} skipped": file.skipped,
        f"{file.voided:,} marked as having no result": file.voided,
        f"{file.unpriced:,} with a price missing or 0": file.unpriced,
        f"{file.other_bets:,} with a bet that picks no winner": file.other_bets,
    }
    return ", ".join(words for words, count in counts.items() if count) or "no rows, skipped"


def _tally_lines(tally: Tally) -> Iterator[str]:
    yield f"{tally.read:>9,}  predictions read"
    for status, count in tally.by_status.items():
        if status is Status.SCORED:
            yield (
                f"{count:>9,}  scored, of which {tally.moved:,} moved and {tally.flipped:,} flipped"
            )
        elif count or status not in OVERRULINGS:
            yield f"{count:>9,}  {status.label}"
    if tally.from_archives:
        yield f"Also scored: {tally.from_archives:,} from archives."
    if tally.replaced_predictions or tally.replaced_results:
        yield _replaced(tally) + "."
    if tally.mixed_signals:
        yield (
            f"In {counted(tally.mixed_signals, 'row')}, probability and margin favour different "
            "teams."
        )


def aligned(rows: list[list[str]], text_columns: int = 1) -> list[str]:
    """Plain columns that are never cut short, whatever the terminal's width."""
    table = Grid(box=None, show_header=False, pad_edge=False)
    for at in range(len(rows[0])):
        table.add_column(justify="left" if at < text_columns else "right")
    for row in rows:
        table.add_row(*map(Text, row))
    lines = Console(width=_WIDER_THAN_ANY_TABLE).render_lines(table, pad=False)
    return ["".join(part.text for part in line).rstrip() for line in lines]


def titled(title: str, table: Table) -> str:
    """A table of the site, with each cell's small print under it."""
    has_places = table.look == "ranked"
    rows = [["#", *(cell.text for cell in table.head.cells)]]
    for cells, _ in (*table.rows, *table.foot):
        rows.append([str(cells[0].place or ""), *("\n".join([c.text, *c.notes]) for c in cells)])
    words = sum(cell.look == "words" for cell in table.head.cells) + has_places
    return "\n".join([title, "", *aligned([row[not has_places :] for row in rows], words), ""])


def exported(frame: pd.DataFrame, format: str) -> str:
    """The rows of an export, as CSV or JSON."""
    return to_csv(guarded(frame)).decode() if format == "csv" else score_json(frame) + "\n"


def score_json(metrics: pd.DataFrame) -> str:
    """The rows of metrics.csv. JSON has no NaN or infinity: they become null and "inf"."""

    def plain(name: str, value: float | str) -> float | str | None:
        if isinstance(value, float) and not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        return (
            int(value)
            if name.startswith("n_") and isinstance(value, float) and value.is_integer()
            else value
        )

    records = (
        {name: plain(str(name), v) for name, v in row.items()} for row in metrics.to_dict("records")
    )
    return "[" + ",\n ".join(json.dumps(record, default=str) for record in records) + "]"
