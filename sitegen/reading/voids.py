"""Words in a status column, or in a score's cell, that say how far a match got."""

import re
import unicodedata

# The match will not be played out on this date, though it may be on another.
_PUT_OFF = re.compile(
    r"postpone(d|ment)?|postp|pp|ppd|pst|pstp|p|off|calledoff|rainedout|rainout|washout|washedout"
    r"|abandoned|aband?|abd|abn|aa|notplayed|rescheduled|resch"
)
_CANCELLED = re.compile(
    r"cancell?ed|cancellation|canc|can|cnl|cncl|cxl|cc|void(ed)?|annulled|nocontest|nc|noresult|nr"
    r"|forfeit(ed)?|forf|ff|fft|walkover|wo|awarded|awd|default(ed)?|bye|notneeded|notnecessary"
)
_EXTRA_TIME = re.compile(
    r"(?i)(?<![a-z])(a\.?e\.?t|et|extra[ _-]?time|\d?ot\d?|aot|over[ _-]?time|so|shoot[ _-]?out"
    r"|pens?|penalt(y|ies)|pso|a\.?p|n\.? ?v|d\.?t\.?s|pr[oó]rroga)(?![a-z])"
)
# It is still to start, or under way.
_UNFINISHED = re.compile(
    r"scheduled|sched?|sch|timed|fixture|upcoming|future|fut|pending|notstarted|ns|unplayed"
    r"|pre|pregame|prematch|preview|warmup|tb[acd]|delayed|delay|suspended|susp|interrupted|int"
    r"|inplay|inprogress|in|live|playing|ongoing|started|paused|halftime|ht|[12]h|q[1-4]|[1-4]q"
    r"|(first|second|1st|2nd)half|(1st|2nd|3rd|4th)(quarter|qtr|period)|endperiod"
    r"|(top|bot|bottom|mid|end)\d+(st|nd|rd|th)?"
)
_MINUTE = re.compile(r"\d+(\+\d+)? ?['’]")
_NO_SCORE = ("-", "--", "–", "—", "?", "v", "vs")


def _words(text: str) -> list[str]:
    """The cell whole, and less a reason after it: `Postponed (rain)`."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    text = re.sub(r"^(status|match|game)[ _-]", "", text)
    first = re.split(r" ?[(:,]| [-–] | due ", text)[0]
    return [re.sub(r"[\W_]", "", part) for part in (text, first)]


def is_called_off(text: str) -> bool:
    return is_cancelled(text) or any(map(_PUT_OFF.fullmatch, _words(text)))


def is_cancelled(text: str) -> bool:
    """Whether a match is off for good, so that a later meeting of the teams is another."""
    return any(map(_CANCELLED.fullmatch, _words(text)))


def went_to_extra_time(text: str) -> bool:
    """Whether a cell says so: a status such as `AET` or `Final/OT`, or what follows a score."""
    return bool(_EXTRA_TIME.search(re.sub(r"^.*?\d ?[-–—:] ?\d+", "", text)))


def means_no_result(text: str) -> bool:
    is_unfinished = any(map(_UNFINISHED.fullmatch, _words(text)))
    return is_called_off(text) or is_unfinished or bool(_MINUTE.fullmatch(text.strip()))


def stands_in_for_a_score(text: str) -> bool:
    return text.strip().casefold() in _NO_SCORE or means_no_result(text)
