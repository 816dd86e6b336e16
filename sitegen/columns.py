"""The column names that sitegen knows."""

import re
import unicodedata
from functools import lru_cache

from sitegen.names import tidy

MATCH = (
    *("home", "away", "date", "time", "competition", "level", "season", "round"),
    *("match_id", "neutral", "doubleheader_game", "status"),
)
RESULT = ("home_score", "away_score", "actual_margin", "outcome")
PROBABILITY = (
    *("home_prob", "draw_prob", "away_prob"),
    *("home_odds", "draw_odds", "away_odds"),
    *("home_moneyline", "draw_moneyline", "away_moneyline"),
)
MARGIN = ("predicted_margin", "predicted_home_score", "predicted_away_score", "home_spread")
FORECAST = ("pick", *PROBABILITY, *MARGIN)
ABOUT_FORECAST = ("version", "predicted_at", "hindsight", "backtest")
STANDARD = (*MATCH, *RESULT, "model", *ABOUT_FORECAST, *FORECAST)
LINEUP = ("date", "team", "player", "starter", "minutes")

SYNONYMS = {"home_team": "home", "away_team": "away"}
NEVER_GUESSED = ("margin", "spread", "result")


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    """Equal for headers that differ only in letter case, or in spaces, hyphens and underscores."""
    return re.sub(r"[ _-]+", "_", unicodedata.normalize("NFKC", tidy(header)).casefold())
