"""Which of a day's games between two teams each row is about."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers, sort_order
from sitegen.reading import cells
from sitegen.reading.dates import DAY
from sitegen.reading.stack import StackedSheets


def game_numbers(stack: StackedSheets, table: pd.DataFrame) -> Array:
    """Each row's game of the day, from 1; or -1 where neither it nor its source says."""
    stated = stack.values("doubleheader_game", cells.number)
    home, away = codes(table["home"]), codes(table["away"])
    counted = (
        stack.of_sheet(lambda sheet: sheet.source.doubleheaders) & (home >= 0) & np.isnan(stated)
    )
    game = np.nan_to_num(stated, nan=-1).astype(np.int64)
    game = np.where((game < 0) & ~counted, _games_on_one_utc_day(table), game)
    if not counted.any() and game.max(initial=0) < 2:
        return game

    def filled(column: str) -> Array:
        return table[column].fillna(-1).to_numpy()

    undated = table["day"].isna().to_numpy()
    when = (np.where(undated, codes(table[name]), -1) for name in ("season", "round"))
    meeting, _ = group_numbers(np.minimum(home, away), np.maximum(home, away), filled("day"), *when)
    # A row with a result and no forecast still belongs to the model that its cell names.
    model = codes(pd.Series(stack.names(["model"])[0]))
    series, _ = group_numbers(stack.sheet, meeting, codes(table["competition"]), model)
    lists, time = table["lists_match"].to_numpy(), filled("time")

    written = np.arange(len(table)) * np.where(_runs_newest_first(stack, table), -1, 1)

    def count_off(rows: Array, *keys: Array) -> None:
        """Numbers rows in order of kick-off where all have one, or else in their file's order."""
        group, _ = group_numbers(*(key[rows] for key in keys))
        untimed = np.bincount(group, time[rows] < 0)[group] > 0
        order = sort_order(group, np.where(untimed, 0, time[rows]), written[rows])
        game[np.flatnonzero(rows)[order]] = pd.Series(order).groupby(group[order]).cumcount() + 1

    count_off(counted & lists, series, filled("made_day"))
    games = np.zeros(meeting.max() + 1, dtype=np.int64)
    np.maximum.at(games, meeting[lists], game[lists])
    # A row for each listed game is one forecast of each. Any other number of rows may be
    # re-forecasts, so those with one time of prediction are counted together.
    one_each = np.bincount(series)[series] == games[meeting]
    made = (np.where(one_each, 0, filled(name)) for name in ("made_day", "made_time"))
    count_off(counted & ~lists, series, *made)

    # A record numbers games as that week's file did, which may have had only the later one.
    slot, _ = group_numbers(meeting, time)
    recorded = table["recorded"].to_numpy()
    timed = ~lists & (time >= 0) & (np.isnan(stated) | recorded)
    if ((numbered := timed & (game > 0)) & recorded).any():
        place = pd.Series(time[numbered]).groupby(meeting[numbered]).rank(method="dense")
        both = pd.DataFrame({"times": place, "games": game[numbered]})
        most = both.groupby(meeting[numbered]).transform("max")
        game[numbered] = np.where(most["times"] == most["games"], place, game[numbered])

    # A kick-off time that one listed game has settles it, whatever the row's place in its file.
    listed = pd.Series(game[lists]).groupby(slot[lists]).agg(["min", "max"]).reindex(slot)
    settled = timed & (listed["min"] == listed["max"]).to_numpy()
    game[settled] = listed["min"].to_numpy()[settled]
    return game


def _games_on_one_utc_day(table: pd.DataFrame) -> Array:
    """Numbers a night game and the next day's matinee 1 and 2, where they share a UTC date."""
    game = np.full(len(table), -1)
    timed = table[table["utc"] & table["home"].notna()]
    home, away = codes(timed["home"]), codes(timed["away"])
    meeting, _ = group_numbers(
        np.minimum(home, away), np.maximum(home, away), timed["day"].to_numpy()
    )
    by_file = timed["time"].groupby([meeting, timed["file"]])
    first, last = by_file.transform("min"), by_file.transform("max")
    midway = ((first + last) / 2).where(last - first > DAY / 2).groupby(meeting).transform("max")
    game[timed.index] = np.where(midway.isna(), -1, 1 + (timed["time"] > midway))
    return game


def _runs_newest_first(stack: StackedSheets, table: pd.DataFrame) -> Array:
    """Whether each row's sheet goes back in time, a few postponed matches aside."""
    step = table["day"].dropna().groupby(stack.sheet[table["day"].notna()]).diff()
    back, on = (
        np.bincount(stack.sheet[step.index], moves, len(stack.sheets))
        for moves in (step < 0, step > 0)
    )
    return np.asarray((back > 3 * on)[stack.sheet])
