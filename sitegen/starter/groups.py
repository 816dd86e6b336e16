"""Which of someone's own columns may be worth dividing the matches by."""

import re
from collections.abc import Iterable

from sitegen.basics.names import tidy
from sitegen.reading.formats.table import Table
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.settings.columns import header_key

_MOST_SUGGESTED = 6
_MOST_VALUES = 12
_ROWS_FOR_EACH_VALUE = 5
# Known before the match, and the same for both sides. These are suggested even with many values.
_CONDITIONS = re.compile(
    r"(?:^|_)(venue|stadium|ground|arena|surface|roof|weather|conditions?|temp|temperature|wind|"
    r"rain|rainfall|travel|distance|rest|referee|umpire|weekday|playoffs?|derby)(?:_|$)"
)


def likely_groups(tables: Iterable[Table], used: Iterable[str]) -> list[str]:
    """Conditions of play; then columns of a few words, whose header means nothing to sitegen."""
    found: dict[str, tuple[bool, str]] = {}
    taken = set(map(header_key, used))
    for table in tables:
        for header, cells in zip(table.header, table.columns, strict=True):
            if (key := header_key(header)) in found or key in taken or not key:
                continue
            values = {cell.strip() for cell in cells} - {""}
            is_condition = bool(_CONDITIONS.search(key))
            is_few_words = (
                len(values) <= min(_MOST_VALUES, table.size / _ROWS_FOR_EACH_VALUE)
                and all(value[0].isalpha() and len(value) < 30 for value in values)
                and not meanings_of(*header_words(header)) - {"filler"}
            )
            if len(values) > 1 and (is_condition or is_few_words):
                found[key] = not is_condition, tidy(header)
    return [header for _, header in sorted(found.values(), key=lambda one: one[0])][
        :_MOST_SUGGESTED
    ]
