"""The one typed table that holds every row of every file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from sitegen.basics import limits
from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.names import loose_key, name_key, tidy
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.reading import bets, cells, dates, quantities, voids
from sitegen.reading.extra_time import with_score_that_counts
from sitegen.reading.games import game_numbers
from sitegen.reading.instants import align_dates, rows_needing_a_zone
from sitegen.reading.market import DEFAULT_MODEL, credit_prices, price_columns
from sitegen.reading.orientation import put_home_first, sides_named
from sitegen.reading.outcomes import NEITHER_SIDE, results
from sitegen.reading.sheets import Sheet
from sitegen.reading.sides import UNKNOWN, SideReader, is_other_bet
from sitegen.reading.stack import StackedSheets
from sitegen.settings import columns
from sitegen.settings.config import ReadingSettings
from sitegen.targets.lookups import figure_columns

FIXTURE = ("home", "away", "day", "round", "match_id")
_UNDECIDED = ("tba", "tbc", "tbd")
_BYES = ("bye", "byeweek", "byeround", "spielfrei", "exempt", "descansa", "riposo", "vrij")
_FLAGS = ("hindsight", "backtest", "scored", "stands_for_version", "recorded", "winner_only")
_EARLIEST_ZONE = timedelta(hours=14)


@dataclass(frozen=True)
class FileReport:
    """What one file was read as."""

    label: str
    format: str
    headers: dict[str, list[str]]  # sitegen's name, and the file's
    ignored: Sequence[str]
    unit: str
    results: int
    fixtures: int
    predictions: int
    skipped: int
    voided: int  # rows whose status or score says that there is no result
    unpriced: int  # sets of odds with a price missing or 0
    other_bets: int  # picks against a handicap, or of a total
    like_a_result: str  # an ignored header
    frozen: bool

    def place(self, row: int) -> str:
        return f"{self.label}, {self.unit} {row}"


@dataclass(frozen=True)
class Rows:
    """Every row of every file, and a report on each file.

    `table` has names as categoricals and the rest as numbers, with NaN where unstated.

    A row that `lists_match` is a result or a fixture; one that `predicts` holds a forecast.
    """

    table: pd.DataFrame
    files: list[FileReport]

    @cached_property
    def _cells(self) -> dict[str, Array]:
        names = ("file", "row", "home", "away", "day", "round", "match_id")
        return {name: self.table[name].to_numpy() for name in names}

    def place(self, index: int) -> str:
        file: FileReport = self.files[self._cells["file"][index]]
        return file.place(self._cells["row"][index])

    def fixture(self, index: int) -> str:
        """The match that a row is about, in words."""
        return fixture_in_words(**{name: self._cells[name][index] for name in FIXTURE})


def fixture_in_words(home: str, away: str, day: float, round: str, match_id: str) -> str:
    teams = f"match {match_id}" if pd.isna(home) else f"{home} v {away}"
    if pd.notna(day):
        return f"{teams} on {dates.iso(day)}"
    return teams if pd.isna(round) else f"{teams} in round {round}"


def latest_day_begun() -> int:
    return (datetime.now(UTC) + _EARLIEST_ZONE).toordinal()


def type_rows(sheets: Sequence[Sheet], settings: ReadingSettings, problems: Problems) -> Rows:
    stack = StackedSheets(sheets, problems)
    skipped = _dividers(stack) | _byes(stack, settings)
    bets.refuse_bets_on_no_match(stack, skipped)
    stack.blank_out(skipped, (*columns.STANDARD, *columns.MAPPED_ONLY, *columns.BET))
    about = {
        "file": stack.file,
        "row": stack.row,
        "frozen": stack.of_sheet(lambda sheet: sheet.frozen),
        "lists_match": stack.of_sheet(lambda sheet: sheet.lists_matches) & ~skipped,
        "last_wins": stack.of_sheet(lambda s: (s.source.conflicts or settings.conflicts) == "last"),
        "has_unread_result": stack.satisfies("unread_result", _may_be_a_result),
    }
    table = pd.DataFrame(about | _match_columns(stack, settings), copy=False)
    winner, judged, pick = (
        sides_named(stack, table, name, SideReader(settings.teams))
        for name in ("winner", "judged", "pick")
    )
    # A final's teams may still be blank, when its pick is already in.
    has_teams = table["home"].notna() & table["away"].notna()
    stack.report_cell("pick", (pick == UNKNOWN) & has_teams.to_numpy(), lambda _: NEITHER_SIDE)
    ends = with_score_that_counts(stack, results(stack, winner, judged), settings.score_after)
    forecasts = pd.DataFrame(_forecast_columns(stack, pick, settings))
    wagers = pd.DataFrame(bets.bet_columns(stack, table, settings) if settings.betting else {})
    table = pd.concat([table, ends, forecasts, wagers], axis=1)
    put_home_first(stack, table)
    table["predicts"] = table[figure_columns(table) + price_columns(table)].notna().any(axis=1)
    _skip_undecided_fixtures(table)
    _mark_bets(table, settings)
    _check(stack, table)
    _name_default_model(table, settings, problems)
    problems.stop_on_errors()
    _settle_dates(stack, table, settings)
    table["game"] = game_numbers(stack, table)
    table = credit_prices(table, settings)
    by_row = table.groupby(["file", "row"])["has_unread_result"]
    table["has_unread_result"] = (
        by_row.transform("any") if table["has_unread_result"].any() else False
    )
    used = (table["lists_match"] | table["predicts"]).to_numpy()
    return Rows(table[used].reset_index(drop=True), _reports(stack, table))


def _may_be_a_result(cell: str) -> bool:
    return bool(cells.identifier(cell)) and not voids.stands_in_for_a_score(cell)


def _dividers(stack: StackedSheets) -> Array:
    """Rows with no team and no id, such as titles and totals."""
    home, away = (stack.satisfies(column, tidy) for column in ("home", "away"))
    return np.asarray(~(home | away | stack.satisfies("match_id", cells.identifier)))


def _byes(stack: StackedSheets, settings: ReadingSettings) -> Array:
    """Rows for a team that did not play. An archive stands, even if it counted one as a match."""
    real_teams = set(map(name_key, settings.teams))

    def is_bye(cell: str) -> bool:
        return loose_key(cell) in _BYES and name_key(cell) not in real_teams

    has_both = stack.satisfies("home", tidy) & stack.satisfies("away", tidy)
    byes = stack.satisfies("home", is_bye) | stack.satisfies("away", is_bye)
    byes |= stack.satisfies("status", is_bye) & ~has_both
    return np.asarray(byes & ~stack.of_sheet(lambda sheet: sheet.frozen))


def _settle_dates(stack: StackedSheets, table: pd.DataFrame, settings: ReadingSettings) -> None:
    is_ambiguous = stack.of_sheet(lambda sheet: sheet.zones(settings.timezone)[1] is None)
    table["utc"] = is_ambiguous & (table["offset"] == 0)
    align_dates(table)
    stack.report_cell(
        "date",
        table.index.isin(rows_needing_a_zone(table[table["lists_match"] | table["predicts"]])),
        lambda i: (
            f"is in UTC, but another file gives {stack.cell('home', i)} v {stack.cell('away', i)} "
            "plain dates, and they play on adjacent days. Say whose dates those are in "
            'sitegen.toml, as with timezone = "America/New_York".'
        ),
    )
    stack.problems.stop_on_errors()


def _match_columns(
    stack: StackedSheets, settings: ReadingSettings
) -> dict[str, Array | pd.Categorical]:
    day, time, offset = stack.moments("date", settings.timezone)
    for side in "home", "away":
        undecided = stack.satisfies(side, lambda cell: name_key(cell) in _UNDECIDED)
        stack.blank_out(undecided & stack.satisfies("match_id", cells.identifier), [side])
    home, away = stack.names(["home", "away"], key=loose_key, aliases=settings.teams)
    (competition,) = stack.names(
        ["competition"], key=loose_key, aliases=settings.competition_aliases
    )
    return {
        "competition": competition,
        "level": stack.names(["level"])[0],
        "season": stack.names(["season"], cells.season_label, cells.season_key)[0],
        "round": stack.names(["round"], cells.identifier, cells.round_key)[0],
        "match_id": stack.names(["match_id"], cells.identifier)[0],
        "home": home,
        "away": away,
        "day": day,
        "time": time,
        "offset": offset,
        "neutral": stack.values("neutral", cells.truth),
    }


def _forecast_columns(
    stack: StackedSheets, pick: Array, settings: ReadingSettings
) -> dict[str, Array | pd.Categorical]:
    times = {
        f"{name}_{part}": values
        for name, column in (("made", "predicted_at"), ("claimed", "claimed_at"))
        for part, values in zip(
            dates.Moment._fields, stack.moments(column, settings.timezone), strict=True
        )
    }
    return {
        "model": stack.names(["model"], aliases=settings.model_aliases)[0],
        "version": stack.names(["version"], lambda text: cells.identifier(text) and tidy(text))[0],
        **times,
        "other_bet": stack.satisfies("pick", is_other_bet) & np.isnan(pick),
        **quantities.forecasts(stack, pick, with_quotes=bool(settings.betting)),
        **{flag: stack.flags(flag, cells.truth) for flag in _FLAGS},
        "earlier": stack.values("earlier", cells.truth),
    }


def _skip_undecided_fixtures(table: pd.DataFrame) -> None:
    """Leaves out `TBD v TBD`, which holds a final's place in a fixture list."""
    home = codes(table["home"])
    same = (home >= 0) & (home == codes(table["away"]))
    table["lists_match"] &= ~(same & table["outcome"].isna().to_numpy())


def _mark_bets(table: pd.DataFrame, settings: ReadingSettings) -> None:
    """A bet lists its match, unless it has no result of its own and can follow a forecast."""
    table["has_bet"] = table["bet"].notna() if settings.betting else False
    if settings.betting:
        follows_a_forecast = table["predicts"] & table["bet_result"].isna()
        table["lists_match"] |= table["has_bet"] & ~follows_a_forecast
        table["bettor"] = table["model"].astype(object).fillna(_default_model(table, settings))


def _check(stack: StackedSheets, table: pd.DataFrame) -> None:
    used = (table["lists_match"] | table["predicts"]).to_numpy()
    home, away, match_id = (codes(table[column]) for column in ("home", "away", "match_id"))
    one_team = (home < 0) != (away < 0)
    stack.report(
        "rows with one team",
        used & one_team & (match_id < 0),
        lambda i: (
            f"{quoted(stack.cell('home', i) or stack.cell('away', i))} has no opponent. A row "
            "needs both home and away, or a match_id. Complete the row or remove it."
        ),
    )
    table.loc[one_team, ["home", "away"]] = np.nan
    stack.report(
        "teams that play themselves",
        used & (home >= 0) & (home == away),
        lambda i: (
            f"{quoted(stack.cell('home', i))} and {quoted(stack.cell('away', i))} are the same "
            "team. Correct the row or the alias. If they are two, give each a line under [teams]."
        ),
    )
    dated = stack.satisfies("date", cells.identifier) & ~stack.satisfies("date", "NaT".__eq__)
    in_round = (codes(table["season"]) >= 0) & (codes(table["round"]) >= 0)
    placeless = used & ~dated & ~in_round & (match_id < 0)
    says_more = table["predicts"] | table["has_bet"] | table["outcome"].notna()
    stray = placeless & ~says_more.to_numpy()
    table["lists_match"] &= ~stray
    stack.report(
        "stray rows",
        stray,
        lambda i: (
            f"{stack.cell('home', i)} v {stack.cell('away', i)} has no date, result or forecast, "
            "so it was skipped. Complete the row or remove it."
        ),
        warn=True,
    )
    stack.report(
        "rows with no date",
        placeless & ~stray,
        lambda i: (
            f"{stack.cell('home', i)} v {stack.cell('away', i)} has no date. Give it a date, a "
            "match_id, or both a season and a round (which `files` can take from the path)."
        ),
    )
    stack.report_cell(
        "date",
        (table["outcome"].notna() & (table["day"] > latest_day_begun())).to_numpy(),
        lambda i: (
            f"is still to come, yet {stack.cell('home', i)} v {stack.cell('away', i)} has a "
            "result. Correct the date, empty the scores, or tell real scores from placeholders "
            "with `played` in the file's [[sources]] table."
        ),
    )


def _default_model(table: pd.DataFrame, settings: ReadingSettings) -> str:
    """The name for rows that give none, as the data spell it or an alias renames it."""
    aliases = settings.model_aliases.items()
    shown: dict[str, str] = {name_key(name): name for name in table["model"].cat.categories}
    shown |= {name_key(other): tidy(name) for name, others in aliases for other in others}
    return shown.get(name_key(DEFAULT_MODEL), DEFAULT_MODEL)


def _name_default_model(table: pd.DataFrame, settings: ReadingSettings, problems: Problems) -> None:
    model = table["model"].where(table["predicts"])
    if (unnamed := table["predicts"] & model.isna()).any():
        default = _default_model(table, settings)
        model = model if default in model.cat.categories else model.cat.add_categories(default)
        model = model.mask(unnamed, default)
    table["model"] = model.cat.remove_unused_categories()
    if (count := len(table["model"].cat.categories)) > limits.MODELS:
        problems.errors.add(
            "models",
            f"The data name {count:,} models, over the limit of {limits.MODELS}. Check that the "
            "model column holds names; retrained copies of one model belong in `version`.",
        )


def _reports(stack: StackedSheets, table: pd.DataFrame) -> list[FileReport]:
    file, row = table["file"].to_numpy(), table["row"].to_numpy()

    def count(rows: Array) -> list[int]:
        return list(np.bincount(file[rows], minlength=len(stack.files)).tolist())

    lists, predicts = table["lists_match"].to_numpy(), table["predicts"].to_numpy()
    played = table["outcome"].notna().to_numpy()
    results, fixtures, predictions = count(lists & played), count(lists & ~played), count(predicts)
    used = np.flatnonzero(lists | predicts)
    distinct = count(used[group_numbers(file[used], row[used])[1]])
    voided = count(lists & table["voided"].to_numpy())
    unpriced, other_bets = (
        count((table[name] & ~table["quoted"]).to_numpy()) for name in ("unpriced", "other_bet")
    )
    first: dict[str, Sheet] = {}
    headers: dict[str, dict[str, list[str]]] = {}
    for sheet in stack.sheets:
        first.setdefault(sheet.label, sheet)
        for name, header in sheet.headers.items():
            spellings = headers.setdefault(sheet.label, {}).setdefault(name, [])
            spellings += [header] * (header not in spellings)
    return [
        FileReport(
            sheet.label,
            sheet.format,
            headers.get(sheet.label, {}),
            sheet.ignored,
            sheet.unit,
            results[number],
            fixtures[number],
            predictions[number],
            sheet.size - distinct[number],
            voided[number],
            unpriced[number],
            other_bets[number],
            sheet.like_a_result,
            sheet.frozen,
        )
        for number, sheet in enumerate(first.values())
    ]
