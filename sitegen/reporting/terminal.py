"""What `check` and `score` print."""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from sitegen.columns import header_key
from sitegen.matching.status import Status, Tally
from sitegen.problems import counted, listed
from sitegen.reading.rows import FileReport
from sitegen.reporting.exports import metrics_table
from sitegen.reporting.findings import Findings
from sitegen.scoring.analysis import Analysis, Scope

_IN_TERMINAL = ("accuracy", "brier_skill", "log_loss", "rmse", "rmse_skill")


def totals(tally: Tally) -> str:
    parts = [
        f"{count:,} {status.label}"
        for status, count in tally.by_status.items()
        if count or status is Status.SCORED
    ]
    if tally.moved or tally.flipped:
        parts[0] += f" ({tally.moved:,} moved, {tally.flipped:,} flipped)"
    extra = [
        f" {text}."
        for count, text in (
            (tally.from_archives, f"{tally.from_archives:,} more came from archives"),
            (tally.replaced_predictions + tally.replaced_results, _replaced(tally)),
        )
        if count
    ]
    return f"{counted(tally.read, 'prediction')} read: {', '.join(parts)}.{''.join(extra)}"


def _replaced(tally: Tally) -> str:
    return (
        f"Later rows replaced {counted(tally.replaced_predictions, 'prediction')} and "
        f"{counted(tally.replaced_results, 'result')}"
    )


def check_report(files: Iterable[FileReport], tally: Tally, remarks: list[str]) -> Iterator[str]:
    """Files that were read alike are listed together, under their columns."""
    alike: dict[str, list[FileReport]] = defaultdict(list)
    for file in files:
        mapping = ", ".join(
            name if [*map(header_key, headers)] == [name] else f"{name} = {' / '.join(headers)}"
            for name, headers in file.headers.items()
        )
        ignored = f"\n  ignored: {listed(file.ignored, 12)}" if file.ignored else ""
        alike[mapping + ignored].append(file)
    for mapping, group in alike.items():
        for file in group:
            counts = (
                (file.results, "result"),
                (file.fixtures, "fixture"),
                (file.predictions, "prediction"),
            )
            held = [counted(count, noun) for count, noun in counts if count]
            held += [f"{counted(file.skipped, 'row')} skipped"] if file.skipped else []
            held += [f"{file.voided:,} marked as having no result"] if file.voided else []
            held += [f"{file.unpriced:,} with a price missing or 0"] if file.unpriced else []
            held += (
                [f"{file.other_bets:,} with a bet that picks no winner"] if file.other_bets else []
            )
            yield f"{file.label} ({file.format}): {', '.join(held) or 'no rows, skipped'}"
        if mapping:
            yield f"  columns: {mapping}"
    yield from ["", *remarks, ""] if remarks else [""]
    yield f"{tally.read:>9,}  predictions read"
    for status, count in tally.by_status.items():
        if status is Status.SCORED:
            yield (
                f"{count:>9,}  scored, of which {tally.moved:,} moved and {tally.flipped:,} flipped"
            )
        elif count or status is not Status.OVERRULED:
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


def aligned(rows: list[list[str]], text_columns: int = 1) -> Iterator[str]:
    """Plain columns that are never cut short, whatever the terminal's width."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = (
            cell + pad if at < text_columns else pad + cell
            for at, (cell, pad) in enumerate(zip(row, pads, strict=True))
        )
        yield "  ".join(cells).rstrip()


def score_table(analysis: Analysis, scope: Scope) -> Iterator[str]:
    standings = analysis.standings(scope)
    summary, ranking, naive = standings.summary, standings.ranking, standings.naive_by_group()
    metrics = [metric for metric in standings.metrics if metric.key in _IN_TERMINAL]
    rows = [["#", "Model", "Matches", *(metric.label for metric in metrics)]]
    for model in standings.order:
        name = analysis.model_names[standings.models[model]]
        tag = f" ({ranking.apart[model].tag})" if model in ranking.apart else ""
        figures = [metric.show(summary[metric.key][model]) for metric in metrics]
        rows.append(
            [str(ranking.place.get(model, "")), name + tag, f"{summary['n'][model]:,}", *figures]
        )
    figures = [metric.show(naive[metric.naive][0] if metric.naive else 0) for metric in metrics]
    rows.append(["", "Naive model", f"{standings.matches:,}", *figures])
    yield f"{scope.title}: {Findings(standings, analysis.model_names).headline}"
    yield ""
    yield from aligned(rows, text_columns=2)


def score_json(analysis: Analysis, scopes: Iterable[Scope]) -> str:
    """The rows of metrics.csv. JSON has no NaN or infinity: they become null and "inf"."""
    keys, figures = metrics_table(analysis, scopes)

    def plain(name: str, value: float) -> float | str | None:
        if not math.isfinite(value):
            return None if math.isnan(value) else str(value)
        return int(value) if name.startswith("n_") else value

    columns = keys | {
        name: [plain(name, v) for v in values.tolist()] for name, values in figures.items()
    }
    records = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return "[" + ",\n ".join(map(json.dumps, records)) + "]"
