"""Results, from scores, a winner, flags or a judged pick."""

import numpy as np

from sitegen.arrays import Array, first_known
from sitegen.columns import ANY_RESULT, RESULT
from sitegen.reading import cells, voids
from sitegen.reading.sides import AWAY, DRAW, HOME, UNKNOWN
from sitegen.reading.stack import StackedSheets

_IN_FIGURES = tuple(name for name in ANY_RESULT if name not in ("winner", "loser"))


def results(stack: StackedSheets, winner: Array, judged: Array) -> dict[str, Array]:
    """`winner` and `judged` are sides. Also gives which rows say they have no result: `voided`."""
    said = [stack.satisfies(name, voids.stands_in_for_a_score) for name in _IN_FIGURES]
    voided = np.any([stack.satisfies("status", voids.means_no_result), *said], axis=0)
    called_off = [stack.satisfies(name, voids.is_called_off) for name in ("status", *_IN_FIGURES)]
    called_off.append(stack.satisfies("winner", voids.is_called_off) & np.isnan(winner))
    voided |= called_off[-1]
    stack.blank_out(voided, _IN_FIGURES)
    winner = np.where(voided, np.nan, winner)
    stack.report_cell("winner", winner == UNKNOWN, lambda _: NEITHER_SIDE)

    named = first_known(_as_outcome(winner), _flagged(stack), _judged(stack, judged))
    won, lost = stack.pair("winner_score", "loser_score")
    turned = np.where(named == 0, [lost, won], np.where(np.isnan(named), np.nan, [won, lost]))
    home, away = map(first_known, stack.pair("home_score", "away_score"), turned, strict=True)
    by = np.abs(stack.values("winner_margin", cells.number)) * np.sign(named - 0.5)
    margin = first_known(home - away, stack.values("actual_margin", cells.number), by)
    outcome = _settled(stack, margin, named, stack.values("outcome", cells.outcome))
    return {
        **dict(zip(RESULT, (home, away, margin, outcome), strict=True)),
        "voided": voided,
        "called_off": np.any(called_off, axis=0),
    }


NEITHER_SIDE = (
    "is neither team, nor H, D, A, 1, X or 2. Add the spelling under [teams], or say what it means "
    "with `codes` in the file's [[sources]] table."
)


def _as_outcome(side: Array) -> Array:
    return np.select([side == HOME, side == DRAW, side == AWAY], [1, 0.5, 0], np.nan)


def _flagged(stack: StackedSheets) -> Array:
    """One-hot columns. With none set it is the outcome that has no column, or else no result."""
    names = ("home_won", "drawn", "away_won")
    if not stack.has_any(names):
        return np.full(len(stack), np.nan)
    home, drawn, away = (stack.values(name, cells.outcome) for name in names)
    total = np.nansum([home, drawn, away], axis=0)
    for name in names:
        clashes = (total > 1) & stack.satisfies(name, str.strip)
        stack.report_cell(name, clashes, lambda _: "is not the only outcome that is set.")
    unsaid = [np.isnan(away) & (home == 0), np.isnan(home) & (away == 0)]
    by_default = np.select([*unsaid, np.isnan(drawn) & (home + away == 0)], [0, 1, 0.5], np.nan)
    stated = np.select([drawn > 0, home > 0, away > 0], [0.5, home, 1 - away], np.nan)
    return first_known(stated, by_default)


def _judged(stack: StackedSheets, pick: Array) -> Array:
    """Where there are no draws, a pick and whether it was right give the winner."""
    correct = stack.values("correct", cells.verdict)
    stack.report_cell(
        "correct",
        (pick == DRAW) & (correct == 0),
        lambda _: "does not say who won, since the pick was a draw. Map a column that does.",
    )
    return np.where(
        correct == 1, _as_outcome(pick), np.where(correct == 0, 1 - _as_outcome(pick), np.nan)
    )


def _settled(stack: StackedSheets, margin: Array, named: Array, stated: Array) -> Array:
    """The scores decide, unless they are level and the source says that the winner does."""
    by_score = (np.sign(margin) + 1) / 2
    rule = stack.of_sheet(
        lambda sheet: "winner" if sheet.frozen else sheet.source.level_scores or "", str
    )
    stack.report(
        "winners that lost",
        (margin != 0) & (np.abs(named - by_score) > 0),
        lambda at: (
            f"{stack.cell('home', at)} v {stack.cell('away', at)} has a winner that its score "
            "contradicts. Correct one or, if the score's cell has the away side first, set first "
            '= { score = "away" } in the file\'s [[sources]] table.'
        ),
    )
    stack.report(
        "winners of level matches",
        (margin == 0) & np.isin(named, (0, 1)) & (rule == ""),
        lambda at: (
            f"{stack.cell('home', at)} v {stack.cell('away', at)} has a winner beside a level "
            "score, as after a shoot-out. Say which counts in the file's [[sources]] table: "
            'level_scores = "winner" or "draw".'
        ),
    )
    tie_break = np.where((margin == 0) & (rule == "winner"), first_known(named, stated), np.nan)
    return first_known(tie_break, by_score, named, stated)
