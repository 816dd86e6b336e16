"""Finding each forecast, which side it speaks of, and whose it is."""

from collections.abc import Iterator

from sitegen.basics.wording import quoted
from sitegen.reading.market import MARKET
from sitegen.settings.columns import header_key
from sitegen.starter.inference.chances import as_chances, find_sideless_chances, speaks_of_chance
from sitegen.starter.inference.column import Column
from sitegen.starter.inference.forecast import NEVER, OWN, Forecast, is_new_and_about_the_winner
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.margins import (
    find_margins,
    find_predicted_scores,
    find_score_cells,
    may_be_margin,
)
from sitegen.starter.inference.models import group_by_model, map_models
from sitegen.starter.inference.picks import find_picks, find_tipsters
from sitegen.starter.inference.score_results import margin_in_cell
from sitegen.starter.proposal import COLUMNS, Option, Question
from sitegen.targets import TARGETS


def find_forecasts(log: Log, sided: list[Forecast]) -> None:
    sided = [f for f in sided if log.used.isdisjoint(f.columns.values())]
    found: list[Forecast] = []
    spoken_for = {column for forecast in sided for column in forecast.columns.values()}

    def admit(forecast: Forecast) -> None:
        spoken_for.update(forecast.columns.values())
        if is_new_and_about_the_winner(log, forecast, found):
            found.append(forecast)

    def left() -> list[Column]:
        return [c for c in log.free if c not in spoken_for and not c.says(*NEVER)]

    for forecast in sided:
        admit(forecast)
    for forecast in find_tipsters(log, [c for c in log.free if c not in spoken_for], found):
        spoken_for.add(forecast.column)
        found.append(forecast)
    of_margins = find_predicted_scores, find_score_cells, find_margins
    for finder in find_picks, find_sideless_chances, *of_margins:
        for forecast in finder(log, left(), found):
            admit(forecast)
    map_models(log, group_by_model(log, found))
    _keep_standard_columns(log)


def _keep_standard_columns(log: Log) -> None:
    """Maps the columns beyond the winner that have sitegen's own names, such as predicted_total."""
    beyond = (target for target in TARGETS if not target.is_about_the_winner)
    names = {name for target in beyond for name in (*target.columns, *target.other_headers)}
    own = {header_key(c.name): c for c in log.free if header_key(c.name) in names and c.is_numeric}
    if "over_line" not in own:
        own.pop("over_prob", None)  # which would stop the build
    first_model = next(iter(log.proposal.models.values()), None)
    for name, column in own.items():
        if first_model is None:
            log.map(name, column)
        else:
            first_model[name] = column.name
            log.take(column)
        if name != "total_line":
            log.forecasts.append(column.numbers)


def ask_if_none(logs: list[Log]) -> None:
    """Asks about columns that sound like forecasts, if none but a bookmaker's was found."""
    for log in logs:
        names = [*log.proposal.models, log.proposal.source.get("set", {}).get("model", "")][
            : max(len(log.proposal.models), 1)
        ]
        if log.forecasts and not all(name.startswith(MARKET) for name in names):
            return
    for log in sorted(logs, key=lambda log: log.has_own_results):
        options = [
            option
            for c in log.free
            if not c.says(*NEVER) and (not log.forecasts or c.says(*OWN))
            for option in _readings(log, c)
        ]
        if options and not log.proposal.models:
            text = f"Which of these is a forecast in {quoted(log.labels[0])}?"
            none = Option("pick", "", "none of them")
            log.proposal.questions.append(Question(text, COLUMNS, [*options[:9], none]))
            return


def _readings(log: Log, column: Column) -> Iterator[Option]:
    if as_chances(column) is not None and (speaks_of_chance(column) or column.known.max() <= 1):
        for side in "home", "away":
            yield Option(
                f"{side}_prob", column.name, f"{column.samples} is the {side} side's chance"
            )
    elif may_be_margin(column):
        yield Option("predicted_margin", column.name, f"{column.samples}: 3.5 means home by 3.5")
        yield Option("home_spread", column.name, f"{column.samples}: -3.5 means home by 3.5")
    elif (
        column.says(*OWN)
        and not column.says("odds")
        and (not column.is_numeric or len(column.distinct) <= 3)
    ):
        name = "predicted_score" if margin_in_cell(log, column) else "pick"
        yield Option(name, column.name, column.samples)
