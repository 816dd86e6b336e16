"""Finding the two sides of each match."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np

from sitegen.basics import limits
from sitegen.basics.names import name_key
from sitegen.basics.wording import quoted
from sitegen.reading import cells
from sitegen.reading.headers import ROW_NUMBER, pieces
from sitegen.reading.orientation import venue
from sitegen.reading.shapes import split_fixture
from sitegen.reading.sides import UNKNOWN
from sitegen.reading.vocabulary import meanings_of, plain_words
from sitegen.starter.inference.column import Column, may_be_id, share
from sitegen.starter.inference.log import Log, pieces_of
from sitegen.starter.proposal import COLUMNS, Option
from sitegen.targets.sides import AWAY, HOME

NO_HOME = "There is no home side, so the naive model is a coin toss."
_NOT_A_TEAM = (
    "other",
    "statistic",
    "score",
    "odds",
    "probability",
    "date",
    "time",
    "competition",
    "status",
)
_OF_A_CHOICE = ("predicted", "pick", "favourite", "underdog", "actual", "result")
_ORDER = ("h", "a", "1", "2", "b", "red", "r", "blue", "one", "two")


def find_sides(log: Log) -> dict[str, list[str]]:
    """Maps the two sides. Gives the aliases that are needed if they go by their ids."""
    pairs, fixture = ranked_pairs(log), _fixture_column(log)
    if pairs and (pairs[0][0] >= 3 or not fixture):
        _, *names = pairs[0]
        for _, *ids in pairs:
            has_only_ids = ids[0].filled & ids[1].filled & ~(names[0].filled & names[1].filled)
            if has_only_ids.any() and (aliases := _names_of_ids(names, ids)):
                _use_pair(log, *ids)
                return aliases
        _use_pair(log, *names)
    elif fixture:
        _use_fixture(log, fixture)
    else:
        _use_partner_rows(log)
        _use_pieces_of_an_id(log)
    return {}


def ranked_pairs(log: Log) -> list[tuple[float, Column, Column]]:
    """The pairs of columns that could be the two sides, with their merit, the best first."""
    names = [column for column in log.free if _may_hold_teams(column)][:40]
    pairs = ((_merit(*pair), *pair) for pair in combinations(names, 2))
    return sorted((pair for pair in pairs if pair[0] > 0), key=lambda pair: -pair[0])


def _names_of_ids(names: Sequence[Column], ids: Sequence[Column]) -> dict[str, list[str]]:
    """Each name with its id, if the rows that have both always pair them alike."""
    rows = (zip(n.cells, i.cells, strict=True) for n, i in zip(names, ids, strict=True))
    both = {(name, cells.plain_label(id_)) for own in rows for name, id_ in own if name and id_}
    is_one_to_one = len(both) == len(dict(both)) == len({id_ for _, id_ in both})
    return {name: [id_] for name, id_ in sorted(both) if name != id_} if is_one_to_one else {}


def _use_pieces_of_an_id(log: Log) -> None:
    """Reads the sides from an id such as `2024_1101_1110`, and its season or date too."""
    for column in (one for one in log.free if not log.has_sides and not one.is_numeric):
        sizes = {len(pieces(text)) for text in column.distinct}
        if len(sizes) > 1 or not 2 <= (size := sizes.pop()) <= 5:
            continue
        *before, first, second = pieces_of(column, [("match",)] * size)
        pools = set(first.distinct), set(second.distinct)
        if len(pools[0] & pools[1]) > max(2, len(pools[0]) / 2) and all(
            first.cells != second.cells
        ):
            log.used.add(column)
            for one in before:
                is_a_year = one.is_whole and 1800 < one.known.min() <= one.known.max() < 2200
                log.columns.append(
                    Column(("season",) if is_a_year else (), one.name, one.cells.tolist())
                )
            _use_pair(log, first, second)


def forecasts_every_pair(log: Log) -> bool:
    """Whether it forecasts all the meetings that there could be, as for a bracket."""
    teams = len({*log.home, *log.away} - {""})
    is_apart = bool(log.forecasts) and not log.has_own_results and np.isnan(log.day).all()
    return bool(is_apart and "round" not in log.roles and len(set(log.pair)) > teams**2 / 5)


def _may_hold_teams(column: Column) -> bool:
    if column.is_numeric:
        return column.is_whole and column.says("id") and column.says("home", "away", "team")
    has_letters = np.mean([any(map(str.isalpha, text)) for text in column.distinct[:50]]) > 0.9
    return bool(has_letters and not column.says(*_NOT_A_TEAM) and not column.holds_dates)


def _merit(one: Column, other: Column) -> float:
    """Above 0 if they can be the two sides: they never agree, and headers or names pair them."""
    both = one.filled & other.filled
    if not share(one.cells == other.cells, both) < 0.2 or both.sum() < 0.5 * one.filled.sum():
        return 0
    pools = set(one.distinct), set(other.distinct)
    fewest = min(len(pools[0]), len(pools[1]))
    overlap = len(pools[0] & pools[1]) / fewest
    if one.says(*_OF_A_CHOICE) or other.says(*_OF_A_CHOICE):
        return 0
    merit = _merit_of_headers(one, other) or (2 if overlap > 0.5 and fewest > 3 else 0)
    if not merit or fewest < min(3.0, float(both.sum()) / 8):
        return 0
    words = {*one.words, *other.words} - {*_ORDER}
    strange = sum(not meanings_of(word) for word in words)
    length = float(np.mean([len(text) for text in one.distinct[:50]]))
    return float(
        merit + overlap - 0.8 * strange - one.is_numeric * 2 + min(length, 20) / 100 + both.mean()
    )


def _own_words(one: Column, other: Column) -> list[list[str]]:
    """The words of each header that the other lacks."""
    return [[w for w in a.words if w not in b.words] for a, b in ((one, other), (other, one))]


def _merit_of_headers(one: Column, other: Column) -> float:
    """How plainly two headers name the two sides; 0 if they do not."""
    own = _own_words(one, other)
    first, second = (meanings_of(*words) for words in own)

    def oppose(this: str, that: str) -> bool:
        return (this in first and that in second) or (that in first and this in second)

    if oppose("home", "away"):
        return 6
    if oppose("winner", "loser") or own == [["w"], ["l"]]:
        return 3.5
    if all(len(words) == 1 and words[0] in _ORDER for words in own):
        return 5
    names_a_winner = one.says("winner") or other.says("winner")
    return 4.5 if "opponent" in first | second and not names_a_winner else 0


def _use_pair(log: Log, first: Column, second: Column) -> None:
    own = _own_words(first, second)
    said = [meanings_of(*words) for words in own]
    has_home = any("home" in m for m in said) or sorted(own) == [["a"], ["h"]]
    if (
        said[0] & {"away", "loser", "opponent"}
        or own == [["a"], ["h"]]
        or own in ([["2"], ["1"]], [["b"], ["a"]])
    ):
        first, second, own, log.lists_away_first = second, first, own[::-1], has_home
    log.home, log.away = first.cells, second.cells
    if (first.says("winner") and second.says("loser")) or own == [["w"], ["l"]]:
        log.map("winner", first)
        log.map("loser", second)
        log.side_words = {"w": HOME, "l": AWAY} | _marks(own)
        log.proposal.notes.append(f"{NO_HOME} A home_ column speaks of the winner.")
        return
    log.map("home", first)
    log.map("away", second)
    if has_home:
        return
    log.side_words = _marks(own)
    if second.says("opponent"):
        usual = {"team": HOME, "for": HOME, "opp": AWAY, "opponent": AWAY, "against": AWAY}
        log.side_words = usual | log.side_words
    if column := _venue_column(log):
        log.map("at_home", column)
        log.proposal.notes.append(f"Each row is one team's; a home_ column speaks of {first.name}.")
    else:
        log.set("set", "no_home", True)
        log.proposal.notes.append(NO_HOME)


def _marks(own: list[list[str]]) -> dict[str, int]:
    return {
        words[0]: side for words, side in zip(own, (HOME, AWAY), strict=True) if len(words) == 1
    }


def _venue_column(log: Log) -> Column | None:
    for column in log.free:
        if 2 <= len(column.distinct) <= 3 and column.says_only(
            "venue", "home", "away", "team", "match"
        ):
            try:
                if {venue(text) for text in column.distinct} >= {0, 1}:
                    return column
            except ValueError:
                continue
    return None


def _fixture_column(log: Log) -> Column | None:
    def merit(column: Column) -> float:
        if column.is_numeric or column.holds_dates or column.says("score", "other", "odds"):
            return 0
        pairs = [split_fixture(text) for text in column.distinct[:300]]
        named = np.mean([all(any(map(str.isalpha, team)) for team in pair) for pair in pairs])
        first, second = ({pair[side] for pair in pairs} for side in (0, 1))
        is_likely = column.says("match", "team") or len(first & second) > len(first) / 4
        return float(named > 0.85 and is_likely) * (
            1 + column.says("match") - column.says("id") / 2
        )

    # An event may be named for its main fight, and so look like a fixture too.
    fitting = (column for column in log.free if merit(column))
    return max(fitting, key=lambda column: (merit(column), len(column.distinct)), default=None)


def _use_fixture(log: Log, column: Column) -> None:
    log.map("fixture", column)
    pairs = {text: split_fixture(text) for text in ["", *column.distinct]}
    log.home, log.away = (
        np.array([pairs[text][side].strip() for text in column.cells], dtype=object)
        for side in (0, 1)
    )
    if others := [text for text, (_, away) in pairs.items() if text and not away]:
        log.set("unless", column.name, others)
        log.proposal.notes.append(
            f"Rows such as {quoted(others[0])} are no match, and are left out."
        )
        log.home = np.where(log.away == "", "", log.home)
    log.lists_away_first = not column.cells[log.home != ""][0].startswith(
        log.home[log.home != ""][0]
    )
    if log.lists_away_first:
        return
    # In `A v B`, only a column that names a home or an away side shows that there is one.
    speaks_of_home = any(
        other.says("home", "away")
        or any(meanings_of(*plain_words(v)) & {"home", "away"} for v in other.values[:3])
        for other in log.free
    )
    if not speaks_of_home:
        log.set("set", "no_home", True)
        log.proposal.notes.append(
            "Nothing says who was at home, so the naive model is a coin toss. If the "
            "first team was, remove no_home."
        )


def _use_partner_rows(log: Log) -> None:
    """Reads a log with a row for each team and no opponent, whose partner is the next row."""
    names = filter(_may_hold_teams, log.free)
    team = next((c for c in names if c.says_only("team") and len(c.distinct) > 3), None)
    at_home = _venue_column(log)
    if team and at_home and log.size % 2 == 0 and (at_home.cells[::2] != at_home.cells[1::2]).all():
        log.map("home", team)
        log.map("at_home", at_home)
        log.home, log.away = team.cells, team.cells[np.arange(log.size) ^ 1]
        log.side_words = {"team": HOME}
        log.proposal.notes.append(f"Each match is two rows; a home_ column speaks of {team.name}.")


def use_nameless_sides(log: Log) -> bool:
    """Reads a log that names no team, but speaks of home and away. Says whether it could."""
    has_names = any(
        _may_hold_teams(c) and len(c.distinct) > 12 and not c.says("id") for c in log.free
    )
    if has_names or not any(c.says("home") and c.says("win", "probability") for c in log.free):
        return False
    log.key = [c for c in log.free if may_be_id(c) and c.says("match") and c.filled.all()][:1]
    if log.key:
        log.map("match_id", log.key[0])
    else:
        log.proposal.columns["match_id"] = ROW_NUMBER
    ids = log.key[0].cells if log.key else np.arange(log.size).astype(str).astype(object)
    log.home, log.away = "first " + ids, "second " + ids
    log.proposal.notes.append("No column names the teams, so the pages will number the matches.")
    return True


def ask_for_sides(log: Log) -> None:
    texts = [c for c in log.free if not c.is_numeric and not c.holds_dates][:8]
    for side, role in ("home", "home, or first,"), ("away", "away, or second,"):
        options = [Option(side, column.name, column.samples) for column in texts]
        options += [
            Option("fixture", c.name, "both, in one cell")
            for c in texts[:3] * (side == "home")
            if " " in c.distinct[0]
        ]
        text = f"Which column of {log.labels[0]} names the {role} side?"
        log.ask(text, COLUMNS, options)


def aliases_in_cells(log: Log, known: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """Other names that a pick or a winner uses, where each can be only one team."""
    log.use_aliases(known)
    taken = {name_key(name) for name in {*log.home, *log.away}}
    taken |= {name_key(alias) for aliases in known.values() for alias in aliases}
    parallel = _parallel_names(log)
    found: dict[str, str] = {}
    for column in log.free:
        is_short = not column.is_numeric and max(map(len, column.distinct)) < limits.NAME_LENGTH
        if is_short and column.says("winner", "pick", "favourite", "predicted", "result"):
            found |= _teams_meant(log, column, parallel, taken)
    aliases = defaultdict(
        list, {team: list(known[team]) for team in found.values() if team in known}
    )
    for text, team in sorted(found.items()):
        aliases[team].append(text)
    return dict(aliases)


def _teams_meant(
    log: Log, column: Column, parallel: Mapping[str, str], taken: set[str]
) -> dict[str, str]:
    """The team for each strange name in a column, if most of those names can be proved."""
    strange = log.sides(column) == UNKNOWN
    fits: dict[str, set[str]] = {}
    for text, *sides in {
        *zip(column.cells[strange], log.home[strange], log.away[strange], strict=True)
    }:
        fits[text] = fits.get(text, set(sides)) & set(sides)
    proved, by_elimination = {}, {}
    for text, teams in fits.items():
        alike = {team for team in teams if is_short_for(text, team) or is_short_for(team, text)}
        likely = teams & {parallel.get(text)} or alike
        if name_key(text) not in taken and len(likely) == 1:
            (proved[text],) = likely
        elif name_key(text) not in taken and len(teams) == 1:
            (by_elimination[text],) = teams
    return by_elimination | proved if len(proved) > len(fits) / 2 else {}


def _parallel_names(log: Log) -> dict[str, str]:
    """The team for each name in columns that repeat the sides, such as home_abbr and away_abbr."""
    found: dict[str, str] = {}
    for twins in log.twins([c for c in log.free if not c.is_numeric or c.says("id")]):
        if twins.keys() >= {HOME, AWAY}:
            pairs = {
                *zip(twins[HOME].cells, log.home, strict=True),
                *zip(twins[AWAY].cells, log.away, strict=True),
            }
            if len(pairs) == len(dict(pairs)):
                found |= dict(pairs)
    return found


def is_short_for(short: str, name: str) -> bool:
    """Whether its letters come in order in the name, from the start of a word: `LAL`, `Man Utd`."""
    letters, words = "".join(plain_words(short)), plain_words(name)
    for start, word in enumerate(words):
        rest = iter("".join(words[start:]))
        if len(letters) > 1 and word[0] == letters[0] and all(letter in rest for letter in letters):
            return True
    return False
