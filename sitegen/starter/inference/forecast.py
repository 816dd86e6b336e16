"""A forecast found in a log, and the tests that every kind of forecast shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sitegen.basics.arrays import Array, first_known
from sitegen.reading.market import MARKET
from sitegen.reading.vocabulary import meanings_of
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.log import Log

CHANCE, MARGIN, PICK = "chance", "margin", "pick"
NEVER = ("other", "actual", "correct", "id", "date", "season", "round", "status", "afterwards")
OWN = ("predicted", "method", "pick")


@dataclass
class Forecast:
    kind: str
    lean: Array  # a home chance, a margin, or a pick as 1, 0.5 or 0
    columns: dict[str, Column]
    owner: str = ""
    draw: Array | None = None
    source: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    of_pick: Forecast | None = None

    @property
    def column(self) -> Column:
        return next(iter(self.columns.values()))

    @property
    def signed(self) -> Array:
        return self.lean if self.kind == MARGIN else self.lean - 0.5


def owner_of(log: Log, column: Column, is_price: bool = False) -> str:
    """The words of a header that say neither what it holds nor of which side."""
    stem = log.side_in_header(column)[1]
    says_odds = column.says("odds") and not (column.says("probability") and "ml" in stem)
    siblings = (
        other for other in log.columns if other.words and other.words[:-1] == column.words[:-1]
    )
    # In t1_win_elo, t1_win_player and so on, the last word is a name, whatever else it may mean.
    is_named_last = (
        sum(not meanings_of(*other.words[-1:]) and len(other.words[-1]) > 1 for other in siblings)
        > 1
    )
    is_market = (column.says("market") or says_odds or is_price) and not column.says(*OWN)
    generic = ("market", "mkt", "implied", "imp", "book", "books")
    own = [
        w
        for w in stem
        if (not meanings_of(w) and len(w) + w.isdigit() > 1)
        or (meanings_of(w) & {"method", "market"} and w not in generic)
    ]
    own = own or list(stem[-1:]) * (is_named_last and len(stem) > 1)
    return "-".join([MARKET] * is_market + own)


def is_new_and_about_the_winner(log: Log, new: Forecast, found: list[Forecast]) -> bool:
    """Whether a forecast moves with the others, repeats none, and is not the result again."""
    if _is_the_result(log, new) or any(_is_a_copy(new, old) for old in found):
        return False
    yardsticks = [
        old for old in found if old.kind != PICK and (~np.isnan(new.lean + old.lean)).sum() >= 20
    ]
    has_several_chances = len(new.columns) > 1 and new.kind == CHANCE
    is_plainly_named = new.kind == PICK or new.column.says("win", "winner") or has_several_chances
    return not yardsticks or max(correlation(new.signed, old.signed)[0] for old in yardsticks) > (
        -0.1 if is_plainly_named else 0.3
    )


def _is_the_result(log: Log, new: Forecast) -> bool:
    both = ~np.isnan(new.signed + log.outcome) & (log.outcome != 0.5) & (new.signed != 0)
    if both.sum() >= 25 and share((new.signed > 0) == (log.outcome > 0.5), both) > 0.98:
        return True
    known = ~np.isnan(new.lean + log.margin)
    return bool(
        new.kind == MARGIN and known.sum() >= 5 and share(new.lean == log.margin, known) > 0.9
    )


def _is_a_copy(new: Forecast, old: Forecast) -> bool:
    rows = ~np.isnan(new.lean + old.lean)
    if old.kind != new.kind or rows.sum() < 0.9 * (~np.isnan(new.lean)).sum():
        return False
    if new.kind == MARGIN:  # whose copy may change its sign from one row to another
        return share(np.abs(np.abs(new.lean) - np.abs(old.lean)) <= 0.11, rows) > 0.98
    may_be_chance = new.kind == PICK and (rows.sum() <= 20 or new.owner != old.owner)
    return share(np.abs(new.lean - old.lean) <= 0.006, rows) > 0.98 and not may_be_chance


def direction_of(log: Log, values: Array, found: list[Forecast], expected: int = 0) -> int:
    """1 if the values rise with the home side's prospects, -1 if they fall, and 0 if unsure.

    Results alone must be overwhelming, or a bad model would be turned into a good one.
    """
    tests = [correlation(values, other.signed) for other in found]
    r, z = max(tests, key=lambda test: abs(test[1]), default=(0.0, 0.0))
    if abs(r) > 0.4 and abs(z) > 3:
        return int(np.sign(r))
    z = correlation(
        values,
        first_known(log.margin, log.outcome) if not np.isnan(log.margin).all() else log.outcome,
    )[1]
    if abs(z) > (4 if expected and expected * z < 0 else 3):
        return int(np.sign(z))
    return expected if expected * z > -1 and not expected * r < -0.2 else 0


def pick_for(column: Column, owner: str, found: list[Forecast]) -> Forecast | None:
    picks = [f for f in found if f.kind == PICK]
    own = [f for f in picks if f.owner == owner] or [
        f for f in picks if f.column.says("favourite") == column.says("favourite", "spread")
    ]
    return own[0] if own and (len(own) == 1 or own[0].owner == owner) else None
