"""Forecasts of a draw cannot be scored until it is known which score counts."""

import pandas as pd

from sitegen.basics.problems import Problems
from sitegen.matching.doubts import Confirmed
from sitegen.matching.identity import unordered
from sitegen.matching.links import Links
from sitegen.reading.rows import Rows
from sitegen.targets.sides import DRAW

_DAYS_BETWEEN_LEGS = 22


def check_extra_time(
    rows: Rows, links: Links, matches: pd.DataFrame, confirmed: Confirmed, problems: Problems
) -> None:
    table = rows.table.assign(match=links.listed)
    draws_forecast = links.predicted[(table["draw_prob"] > 0) | (table["pick"] == DRAW)]
    is_open = table["match"].isin(draws_forecast) & table["match"].isin(
        matches.index[~matches["frozen"]]
    )
    problems.errors.add_each(
        "scores after extra time",
        table[table["unsettled_extra_time"] & is_open].drop_duplicates("match").index,
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} was decided after extra time, and its "
            "forecast allows for a draw. Say which score counts, at the top of sitegen.toml: "
            'score_after = "regular-time", as in the usual home-draw-away market, or "extra-time".'
        ),
    )
    assumed = table[table["assumed_level"] & table["lists_match"] & table["day"].notna()]
    problems.errors.add_each(
        "second legs that went to extra time",
        confirmed.without(_second_legs(assumed, matches).to_numpy()) if len(assumed) else [],
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} went to extra time, but may be a second leg, "
            "and so not have been level before it. Give regular_home_score and regular_away_score. "
            f"If it was level, {confirmed.how(row)}"
        ),
    )


def _second_legs(rows: pd.DataFrame, matches: pd.DataFrame) -> pd.Index:
    """The rows whose teams had just met, at the other's home, in a match that one of them won."""

    def meetings(table: pd.DataFrame) -> pd.DataFrame:
        return unordered(table).assign(
            day=table["day"], competition=table["competition"].astype(str)
        )

    decided = matches[matches["outcome"].isin([0, 1]) & ~matches["no_home"]]
    own = meetings(matches.iloc[rows["match"]].set_axis(rows.index)).reset_index(names="row")
    pairs = own.merge(
        meetings(decided), on=["one", "other", "competition"], suffixes=("", "_first")
    )
    just_before = (pairs["day"] - pairs["day_first"]).between(3, _DAYS_BETWEEN_LEGS)
    second_legs = pairs[just_before & (pairs["side"] != pairs["side_first"])]
    return second_legs.set_index("row").index.unique()
