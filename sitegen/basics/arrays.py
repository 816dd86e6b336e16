"""The array type and the grouping helpers that every stage shares."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, repeat, starmap
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
_CELLS_AT_ONCE = 2**14
_FEW = 5000


def codes(column: pd.Series[Any]) -> Array:
    """A categorical column as integers, with -1 where it is missing."""
    return column.cat.codes.to_numpy(dtype=np.int64)


def group_numbers(*keys: Array) -> tuple[Array, Array]:
    """Number the distinct rows of `keys` in sorted order: (each row's group, each group's row)."""
    order = sort_order(*keys)
    starts = run_starts(*(key[order] for key in keys))
    group = np.empty(len(order), dtype=np.int64)
    group[order] = np.cumsum(starts) - 1
    return group, order[starts]


def sort_order(*keys: Any) -> Array:
    """The order that sorts by the first key, then the second, and so on. NaN goes last."""
    return np.lexsort((_merged(keys) if len(keys[0]) > _FEW else keys)[::-1])


def _merged(keys: Sequence[Any]) -> list[Array]:
    """With each run of whole-number keys as the digits of one, since each key costs a sort."""
    merged: list[Array] = []
    room = 0
    for key in map(np.asarray, keys):
        if key.dtype.kind not in "bi":
            merged, room = [*merged, key], 0
            continue
        digit = key.astype(np.int64) - int(key.min())
        base = int(digit.max()) + 1
        if room < base:
            merged, room = [*merged, np.zeros_like(digit)], 2**62
        merged[-1], room = merged[-1] * base + digit, room // base
    return merged


def where(condition: Any) -> list[int]:
    return list(np.flatnonzero(condition).tolist())


def run_starts(*keys: Array) -> Array:
    """True at each row that differs from the one before it."""
    starts = np.zeros(len(keys[0]), dtype=bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def run_leader(starts: Array) -> Array:
    """For each row, the position of the first row of its run."""
    return np.asarray(np.flatnonzero(starts)[np.cumsum(starts) - 1])


def split_by(group: Array, size: int) -> list[Array]:
    """The positions in each of `size` groups, in order. Negative groups are left out."""
    order = np.argsort(group, kind="stable")
    bounds = np.searchsorted(group[order], np.arange(size + 1))
    return [order[start:end] for start, end in pairwise(bounds.tolist())]


def first_known(*options: Array) -> Array:
    """For each row, the first value that is not NaN."""
    result = options[0]
    for option in options[1:]:
        result = np.where(np.isnan(result), option, result)
    return result


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, and NaN where bottom is 0."""
    return np.asarray(top / np.where(bottom, bottom, np.nan))


def or_zero(values: Array) -> Array:
    """0 in place of NaN. On short arrays, `np.nan_to_num` takes ten times as long."""
    return np.where(np.isnan(values), 0, values)


def sum_by_pair(
    products: Callable[..., Sequence[Array]], match: Array, model: Array, values: Array, size: int
) -> Array:
    """Square arrays, by model and rival, summed over all matches. A match's forecasts are adjacent.

    `values` has a column for each forecast. `products` is given tables with a row for each of some
    matches and a column for each model: 1 where it made a forecast, then each row of `values`.
    """
    match, step = run_starts(match).cumsum() - 1, max(_CELLS_AT_ONCE // size, 256)

    def summed(row: Array, column: Array, values: Array, width: int) -> Array:
        height, cell = row[-1] + 1 if len(row) else 0, row * width + column
        tables = np.zeros((len(values) + 1, height * width))
        for table, own in zip(tables, (1, *values), strict=True):
            table[cell] = own
        return np.array(products(*tables.reshape(len(tables), height, width)))

    if len(match) == 0 or match[-1] < step:
        return summed(match, model, values, size)
    # Many matches are taken in parts, each with only the models that it has.
    total = summed(match[:0], model[:0], values[:, :0], size)
    bounds = match.searchsorted(np.arange(0, match[-1] + step + 1, step)).tolist()
    for rows in starmap(slice, pairwise(bounds)):
        present = np.flatnonzero(np.bincount(model[rows]))
        part = match[rows] % step, present.searchsorted(model[rows]), values[:, rows], len(present)
        total[:, present[:, None], present] += summed(*part)
    return total


def records[T: tuple[Any, ...]](kind: type[T], *columns: Array | Iterable[Any]) -> list[T]:
    """A named tuple for each row of the columns, made in half the time of calling `kind`."""
    lists = (column.tolist() if isinstance(column, np.ndarray) else column for column in columns)
    return [*map(tuple.__new__, repeat(kind), zip(*lists, strict=False))]
