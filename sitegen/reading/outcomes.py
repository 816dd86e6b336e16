"""Results, from scores, a winner, flags or a judged pick."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, first_known
from sitegen.reading import cells, voids
from sitegen.reading.sides import UNKNOWN
from sitegen.reading.spoilt_scores import refuse_spoilt_scores
from sitegen.reading.stack import StackedSheets
from sitegen.settings.columns import ANY_RESULT, RESULT
from sitegen.targets.sides import AWAY, DRAW, HOME

_IN_FIGURES = tuple(name for name in ANY_RESULT if name not in ("winner", "loser"))
_REGULAR = tuple(name for name in _IN_FIGURES if name.startswith("regular_"))
_FINAL = tuple(name for name in _IN_FIGURES if name not in _REGULAR)


def results(stack: StackedSheets, winner: Array, judged: Array) -> pd.DataFrame:
    """Each row's result, and whether it says that it has none. `winner` and `judged` are sides."""

    def any_cell(test: Callable[[str], bool], names: Sequence[str]) -> Array:
        return np.asarray(np.any([stack.satisfies(name, test) for name in names], axis=0))

    def says(test: Callable[[str], bool]) -> Array:
        in_place_of_a_winner = stack.satisfies("winner", test) & np.isnan(winner)
        return np.asarray(any_cell(test, ("status", *_IN_FIGURES)) | in_place_of_a_winner)

    called_off, cancelled = says(voids.is_called_off), says(voids.is_cancelled)
    voided = called_off | stack.satisfies("status", voids.means_no_result)
    voided |= any_cell(voids.stands_in_for_a_score, _FINAL)
    stack.blank_out(voided, _IN_FIGURES)
    stack.blank_out(any_cell(voids.stands_in_for_a_score, _REGULAR), _REGULAR)
    refuse_spoilt_scores(stack)
    winner = np.where(voided, np.nan, winner)
    stack.report_cell("winner", winner == UNKNOWN, lambda _: NEITHER_SIDE)

    named = first_known(as_outcome(winner), _flagged(stack), _judged(stack, judged))
    won, lost = stack.pair("winner_score", "loser_score")
    turned = np.where(named == 0, [lost, won], np.where(np.isnan(named), np.nan, [won, lost]))
    home, away = map(first_known, stack.pair("home_score", "away_score"), turned, strict=True)
    by = np.abs(stack.values("winner_margin", cells.number)) * np.sign(named - 0.5)
    margin = first_known(home - away, stack.values("actual_margin", cells.number), by)
    outcome = _settled(stack, margin, named, stack.values("outcome", cells.outcome))
    table = pd.DataFrame(dict(zip(RESULT, (home, away, margin, outcome), strict=True)))
    # Scores that the winner overrules, as under cricket's rain rule, are no margin of victory.
    is_overruled = (margin != 0) & (np.abs(outcome - (np.sign(margin) + 1) / 2) > 0)
    table.loc[is_overruled, ["home_score", "away_score", "actual_margin"]] = np.nan
    return table.assign(voided=voided, called_off=called_off, cancelled=cancelled)


NEITHER_SIDE = (
    "is neither team, nor H, D, A, 1, X or 2. Add the spelling under [teams], or say what it means "
    "with `codes` in the file's [[sources]] table."
)


def as_outcome(side: Array) -> Array:
    return np.select([side == HOME, side == DRAW, side == AWAY], [1, 0.5, 0], np.nan)


def _flagged(stack: StackedSheets) -> Array:
    """The outcome from a flag for each. With none set, it is any that has no column."""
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
    """The winner, from a pick and whether it was right, where there are no draws."""
    correct = stack.values("correct", cells.verdict)
    stack.report_cell(
        "correct",
        (pick == DRAW) & (correct == 0),
        lambda _: "does not say who won, since the pick was a draw. Map a column that does.",
    )
    return np.where(
        correct == 1, as_outcome(pick), np.where(correct == 0, 1 - as_outcome(pick), np.nan)
    )


def _settled(stack: StackedSheets, margin: Array, named: Array, stated: Array) -> Array:
    """The outcome: by the scores, unless the source lets the winner decide, or break a tie."""
    by_score, said = (np.sign(margin) + 1) / 2, first_known(named, stated)
    winner_counts = stack.of_sheet(lambda sheet: sheet.source.result_from == "winner")
    rule = stack.of_sheet(
        lambda sheet: "winner" if sheet.frozen else sheet.source.level_scores or "", str
    )
    rule = np.where(winner_counts & (rule == ""), "winner", rule)
    stack.report(
        "winners that lost",
        (margin != 0) & (np.abs(said - by_score) > 0) & ~winner_counts,
        lambda at: (
            f"{stack.cell('home', at)} v {stack.cell('away', at)} has a winner that its score "
            "contradicts. Correct one. If the winner can have the lower score, as under cricket's "
            'rain rule, set result_from = "winner" in the file\'s [[sources]] table; if the '
            'score\'s cell has the away side first, set first = { score = "away" } there.'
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
    overrules = np.where(margin == 0, rule == "winner", winner_counts)
    return first_known(np.where(overrules, said, np.nan), by_score, said)
