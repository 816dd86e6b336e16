"""Dates that kept the old year after New Year, as when a script adds the season's to "5 Jan"."""

import pandas as pd

from sitegen.basics.problems import Problems
from sitegen.matching.calendar import as_dates
from sitegen.matching.doubts import Confirmed
from sitegen.reading.rows import Rows

_FEWEST = 3
_DAYS_OF_WINTER_BREAK = 45


def refuse_stale_years(rows: Rows, confirmed: Confirmed, problems: Problems) -> None:
    table = rows.table
    dated = table[table["day"].notna() & table["home"].notna() & ~table["frozen"]]
    dates = pd.DatetimeIndex(as_dates(dated["day"].to_numpy()))
    if not {1, 12} <= set(dates.month.unique()):
        return
    dated = dated[["file", "row", "competition", "season", "home", "away", "predicts", "outcome"]]
    dated = dated.assign(date=dates, year=dates.year, month=dates.month)
    found = dated.loc[[*_steps_back_to_january(dated), *_forecast_a_year_later(dated)]]
    problems.errors.add_each(
        "dates a year early",
        confirmed.without(found.drop_duplicates(["file", "year"]).index.to_numpy()),
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} seems to follow the matches of December "
            f"{dated['year'][row]}, so from January on this file's dates are a year early. Correct "
            f"the year in each of those rows. If they are right, {confirmed.how(row)}"
        ),
    )


def _steps_back_to_january(dated: pd.DataFrame) -> list[int]:
    """The rows of a list in order of play that go from December back to that year's January."""
    rows = dated.drop_duplicates(["file", "row"])
    lists = rows.groupby(["file", "competition", "season"], dropna=False, observed=True).ngroup()
    step = rows["date"].groupby(lists).diff().dt.days
    is_a_year_back = (step.abs() - 365).between(-_DAYS_OF_WINTER_BREAK, 0)
    same_year = rows["year"] == rows["year"].groupby(lists).shift()
    found = []
    for number in lists[is_a_year_back & same_year].unique():
        own, steps = rows[lists == number], step[lists == number]
        newest_first = (steps < 0).sum() > (steps > 0).sum()
        found += _first_stale_rows(own.iloc[::-1] if newest_first else own)
    return found


def _first_stale_rows(rows: pd.DataFrame) -> list[int]:
    """The rows at which a list's year goes stale. One by team or model only repeats dates."""
    found = []
    for _, year in rows.groupby("year"):
        goes_back = year["date"].diff().dt.days < -2 * _DAYS_OF_WINTER_BREAK
        before, after = year[goes_back.cumsum() == 0], year[goes_back.cumsum() > 0]
        if goes_back.sum() != 1 or min(len(before), len(after)) < _FEWEST:
            continue
        same_teams = after["home"].isin([*before["home"], *before["away"]]).mean() > 0.5
        if same_teams and after["date"].max() < before["date"].min():
            found.append(after.index[0])
    return found


def _forecast_a_year_later(dated: pd.DataFrame) -> list[int]:
    """Results with no forecast, of which the forecasts have no result and are a year later."""
    keys = ["home", "away", "date"]
    results, forecasts = dated[dated["outcome"].notna()], dated[dated["predicts"]]
    has_forecast = _is_among(results[keys], forecasts[keys])
    if has_forecast.all():
        return []
    waiting = forecasts.loc[~_is_among(forecasts[keys], results[keys]), keys]
    waiting["date"] -= pd.DateOffset(years=1)
    stale = results[~has_forecast & _is_among(results[keys], waiting) & (results["month"] <= 6)]
    # Last year's results beside this year's forecasts have no such autumn.
    autumn = results[has_forecast & (results["month"] >= 11)]
    stale = stale[_is_among(stale[["file", "year"]], autumn[["file", "year"]])]
    return stale.sort_values("date").index.tolist() if len(stale) >= _FEWEST else []


def _is_among(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series[bool]:
    found = rows.merge(others.drop_duplicates().assign(found=True), how="left")["found"]
    return found.notna().set_axis(rows.index)
