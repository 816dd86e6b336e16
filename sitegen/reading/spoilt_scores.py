"""Cells that should hold a score such as 2-1, and that a spreadsheet took for a date or a time."""

import re

from sitegen.reading.stack import StackedSheets

_MONTH = (
    r"(?:jan|feb|f[eé]v|m[aä]r|mrz|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ago|ao[uû]|se[pt]|o[ckut]t"
    r"|nov|d[eéi][cz]|ene|gen)[a-zéû]*\.?"
)
_AS_A_DATE = re.compile(
    rf"(?i)\d\d?[-/. ]+{_MONTH}([-/. ]+\d+)?|{_MONTH}[-/. ]+\d+([-/., ]+\d+)?"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|\d\d?/\d\d?|\d\d?:\d\d:\d\d( ?[ap]m)?|[34]\d{4}"
)
_HALVES = {
    "score": ("home_score", "away_score", "winner_score", "loser_score"),
    "regular_score": ("regular_home_score", "regular_away_score"),
    "predicted_score": ("predicted_home_score", "predicted_away_score", "pick_margin"),
}


def became_a_date(cell: str) -> bool:
    return bool(_AS_A_DATE.fullmatch(cell.strip()))


def refuse_spoilt_scores(stack: StackedSheets) -> None:
    """Gives a message for each score that a spreadsheet has spoilt, and treats it as empty."""
    for column, halves in _HALVES.items():
        dates = stack.satisfies(column, became_a_date)
        stack.report_cell(
            column,
            dates,
            lambda _: (
                "is a date or a time, not a score: a spreadsheet changes 2-1 into one when it is "
                "typed or opened. Which number came first cannot be told now. Format the column as "
                "Text, and enter the scores again or import them from the original file; or give "
                "each side's score a column of its own."
            ),
        )
        lone = stack.satisfies(column, re.compile(r"\s*[-+]?[\d.]+\s*").fullmatch) & ~dates
        stack.report_cell(
            column, lone, lambda _: "is one number. Write both sides' scores, such as 2-1."
        )
        stack.blank_out(dates | lone, halves)
