"""The bets that rows hold, and the prices that they quote. Only `[betting]` has them read."""

import math
import re

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, first_known
from sitegen.basics.names import loose_key, name_key, tidy
from sitegen.reading import cells
from sitegen.reading.orientation import sides_named
from sitegen.reading.sides import UNKNOWN, SideReader, is_other_bet
from sitegen.reading.stack import StackedSheets
from sitegen.settings.config import ReadingSettings
from sitegen.targets.lines import ENDINGS, OTHER, OVER, UNDER, VOID
from sitegen.targets.sides import DRAW

_TOTAL = re.compile(r"(?i)(o|u|over|under) ?(\d+([.,]\d+)?)?( (goals|points|runs))?")
_HANDICAP = re.compile(r"(?i)(.+?) ?\(?((?<=[ (])(?:[+\-−–]\d\d?([.,]\d+)?|pk|dnb))\)?")
_TO_WIN = re.compile(r"(?i) (ml|moneyline|to win)$")
_FRACTION = re.compile(r"(\d{1,4})/([1-9]\d{0,3})")
_CURRENCY = re.compile(r"[$£€¥₹\s]")
_COMMAS_GROUP = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_DOTS_GROUP = re.compile(r"[1-9]\d{0,2}(\.\d{3})+,\d+")
_ENDINGS = {
    **ENDINGS,
    **dict.fromkeys(("half win", "win half"), 0.5),
    **dict.fromkeys(("half loss", "half lose", "lose half"), -0.5),
    **dict.fromkeys(("p", "pushed", "refund", "refunded", "returned"), 0.0),
    **dict.fromkeys(("v", "void", "voided", "cancelled", "canceled", "no action"), VOID),
    **dict.fromkeys(("pending", "open", "unsettled", "no bet", "?", "-"), math.nan),
}


class _BetReader(SideReader):
    """Reads what a bet is on: a side, the total, or something that only its result can settle."""

    def __call__(self, text: str, home: str, away: str) -> float:
        if tidy(text) and loose_key(text) in (loose_key(home), loose_key(away)):
            return super().__call__(text, home, away)
        if total := _TOTAL.fullmatch(tidy(text)):
            return OVER if total[1][0] in "oO" else UNDER
        handicap = _HANDICAP.fullmatch(tidy(text))
        bare = _TO_WIN.sub("", handicap[1] if handicap else tidy(text))
        is_other = is_other_bet(bare) or name_key(bare) == "other"
        return OTHER if is_other else super().__call__(bare, home, away)


def _line_in(bet: str) -> float:
    """The line in a bet such as `Owls -3.5` or `Over 2.5`."""
    found = _TOTAL.fullmatch(tidy(bet)) or _HANDICAP.fullmatch(tidy(bet))
    return _line(found[2] or "") if found else math.nan


def _line(text: str) -> float:
    words = {"dnb": 0.0, "ml": math.nan, "-": math.nan}
    return words[name_key(text)] if name_key(text) in words else cells.trailing_number(text)


def _money(text: str) -> float:
    """A stake, less any sign of its currency. No stake has three decimals, so 1,000 is 1000."""
    text = _CURRENCY.sub("", text)
    if _COMMAS_GROUP.fullmatch(text):
        text = text.replace(",", "")
    elif _DOTS_GROUP.fullmatch(text):
        text = text.replace(".", "")
    if (stake := math.nan if text == "-" else cells.number(text)) < 0:
        raise ValueError("cannot be below 0.")
    return stake


def _decimal_odds(text: str) -> float:
    """Decimal odds, which may be written as a fraction, such as 5/2."""
    if fraction := _FRACTION.fullmatch(text.strip()):
        return 1 + int(fraction[1]) / int(fraction[2])
    odds = 2.0 if name_key(text) in ("evs", "evens") else cells.price(text)
    if odds <= 1 or text.strip().startswith("+"):
        raise ValueError(
            "is not decimal odds, which are over 1. American odds go in bet_moneyline."
        )
    return odds


def _moneyline(text: str) -> float:
    try:
        return 2.0 if name_key(text) in ("ev", "even") else cells.moneyline_as_decimal_odds(text)
    except ValueError:
        raise ValueError("is not a moneyline, such as -110. Decimal odds go in bet_odds.") from None


def _closing_odds(text: str) -> float:
    has_sign = re.match(r"[+\-−–]\d", text.strip())
    return _moneyline(text) if has_sign else _decimal_odds(text)


def _ending(text: str) -> float:
    word = re.sub(r"[ _-]+(?=\w)", " ", tidy(text).casefold())
    try:
        return _ENDINGS[word] if word in _ENDINGS else 2 * cells.verdict(text) - 1
    except ValueError:
        raise ValueError(f"should be {', '.join(ENDINGS)} or void; or empty, if open.") from None


def refuse_bets_on_no_match(stack: StackedSheets, skipped: Array) -> None:
    """A row with no teams is taken for a divider, which must not lose a bet."""
    has_price = stack.satisfies("bet_odds", tidy) | stack.satisfies("bet_moneyline", tidy)
    stack.report_cell(
        "bet",
        skipped & has_price & stack.satisfies("bet", cells.identifier),
        lambda _: "is on no match. Give it both teams, or leave it out with `unless`.",
    )


def bet_columns(
    stack: StackedSheets, table: pd.DataFrame, settings: ReadingSettings
) -> dict[str, Array]:
    """Each row's bet, with its price as decimal odds. `bet` is NaN where a row has none."""
    bet = sides_named(stack, table, "bet", _BetReader(settings.teams))
    stake, ending = stack.values("stake", _money), stack.values("bet_result", _ending)
    bet = np.where(stake == 0, np.nan, bet)
    american = stack.values("bet_moneyline", _moneyline)
    odds = first_known(stack.values("bet_odds", _decimal_odds), american)
    has_only_a_price = ~stack.satisfies("bet", tidy) & ~np.isnan(odds)
    stack.needs("stake", has_only_a_price & (stake > 0), "bet")
    stack.needs("bet_result", has_only_a_price & np.isnan(stake) & ~np.isnan(ending), "bet")
    # Beside a moneyline, 150 is a moneyline that has lost its plus sign.
    closing = stack.values("closing_odds", _closing_odds)
    closing = np.where(~np.isnan(american) & (closing >= 100), 1 + closing / 100, closing)
    stated, in_bet = stack.values("bet_line", _line), stack.values("bet", _line_in)
    line = first_known(stated, in_bet)
    has_price = stack.is_filled("bet_odds", odds) | stack.is_filled("bet_moneyline", odds)
    faults = {
        "is neither team, nor home, away, draw, over or under. Add the spelling under [teams].": (
            bet == UNKNOWN
        ),
        "has no price beside it. Give bet_odds or bet_moneyline.": ~np.isnan(bet) & ~has_price,
        "has no bet_line beside it.": np.isin(bet, (OVER, UNDER)) & np.isnan(line),
        "has another line in bet_line. Correct one.": np.abs(stated - in_bet) > 0,
    }
    for cause, rows in faults.items():
        stack.report_cell("bet", rows, lambda _, cause=cause: cause)  # type: ignore[misc]
    return {
        # A draw with a handicap is a third way of a market that the score cannot tell from others.
        "bet": np.where((bet == DRAW) & (np.abs(line) > 0), OTHER, bet),
        "bet_line": np.where(bet == DRAW, np.nan, line),
        "bet_odds": odds,
        "stake": stake,
        "closing_odds": closing,
        "bet_result": ending,
        # Only an archive has the rest.
        "on_paper": stack.satisfies("basis", "paper".__eq__),
        "claimed_edge": stack.values("claimed_edge", cells.number),
    }
