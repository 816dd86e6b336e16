"""The array type and the grouping helpers that every stage shares."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]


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
    return np.asarray(np.lexsort(keys[::-1]))


def where(condition: Any) -> list[int]:
    """The positions at which a condition holds."""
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
    """The values, with 0 in place of NaN. Unlike `np.nan_to_num`, it leaves infinities alone."""
    return np.where(np.isnan(values), 0, values)


def mean_by(group: Array, values: Array, weights: Array | float = 1) -> Array:
    """For each group number, the mean of its values, passing over NaN."""
    counts = ~np.isnan(values) * weights
    return ratio(np.bincount(group, or_zero(values) * weights), np.bincount(group, counts))


def run_numbers(*keys: Array) -> Array:
    """For each row, the number of its run of equal rows, from 0."""
    return np.asarray(run_starts(*keys).cumsum() - 1)


def named_rows[T: tuple[Any, ...]](kind: type[T], **columns: Iterable[Any]) -> list[T]:
    """A named tuple of this kind for each row, from a column for each of its fields."""
    in_order = (columns[field] for field in kind._fields)  # type: ignore[attr-defined]
    lists = (one.tolist() if isinstance(one, np.ndarray) else one for one in in_order)
    return [*map(partial(tuple.__new__, kind), zip(*lists, strict=True))]


def worded(words: Callable[[float], str], values: Array) -> Array:
    """An array of the words for each value, and of nothing for NaN."""
    which, distinct = pd.factorize(values)
    return np.array([*map(words, distinct.tolist()), ""], dtype=object)[which]
