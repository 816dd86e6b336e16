"""A forecast found in a log, and the tests that every kind of forecast shares."""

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
    source: dict[str, dict[str, object]] = field(default_factory=dict)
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
    """A real forecast moves with the others, repeats none of them, and is not the result again."""
    both = ~np.isnan(new.signed + log.outcome) & (log.outcome != 0.5) & (new.signed != 0)
    if both.sum() >= 25 and share((new.signed > 0) == (log.outcome > 0.5), both) > 0.98:
        return False
    is_known = ~np.isnan(new.lean + log.margin)
    if new.kind == MARGIN and is_known.sum() >= 5 and share(new.lean == log.margin, is_known) > 0.9:
        return False
    for old in found:
        rows = ~np.isnan(new.lean + old.lean)
        tolerance = 0.11 if new.kind == MARGIN else 0.006
        # A margin's copy may change its sign from one row to another.
        one, other = (np.abs(f.lean) if f.kind == MARGIN else f.lean for f in (new, old))
        is_copy = old.kind == new.kind and share(np.abs(one - other) <= tolerance, rows) > 0.98
        if (
            is_copy
            and rows.sum() >= 0.9 * (~np.isnan(new.lean)).sum()
            and (new.kind != PICK or (rows.sum() > 20 and new.owner == old.owner))
        ):
            return False
    yardsticks = [
        old for old in found if old.kind != PICK and (~np.isnan(new.lean + old.lean)).sum() >= 20
    ]
    has_several_chances = len(new.columns) > 1 and new.kind == CHANCE
    is_plainly_named = new.kind == PICK or new.column.says("win", "winner") or has_several_chances
    return not yardsticks or max(correlation(new.signed, old.signed)[0] for old in yardsticks) > (
        -0.1 if is_plainly_named else 0.3
    )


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
