"""The column names that sitegen knows."""

import re
import unicodedata
from functools import lru_cache

from sitegen.basics.names import tidy
from sitegen.targets import TARGETS

MATCH = (
    *("home", "away", "date", "time", "competition", "level", "season", "round"),
    *("match_id", "neutral", "no_home", "doubleheader_game", "status"),
)
RESULT = ("home_score", "away_score", "actual_margin", "outcome")
EXTRA_TIME = ("extra_time", "regular_home_score", "regular_away_score")
FIGURES = tuple(
    dict.fromkeys(name for one in TARGETS for name in (*one.columns, *one.other_headers))
)
TERMS = tuple(name for one in TARGETS for name in one.terms)  # which several models may share
ABOUT_FORECAST = ("version", "predicted_at", "hindsight", "backtest")
# A column with one of these headers is read with no setting.
STANDARD = (*MATCH, *RESULT, *EXTRA_TIME, "model", *ABOUT_FORECAST, *FIGURES)

# Headers such as `winner` and `score` may be the result or a forecast, so settings must map these.
_OTHER_RESULTS = (
    *("score", "winner", "loser", "winner_score", "loser_score", "winner_margin"),
    *("home_won", "drawn", "away_won", "correct", "regular_score"),
)
_OTHER_FORECASTS = (
    *("pick_prob", "favourite_prob", "underdog_prob", "handicap", "pick_margin", "predicted_score"),
    *(name for one in TARGETS for name in one.mapped_headers),
)
MAPPED_ONLY = ("fixture", "at_home", *_OTHER_RESULTS, *_OTHER_FORECASTS)
ANY_RESULT = (*RESULT, *EXTRA_TIME[1:], *_OTHER_RESULTS)
FORECAST = tuple(name for name in (*FIGURES, *_OTHER_FORECASTS) if name not in TERMS)
# These are read only where the settings have a [betting] table.
BET = ("bet", "bet_line", "bet_odds", "bet_moneyline", "stake", "closing_odds", "bet_result")
OUTLOOK = (
    *("question", "team", "chance", "happened"),
    *("predicted_at", "date", "model", "competition", "season"),
)
LINEUP = ("date", "team", "player", "starter", "minutes")

SYNONYMS = {"home_team": "home", "away_team": "away"}
NEVER_GUESSED = ("margin", "spread", "result")
GROUP = "group:"  # before the name of one of `groups`, so that it can be called anything


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Equal for headers that differ only in letter case, or in spaces, hyphens and underscores."""
    return re.sub(r"[ _-]+", "_", unicodedata.normalize("NFKC", tidy(header)).casefold())


def group_column(name: str) -> str:
    return GROUP + header_key(name)
