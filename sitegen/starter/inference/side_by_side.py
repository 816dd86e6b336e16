"""Two tables that share a file, one beside the other."""

from collections.abc import Mapping

from sitegen.reading.formats.table import Table
from sitegen.starter.inference.column import Column
from sitegen.starter.inference.log import Log, Stem
from sitegen.starter.inference.teams import ranked_pairs


def side_by_side(tables: Mapping[str, Table]) -> list[Log]:
    """A log for each table: a run of headers that comes again, and has two sides of its own."""
    whole = Log(tables)
    for count in 2, 3, 4:
        width = -(-len(whole.columns) // count)  # an empty column may stand between them
        starts = range(0, len(whole.columns), max(width, 1))
        first, *others = (_stripped(whole.columns[at : at + width])[1] for at in starts)
        same = (sum(map(tuple.__eq__, first, other, strict=False)) for other in others)
        if width > 3 and all(number > 0.7 * width for number in same):
            logs = [_one_table(tables, start, width) for start in starts]
            if all(map(ranked_pairs, logs)):
                return logs
    return [whole]


def _one_table(tables: Mapping[str, Table], start: int, width: int) -> Log:
    log = Log(tables)
    own = log.columns[start : start + width]
    shared, headers = _stripped(own)
    log.name = "-".join(shared) or f"table {start // width + 1}"
    log.beside = [column for column in log.columns if column not in own]
    log.columns = [
        Column(words, column.name, column.cells.tolist())
        for words, column in zip(headers, own, strict=True)
    ]
    if start:
        log.proposal.source["again"] = True
    return log


def _stripped(columns: list[Column]) -> tuple[list[str], list[Stem]]:
    """The words that all the headers share, and each header without them."""
    named = [column.words for column in columns if column.words] or [()]
    shared = [word for word in named[0] if all(word in words for words in named)]
    return shared, [tuple(w for w in column.words if w not in shared) for column in columns]
