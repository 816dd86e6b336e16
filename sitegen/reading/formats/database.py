"""A SQLite file's tables, read without changing it or anything beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from sitegen.basics import limits
from sitegen.basics.names import name_key
from sitegen.basics.problems import UserError
from sitegen.basics.wording import listed, quoted
from sitegen.reading.formats.table import EVERY_TABLE, Table, as_text, check_size
from sitegen.system.files import read_bytes


def read_database(path: Path, wanted: str | None) -> list[Table]:
    """Views are not read, since one can compute without end."""
    # SQLite writes as it opens a file: to add the committed rows that are still in the -wal log,
    # or to undo, from the -journal, a change that was never committed.
    with TemporaryDirectory(prefix="sitegen-") as scratch:
        copy = path.copy(Path(scratch, "copy"))
        for ending in "-wal", "-journal":
            if (log := Path(f"{path.resolve()}{ending}")).is_file(follow_symlinks=False):
                Path(f"{copy}{ending}").write_bytes(read_bytes(log, limits.FILE_BYTES))
        try:
            with closing(sqlite3.connect(copy)) as database:
                return _tables(database, wanted)
        except sqlite3.Error as error:
            raise UserError(f"it cannot be read as SQLite ({error}).") from None


def _tables(database: sqlite3.Connection, wanted: str | None) -> list[Table]:
    listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    names = [name for (name,) in database.execute(listing)]
    chosen = [name for name in names if name_key(wanted or "") in (EVERY_TABLE, name_key(name))]
    if not chosen:
        raise UserError(
            "name one of its tables with `table` in [[sources]]. It has "
            f"{listed(map(quoted, names)) or 'none'}."
        )
    return [_table(database, name) for name in chosen]


def _table(database: sqlite3.Connection, name: str) -> Table:
    source = '"{}"'.format(name.replace('"', '""'))
    (size,) = database.execute(f"SELECT count(*) FROM {source}").fetchone()
    rows = database.execute(f"SELECT * FROM {source}")
    header = [about[0] for about in rows.description]
    check_size(size, len(header))
    columns = [[*map(as_text, column)] for column in zip(*rows, strict=True)]
    return Table(
        f"SQLite, table {quoted(name)}", header, columns or [[] for _ in header], name=name
    )
