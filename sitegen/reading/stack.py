"""Every sheet's rows end to end, so that each distinct cell is parsed only once."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from sitegen.basics import limits
from sitegen.basics.arrays import Array, group_numbers, split_by
from sitegen.basics.names import name_key, natural_key, tidy
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.reading import dates
from sitegen.reading.cells import MISSING, number
from sitegen.reading.clocks import zone_doubt
from sitegen.reading.packed import Packed, numbering
from sitegen.reading.sheets import Sheet

_FEWEST_UTC_MIDNIGHTS = 3


class StackedSheets:
    """All the sheets as one. Its methods give an array with an entry for each of their rows."""

    def __init__(self, sheets: Sequence[Sheet], problems: Problems) -> None:
        self.sheets = sheets
        self.problems = problems
        self.files = list(dict.fromkeys(sheet.label for sheet in sheets))
        file_number = {label: number for number, label in enumerate(self.files)}
        sizes = self._sizes = np.array([sheet.size for sheet in sheets], dtype=np.int64)
        self.sheet: Array = np.repeat(np.arange(len(sheets)), sizes)
        self.file = self.of_sheet(lambda sheet: file_number[sheet.label], np.int64)
        position = np.arange(len(self.sheet)) - (np.cumsum(sizes) - sizes)[self.sheet]
        self.row: Array = position + self.of_sheet(lambda sheet: sheet.first_row, np.int64)
        self._text: dict[str, tuple[Array, list[str]]] = {}

    def __len__(self) -> int:
        return len(self.sheet)

    def of_sheet(self, value: Callable[[Sheet], object], dtype: type = bool) -> Array:
        return np.array([value(sheet) for sheet in self.sheets], dtype=dtype).repeat(self._sizes)

    def has_any(self, columns: Sequence[str]) -> bool:
        return any(column in sheet.cells for sheet in self.sheets for column in columns)

    def text(self, column: str) -> tuple[Array, list[str]]:
        """Each row's position in a list of the column's distinct cells, of which 0 is empty."""
        if column not in self._text:
            numbers, code = numbering(), np.zeros(len(self), dtype=np.int32)
            for sheet, end in zip(self.sheets, self._sizes.cumsum().tolist(), strict=True):
                if cells := sheet.cells.get(column):
                    own = cells if isinstance(cells, Packed) else Packed(cells)
                    found = np.fromiter(map(numbers.__getitem__, own.texts), np.int32)
                    code[end - sheet.size : end] = found.take(own.codes)
            self._text[column] = code, [*numbers]
        return self._text[column]

    def satisfies(self, column: str, test: Callable[[str], object]) -> Array:
        code, distinct = self.text(column)
        if len(distinct) == 1:
            return np.full(len(self), bool(test("")))
        return np.array([bool(test(cell)) for cell in distinct])[code]

    def blank_out(self, rows: Array, columns: Sequence[str]) -> None:
        """Treats these rows' cells as empty, so that a totals row raises no errors."""
        for column in columns if rows.any() else ():
            if len(self.text(column)[1]) > 1:
                self.text(column)[0][rows] = 0

    def cell(self, column: str, index: int) -> str:
        code, distinct = self.text(column)
        return distinct[int(code[index])]

    def place(self, index: int) -> str:
        sheet = self.sheets[self.sheet[index]]
        return f"{sheet.label}, {sheet.unit} {self.row[index]}"

    def report(
        self, kind: str, faulty: Array, describe: Callable[[int], str], warn: bool = False
    ) -> None:
        """A message for each faulty row, though the row be in several sheets."""
        rows = np.flatnonzero(faulty)
        once = rows[group_numbers(self.file[rows], self.row[rows])[1]]
        messages = self.problems.warnings if warn else self.problems.errors
        messages.add_each(kind, once, lambda i: f"{self.place(i)}: {describe(i)}")

    def report_cell(self, column: str, faulty: Array, cause: Callable[[int], str]) -> None:
        def describe(index: int) -> str:
            header = self.sheets[self.sheet[index]].headers.get(column, column)
            name = column if name_key(header) == column else f"{header} ({column})"
            return f"{name} {quoted(self.cell(column, index).strip())} {cause(index)}"

        self.report(f"faults in {column}", faulty, describe)

    def values(self, column: str, parse: Callable[[str], float]) -> Array:
        """The column as floats, with NaN where it is empty or (with an error) unreadable."""
        code, distinct = self.text(column)
        if len(distinct) == 1:
            return np.full(len(self), parse(""), dtype=float)
        parsed, causes = np.full(len(distinct), np.nan), {}
        for position, cell in enumerate(distinct):
            try:
                parsed[position] = parse(cell)
            except ValueError as error:
                causes[position] = str(error)
        if causes:
            self.report_cell(column, np.isin(code, list(causes)), lambda i: causes[code[i]])
        return np.asarray(parsed[code])

    def is_filled(self, column: str, values: Array) -> Array:
        """Whether each cell is filled. An unreadable one is, having had its own message."""
        if not self.problems.errors:
            return ~np.isnan(values)
        return self.satisfies(column, lambda cell: cell.strip().casefold() not in MISSING)

    def needs(self, given: str, faulty: Array, absent: str) -> None:
        self.report_cell(
            given, faulty, lambda _: f"has no {absent} beside it. Give both or neither."
        )

    def pair(self, home: str, away: str) -> tuple[Array, Array]:
        """Two columns of numbers, of which a row must fill both or neither."""
        values = {column: self.values(column, number) for column in (home, away)}
        filled = {column: self.is_filled(column, values[column]) for column in values}
        for given, absent in (home, away), (away, home):
            self.needs(given, filled[given] & ~filled[absent], absent)
        return values[home], values[away]

    def flags(self, column: str, parse: Callable[[str], float]) -> Array:
        return np.asarray(self.values(column, parse) == 1)

    def names(
        self,
        columns: Sequence[str],
        clean: Callable[[str], str] = tidy,
        key: Callable[[str], str] = name_key,
        aliases: Mapping[str, Sequence[str]] | None = None,
    ) -> list[pd.Categorical]:
        """Columns that share one set of names, each under its alias or commonest spelling.

        Names that the `aliases` list apart stay apart, even if they have the same `key`.
        """
        listed = [
            (one, name) for name, others in (aliases or {}).items() for one in (name, *others)
        ]
        exact = {name_key(one): tidy(name) for one, name in listed}
        shown = {key(one): tidy(name) for one, name in listed}
        counted_once = ~self.of_sheet(lambda sheet: sheet.one_of_many_models)
        uses: Counter[str] = Counter()
        cleaned = []
        for column in columns:
            code, distinct = self.text(column)
            too_long = self.satisfies(column, lambda cell: len(cell.strip()) > limits.NAME_LENGTH)
            self.report_cell(
                column, too_long, lambda _: f"is over the limit of {limits.NAME_LENGTH} characters."
            )
            cleaned.append([clean(cell.strip()[: limits.NAME_LENGTH]) for cell in distinct])
            used = np.flatnonzero(np.bincount(code, minlength=len(distinct))).tolist()
            counts = np.bincount(code[counted_once], minlength=len(distinct)).tolist()
            for position in used:
                uses[cleaned[-1][position]] += counts[position]
        uses.pop("", 0)
        commonest_first = sorted(uses, key=lambda name: (-uses[name], name.isupper(), name))
        final = {
            name: exact.get(name_key(name)) or shown.setdefault(key(name), name)
            for name in commonest_first
        }
        categories = sorted(set(final.values()), key=natural_key)
        position_of = {name: position for position, name in enumerate(categories)}
        dtype = pd.CategoricalDtype(pd.Index(categories, dtype=object))
        found = []
        for column, spellings in zip(columns, cleaned, strict=True):
            positions = np.array([position_of[final[n]] if n in final else -1 for n in spellings])
            found.append(pd.Categorical.from_codes(positions[self.text(column)[0]], dtype=dtype))
        return found

    def moments(self, column: str, timezone: str | None) -> tuple[Array, Array, Array]:
        """Day, time and offset. Each file settles day-first or month-first for itself."""
        code, distinct = self.text(column)
        result = np.full((len(self), 3), np.nan)
        if len(distinct) == 1:
            return result[:, 0], result[:, 1], result[:, 2]
        read = cache(dates.readings)
        first_of_file: dict[object, int] = {}
        for at, sheet in enumerate(self.sheets):
            first_of_file.setdefault(_reads_dates_with(sheet, column), at)
        file = self.of_sheet(lambda sheet: first_of_file[_reads_dates_with(sheet, column)], int)
        for sheet, rows in zip(self.sheets, split_by(file, len(self.sheets)), strict=True):
            if column not in sheet.cells or not len(rows):
                continue
            cells, first, inverse = np.unique(code[rows], return_index=True, return_inverse=True)
            format = None if sheet.frozen else sheet.source.date_format
            zones = sheet.zones(timezone)
            both = [read(distinct[cell][:80], format, zones[0]) for cell in cells.tolist()]
            chosen = self._one_order(column, both, rows[first])
            self._refuse_doubtful_zones(column, chosen, rows[first])
            if not sheet.frozen and _are_plain_dates(chosen):
                chosen = [dates.NO_MOMENT._replace(day=moment.day) for moment in chosen]
            result[rows] = np.array([dates.in_zone(moment, *zones) for moment in chosen])[inverse]
        return result[:, 0], result[:, 1], result[:, 2]

    def _refuse_doubtful_zones(self, column: str, moments: list[dates.Moment], rows: Array) -> None:
        doubts = {
            row: doubt
            for row, moment in zip(rows.tolist(), moments, strict=True)
            if moment.time >= 0 and math.isnan(moment.offset)
            if (doubt := zone_doubt(self.cell(column, row)))
        }
        if doubts:
            self.report_cell(column, np.isin(np.arange(len(self)), [*doubts]), doubts.__getitem__)

    def _one_order(
        self,
        column: str,
        both: list[dates.Readings],
        rows: Array,
    ) -> list[dates.Moment]:
        def refuse(positions: list[int], cause: str) -> None:
            faulty = np.zeros(len(self), dtype=bool)
            faulty[rows[positions]] = True
            self.report_cell(column, faulty, lambda _: cause)

        setting = 'date_format = "%d/%m/%Y" (or "%m/%d/%Y") in the file\'s [[sources]] table'
        unreadable = [at for at, pair in enumerate(both) if pair == (None, None)]
        only_day_first = [at for at, (day, month) in enumerate(both) if day and not month]
        only_month_first = [at for at, (day, month) in enumerate(both) if month and not day]
        differing = [at for at, pair in enumerate(both) if _are_two_days(*pair)]
        if unreadable:
            refuse(
                unreadable,
                "is not a date that sitegen can read. Write it like 2024-03-17 or 2024-03-17 "
                "15:00+01:00, or describe it with date_format in [[sources]].",
            )
        if only_day_first and only_month_first:
            fewer, more = sorted((only_day_first, only_month_first), key=len)
            other = quoted(self.cell(column, rows[more[0]]))
            refuse(fewer, f"has day and month the other way round from {other}. Use one order.")
        elif differing and not (only_day_first or only_month_first):
            refuse(differing[:1], f"could be day-first or month-first. Set {setting}.")
        return [pair[bool(only_month_first)] or pair[0] or dates.NO_MOMENT for pair in both]


def _are_two_days(one: dates.Moment | None, other: dates.Moment | None) -> bool:
    return bool(one and other and one.day > 0 and one.day != other.day)


def _reads_dates_with(sheet: Sheet, column: str) -> object:
    """Equal for the sheets of one file whose dates are in a column of the same name."""
    file = sheet.path or sheet.label
    return file, id(sheet.source), column in sheet.cells, sheet.headers.get(column)


def _are_plain_dates(moments: Sequence[dates.Moment]) -> bool:
    """Whether the times are all midnights, which is how many programs write plain dates."""
    if any(moment.time > 0 for moment in moments):
        return False
    offsets = [moment.offset for moment in moments if not math.isnan(moment.offset)]
    return not offsets or (len(offsets) >= _FEWEST_UTC_MIDNIGHTS and not any(offsets))
