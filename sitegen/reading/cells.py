"""One cell of text as a number, a truth value or a label. ValueError says what was wanted."""

import math
import re
import unicodedata
from collections.abc import Callable

from sitegen.basics import limits
from sitegen.basics.names import name_key, tidy
from sitegen.reading.vocabulary import meanings_of, plain_words

Parser = Callable[[str], float]
MISSING = frozenset(("", "na", "nan", "n/a", "null"))
_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]{1,3})?")
_AS_IN_ACCOUNTS = re.compile(r"^(?:\(([\d.,]+)\)|([\d.,]+)-)$")  # (3.5) and 3.5- are below zero
_MINUS_SIGNS = str.maketrans("−–‐‑", "----")
_WHOLE_NUMBER = re.compile(r"0*([0-9]+)([.,]0+)?")
_GROUPED_YEAR = re.compile(r"([12])[,. ]([0-9]{3})")
_SPLIT_SEASON = re.compile(r"(\d{4})[-/–_](?:\d\d)?(\d\d)")
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), 1.0) | dict.fromkeys(
    ("false", "f", "no", "n", "0"), 0.0
)
_VERDICTS = (
    dict.fromkeys(("w", "win", "won", "✓", "✔", "✅"), 1.0)
    | dict.fromkeys(("l", "loss", "lose", "lost", "✗", "✘", "❌"), 0.0)
    | {"push": math.nan}
)


def number(text: str) -> float:
    if not _NUMBER.fullmatch(text):
        text = unicodedata.normalize("NFKC", tidy(text)).translate(_MINUS_SIGNS)
        text = _AS_IN_ACCOUNTS.sub(r"-\1\2", text)
        if text.casefold() in MISSING:
            return math.nan
        if not _NUMBER.fullmatch(text):
            raise ValueError("is not a number. Correct it, or leave the cell empty.")
    value = float(text.replace(",", "."))
    if abs(value) > limits.NUMBER:
        raise ValueError(f"is over the limit of {limits.NUMBER:,.0f}.")
    return value


def trailing_number(text: str) -> float:
    """A number alone, or after a name: `Owls by 7`. `PK`, for a level line, is 0."""
    named = re.fullmatch(r"\D.*\sby\s+([\d.,]+)\D*", text)
    return 0 if name_key(text) in ("pk", "pick", "even") else number(named[1] if named else text)


def is_percentage(text: str) -> bool:
    return text.rstrip().endswith(("%", "％"))


def percentage_or_number(text: str) -> float:
    return number(text.rstrip()[:-1]) / 100 if is_percentage(text) else number(text)


def price(text: str) -> float:
    """Publishers write 0, a dash or an x where there was no price."""
    return math.nan if text.strip() in ("-", "–", "x") else number(text) or math.nan


def decimal_odds(text: str) -> float:
    if (odds := price(text)) < 1:
        raise ValueError(
            "is under 1, so it is not decimal odds. American odds go in home_moneyline and "
            "away_moneyline."
        )
    return odds


def moneyline_as_decimal_odds(text: str) -> float:
    # No moneyline is under 100, so a comma before three digits can only group thousands.
    line = price(re.sub(r"^(\D*\d\d?),(\d{3})\b", r"\1\2", text))
    if abs(line) < 100:
        raise ValueError(
            "is between -100 and 100, so it is not a moneyline. Decimal odds go in home_odds and "
            "away_odds."
        )
    return 1 + (line / 100 if line > 0 else -100 / line)


def any_odds(text: str) -> float:
    """Decimal odds, from either kind. It is for prices near evens, which are never 100 to 1."""
    is_decimal = abs(price(text)) < 100
    if is_decimal and price(text) < 1:
        raise ValueError("is neither decimal odds, such as 1.91, nor a moneyline, such as -110.")
    return decimal_odds(text) if is_decimal else moneyline_as_decimal_odds(text)


def outcome(text: str) -> float:
    value = _TRUTH[word] if (word := name_key(text)) in _TRUTH else number(text)
    if value not in (0, 0.5, 1) and not math.isnan(value):
        raise ValueError("should be 1 (home win), 0.5 (draw) or 0 (away win).")
    return value


def truth(text: str) -> float:
    """1, 0 or NaN."""
    word = name_key(plain_label(text))
    if word not in _TRUTH and word not in MISSING:
        raise ValueError("should be true or false.")
    return _TRUTH.get(word, math.nan)


def verdict(text: str) -> float:
    """Whether a pick was right: 1, 0, or NaN if that is not known or the bet was returned."""
    word = name_key(text).strip("\ufe0f")
    if word in _VERDICTS:
        return _VERDICTS[word]
    if said := meanings_of(*plain_words(text)) & {"correct", "wrong"}:
        return float("wrong" not in said and "not" not in plain_words(text))
    return truth(text)


def plain_label(text: str) -> str:
    """A round or an id, with `07` and `7.0` read as `7`, as a spreadsheet may save either."""
    text = tidy(text)
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def identifier(text: str) -> str:
    """A season, round, id or pick, where `NA` is a missing value and not a name."""
    return "" if tidy(text).casefold() in MISSING else plain_label(text)


def season_label(text: str) -> str:
    year = _GROUPED_YEAR.fullmatch(tidy(text))
    return year[1] + year[2] if year else identifier(text)


def season_key(text: str) -> str:
    """Equal for `2023-24`, `2023/24` and `2023-2024`."""
    return _SPLIT_SEASON.sub(r"\1-\2", name_key(text))


def round_key(text: str) -> str:
    """Equal for `Round 7` and `7`."""
    return re.sub(r"^round0*(?=\d+$)", "", name_key(text))
