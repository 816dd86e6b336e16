"""The one typed table that holds every row of every file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from sitegen import columns, limits
from sitegen.arrays import Array, codes, group_numbers
from sitegen.config import Settings
from sitegen.names import name_key, tidy
from sitegen.problems import Problems, quoted
from sitegen.reading import cells, dates, quantities
from sitegen.reading.games import game_numbers
from sitegen.reading.sheets import Sheet
from sitegen.reading.stack import Stack

DEFAULT_MODEL = "Model"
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
    frozen: bool


@dataclass(frozen=True)
class Rows:
    """`table` has names as categoricals and the rest as numbers, with NaN where unstated.

    A row that `lists` a match is a result or a fixture; one that `predicts` holds a forecast.
    """

    table: pd.DataFrame
    files: list[FileReport]

    def place(self, index: int) -> str:
        file = self.files[self.table["file"].iat[index]]
        return f"{file.label}, {file.unit} {self.table['row'].iat[index]}"

    def fixture(self, index: int) -> str:
        """The match that a row is about, in words."""
        row = self.table.iloc[index]
        teams = (
            f"match {row['match_id']}" if pd.isna(row["home"]) else f"{row['home']} v {row['away']}"
        )
        if pd.notna(row["day"]):
            return f"{teams} on {dates.iso(row['day'])}"
        return teams if pd.isna(row["round"]) else f"{teams} in round {row['round']}"


def latest_day_begun() -> int:
    return (datetime.now(UTC) + _EARLIEST_ZONE).toordinal()


def type_rows(sheets: Sequence[Sheet], settings: Settings, problems: Problems) -> Rows:
    stack = Stack(sheets, problems)
    skipped = _dividers(stack)
    stack.blank_out(skipped, columns.STANDARD)
    table = pd.DataFrame(
        {"file": stack.file, "row": stack.row, "frozen": stack.of_sheet(lambda s: s.frozen)}
        | _match_columns(stack, settings)
        | quantities.results(stack)
        | _forecast_columns(stack, settings),
        copy=False,
    )
    table["predicts"] = table[["home_prob", "margin", "pick"]].notna().any(axis=1)
    table["lists"] = stack.of_sheet(lambda sheet: sheet.lists_matches) & ~skipped
    _skip_undecided_fixtures(table)
    _check(stack, table)
    _name_default_model(table, problems)
    problems.stop_on_errors()
    table["game"] = game_numbers(stack, table)
    used = (table["lists"] | table["predicts"]).to_numpy()
    return Rows(table[used].reset_index(drop=True), _reports(stack, table))


def _dividers(stack: Stack) -> Array:
    """Rows with no team and no id, and repeats of the header."""
    home, away = (stack.satisfies(column, tidy) for column in ("home", "away"))
    skipped = ~(home | away | stack.satisfies("match_id", cells.identifier))
    repeats = np.ones(len(stack), dtype=bool)
    for column in "home", "away":
        headers = {sheet.headers.get(column) for sheet in stack.sheets}
        repeats &= stack.satisfies(column, headers.__contains__)
    # Teams may be called Home and Away, but no match is played on a day called Date.
    headers = {sheet.headers.get("date") for sheet in stack.sheets}
    return np.asarray(skipped | (repeats & stack.satisfies("date", headers.__contains__)))


def _match_columns(stack: Stack, settings: Settings) -> dict[str, Array | pd.Categorical]:
    day, time, offset = stack.moments("date", settings.timezone)
    home, away = stack.names(["home", "away"], aliases=settings.teams)
    return {
        "competition": stack.names(["competition"], aliases=settings.competition_aliases)[0],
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


def _forecast_columns(stack: Stack, settings: Settings) -> dict[str, Array | pd.Categorical]:
    made_day, made_time, made_offset = stack.moments("predicted_at", settings.timezone)
    home_prob, draw_prob = quantities.probabilities(stack)
    teams = {name_key(team) for side in ("home", "away") for team in stack.text(side)[1]}

    def pick(text: str) -> str:
        # `NA` is a missing pick, unless a team has that name.
        return tidy(text) if name_key(text) in teams or cells.identifier(text) else ""

    return {
        "model": stack.names(["model"])[0],
        "version": stack.names(["version"], lambda text: cells.identifier(text) and tidy(text))[0],
        "made_day": made_day,
        "made_time": made_time,
        "made_offset": made_offset,
        "pick": stack.names(["pick"], pick, aliases=settings.teams)[0],
        "home_prob": home_prob,
        "draw_prob": draw_prob,
        "margin": quantities.predicted_margin(stack),
        **{
            flag: stack.flags(flag, cells.truth)
            for flag in ("hindsight", "backtest", "prob_derived", "margin_derived", "scored")
        },
    }


def _skip_undecided_fixtures(table: pd.DataFrame) -> None:
    """`TBD v TBD` holds a final's place in a fixture list."""
    home = codes(table["home"])
    same = (home >= 0) & (home == codes(table["away"]))
    table["lists"] &= ~(same & table["outcome"].isna().to_numpy())


def _check(stack: Stack, table: pd.DataFrame) -> None:
    used = (table["lists"] | table["predicts"]).to_numpy()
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
            "team. Correct the row, or the alias under [teams]."
        ),
    )
    dated = stack.satisfies("date", cells.identifier) & ~stack.satisfies("date", "NaT".__eq__)
    in_round = (codes(table["season"]) >= 0) & (codes(table["round"]) >= 0)
    stack.report(
        "rows with no date",
        used & ~dated & ~in_round & (match_id < 0),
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


def _name_default_model(table: pd.DataFrame, problems: Problems) -> None:
    model = table["model"].where(table["predicts"])
    if (unnamed := table["predicts"] & model.isna()).any():
        spellings = [
            name for name in model.cat.categories if name_key(name) == name_key(DEFAULT_MODEL)
        ]
        model = model if spellings else model.cat.add_categories(DEFAULT_MODEL)
        model = model.mask(unnamed, spellings[0] if spellings else DEFAULT_MODEL)
    table["model"] = model.cat.remove_unused_categories()
    if (count := len(table["model"].cat.categories)) > limits.MODELS:
        problems.errors.add(
            "models",
            f"The data name {count:,} models, over the limit of {limits.MODELS}. Check that the "
            "model column holds names; retrained copies of one model belong in `version`.",
        )


def _reports(stack: Stack, table: pd.DataFrame) -> list[FileReport]:
    def count(rows: Array) -> list[int]:
        return list(np.bincount(stack.file[rows], minlength=len(stack.files)).tolist())

    lists, predicts = table["lists"].to_numpy(), table["predicts"].to_numpy()
    played = table["outcome"].notna().to_numpy()
    results, fixtures, predictions = count(lists & played), count(lists & ~played), count(predicts)
    used = np.flatnonzero(lists | predicts)
    distinct = count(used[group_numbers(stack.file[used], stack.row[used])[1]])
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
            sheet.frozen,
        )
        for number, sheet in enumerate(first.values())
    ]
