"""Finding each forecast, which side it speaks of, and whose it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np

from sitegen.arrays import Array, first_known
from sitegen.problems import quoted
from sitegen.reading import cells
from sitegen.reading.market import MARKET
from sitegen.reading.rows import DEFAULT_MODEL
from sitegen.reading.sides import AWAY, DRAW, HOME, is_other_bet
from sitegen.starter.inference import results
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import COLUMNS, Option, Question
from sitegen.vocabulary import meanings_of

CHANCE, MARGIN, PICK = "chance", "margin", "pick"
_PREFIX = {HOME: "home", DRAW: "draw", AWAY: "away"}
_NEVER = ("other", "actual", "correct", "id", "date", "season", "round", "status", "afterwards")
_OWN = ("predicted", "method", "pick")


@dataclass
class Forecast:
    kind: str
    lean: Array  # a home chance, a margin, or a pick as 1, 0.5 or 0
    columns: dict[str, Column]
    owner: str = ""
    draw: Array | None = None
    source: dict[str, dict[str, object]] = field(default_factory=dict)
    of_pick: "Forecast | None" = None

    @property
    def column(self) -> Column:
        return next(iter(self.columns.values()))

    @property
    def signed(self) -> Array:
        return self.lean if self.kind == MARGIN else self.lean - 0.5


def _owner(log: Log, column: Column, is_price: bool = False) -> str:
    """The words of a header that say neither what it holds nor of which side."""
    stem = log.side_in_header(column)[1]
    says_odds = column.says("odds") and not (column.says("probability") and "ml" in stem)
    siblings = (
        other for other in log.columns if other.words and other.words[:-1] == column.words[:-1]
    )
    # In t1_win_elo, t1_win_player and so on, the last word is a name, whatever else it may mean.
    is_named_last = (
        sum(not meanings_of(*other.words[-1:]) and len(other.words[-1]) > 1 for other in siblings)
        > 1
    )
    is_market = (column.says("market") or says_odds or is_price) and not column.says(*_OWN)
    generic = ("market", "mkt", "implied", "imp", "book", "books")
    own = [
        w
        for w in stem
        if (not meanings_of(w) and len(w) + w.isdigit() > 1)
        or (meanings_of(w) & {"method", "market"} and w not in generic)
    ]
    own = own or list(stem[-1:]) * (is_named_last and len(stem) > 1)
    return "-".join([MARKET] * is_market + own)


def _chances(column: Column) -> Array | None:
    """A column of probabilities, as fractions. Only 0, a half and 1 are never that."""
    if not column.is_numeric or column.known.min() < 0 or set(column.known) <= {0, 0.5, 1}:
        return None
    if column.known.max() <= 1:
        return column.numbers
    is_ranked = column.is_whole and column.known.max() < 45
    if (
        column.known.max() <= 100
        and np.median(column.known) > 3
        and not is_ranked
        and not column.says("score")
    ):
        return column.numbers / 100
    return None


def _speaks_of_chance(column: Column) -> bool:
    if column.says(*_NEVER, "score", "spread", "margin", "expected_goals"):
        return False
    return column.says(
        "probability", "confidence", "win", "market", "draw", *_OWN
    ) or "%" in "".join(column.distinct[:1])


def find_sided_chances(log: Log) -> list[Forecast]:
    """Chances and odds whose headers give their side. They are the first evidence for the rest."""
    values = {
        c: p
        for c in log.free
        if not c.says(*_NEVER, "score", "spread", "margin", "expected_goals")
        and (p := _chances(c)) is not None
    }
    found = []
    for twins in log.twins(list(values)):
        p = {side: values[column] for side, column in twins.items()}
        total, first = sum(p.values()), twins.get(HOME) or twins.get(AWAY)
        if first is None:
            continue
        rows = ~np.isnan(p.get(HOME, total) + p.get(AWAY, total))
        draw = p.get(DRAW)
        if {HOME, AWAY} <= p.keys():
            whole = p[HOME] + p[AWAY] + (0 if draw is None else np.nan_to_num(draw))
            if share(np.abs(whole - 1) <= 0.0201, rows) < 0.9:
                leaves_a_draw = draw is None and share((whole > 0.55) & (whole < 0.98), rows) > 0.97
                if not (leaves_a_draw and first.says("probability") and "pct" not in first.words):
                    continue
                draw = 1 - whole
            elif (np.abs(whole - 1) > 0.0201).any():
                del twins[AWAY]  # a few rows that do not add up would stop the build
        elif (
            not _speaks_of_chance(first)
            or first.says("confidence")
            or ("pct" in first.words and not first.says(*_OWN))
        ):
            continue
        half_draw = 0 if draw is None else np.nan_to_num(draw) / 2
        lean = p[HOME] + half_draw if HOME in p else 1 - p[AWAY] - half_draw
        columns = {f"{_PREFIX[side]}_prob": twins[side] for side in _PREFIX if side in twins}
        found.append(Forecast(CHANCE, lean, columns, _owner(log, first), draw))
    found += _odds(log)
    found.sort(
        key=lambda f: (
            f.owner.startswith(MARKET),
            bool(f.owner),
            -len(f.columns),
            -(~np.isnan(f.lean)).sum(),
        )
    )
    for forecast in found[:1]:
        log.lean = forecast.lean
        log.draw_chance = log.draw_chance if forecast.draw is None else forecast.draw
    return found


def _odds(log: Log) -> Iterator[Forecast]:
    priced = [
        c
        for c in log.free
        if c.is_numeric
        and not c.says(*_NEVER, "spread", "score", "probability", "margin", "expected_goals")
    ]
    for twins in log.twins(priced):
        if not {HOME, AWAY} <= twins.keys() or not (
            twins[HOME].says("odds", "market") or DRAW in twins
        ):
            continue
        prices = {side: np.where(c.numbers == 0, np.nan, c.numbers) for side, c in twins.items()}
        every = np.concatenate([price[~np.isnan(price)] for price in prices.values()])
        is_american = (np.abs(every) >= 100).all()
        if not len(every) or not (is_american or (every >= 1).all()):
            continue
        implied = {
            side: np.where(x > 0, 100 / (np.abs(x) + 100), np.abs(x) / (np.abs(x) + 100))
            if is_american
            else 1 / x
            for side, x in prices.items()
        }
        book = sum(implied.values())
        if share((book > 0.93) & (book < 1.3), ~np.isnan(book + log.file * 0)) > 0.9:
            draw = implied[DRAW] / book if DRAW in implied else None
            lean = implied[HOME] / book + (0 if draw is None else draw / 2)
            kind = "moneyline" if is_american else "odds"
            columns = {f"{_PREFIX[side]}_{kind}": twins[side] for side in _PREFIX if side in twins}
            yield Forecast(CHANCE, lean, columns, _owner(log, twins[HOME], is_price=True), draw)


def find_forecasts(log: Log, sided: list[Forecast]) -> None:
    sided = [f for f in sided if log.used.isdisjoint(f.columns.values())]
    found: list[Forecast] = []
    spoken_for = {column for forecast in sided for column in forecast.columns.values()}

    def admit(forecast: Forecast) -> None:
        spoken_for.update(forecast.columns.values())
        if _is_new_and_about_the_winner(log, forecast, found):
            found.append(forecast)

    def left() -> list[Column]:
        return [c for c in log.free if c not in spoken_for and not c.says(*_NEVER)]

    for forecast in sided:
        admit(forecast)
    for forecast in _tipsters(log, [c for c in log.free if c not in spoken_for], found):
        spoken_for.add(forecast.column)
        found.append(forecast)
    for finder in _picks, _sideless_chances, _predicted_scores, _margins:
        for forecast in finder(log, left(), found):
            admit(forecast)
    _write(log, _by_model(log, found))


def _is_new_and_about_the_winner(log: Log, new: Forecast, found: list[Forecast]) -> bool:
    """A real forecast moves with the others, repeats none of them, and is not the result again."""
    both = ~np.isnan(new.signed + log.outcome) & (log.outcome != 0.5) & (new.signed != 0)
    if both.sum() >= 25 and share((new.signed > 0) == (log.outcome > 0.5), both) > 0.98:
        return False
    is_known = ~np.isnan(new.lean + log.margin)
    if new.kind == MARGIN and is_known.sum() >= 5 and share(new.lean == log.margin, is_known) > 0.9:
        return False
    for old in found:
        rows = ~np.isnan(new.lean + old.lean)
        tolerance = 0.11 if new.kind == MARGIN else 0.006
        is_copy = (
            old.kind == new.kind and share(np.abs(new.lean - old.lean) <= tolerance, rows) > 0.98
        )
        if (
            is_copy
            and rows.sum() >= 0.9 * (~np.isnan(new.lean)).sum()
            and (new.kind != PICK or (rows.sum() > 20 and new.owner == old.owner))
        ):
            return False
    yardsticks = [
        old for old in found if old.kind != PICK and (~np.isnan(new.lean + old.lean)).sum() >= 20
    ]
    is_plainly_named = (
        new.kind == PICK
        or new.column.says("win", "winner")
        or (len(new.columns) > 1 and new.kind == CHANCE)
    )
    return not yardsticks or max(correlation(new.signed, old.signed)[0] for old in yardsticks) > (
        -0.1 if is_plainly_named else 0.3
    )


def _direction(log: Log, values: Array, found: list[Forecast], expected: int = 0) -> int:
    """1 if the values rise with the home side's prospects, -1 if they fall, and 0 if unsure.

    Results alone must be overwhelming, or a bad model would be turned into a good one.
    """
    tests = [correlation(values, other.signed) for other in found]
    r, z = max(tests, key=lambda test: abs(test[1]), default=(0.0, 0.0))
    if abs(r) > 0.4 and abs(z) > 3:
        return int(np.sign(r))
    z = correlation(
        values,
        first_known(log.margin, log.outcome) if not np.isnan(log.margin).all() else log.outcome,
    )[1]
    if abs(z) > (4 if expected and expected * z < 0 else 3):
        return int(np.sign(z))
    return expected if expected * z > -1 and not expected * r < -0.2 else 0


def _tipsters(log: Log, columns: list[Column], found: list[Forecast]) -> list[Forecast]:
    """Columns of picks or scores under people's names. A name may happen to be a known word."""
    tips = []
    for column in columns:
        if column.is_numeric or column.says(
            "actual",
            "result",
            "winner",
            "loser",
            "venue",
            "home",
            "away",
            "favourite",
            "score",
            *_OWN,
        ):
            continue
        if results.names_a_side(log, column):
            lean = results.as_outcome(log.sides(column))
            tips.append(Forecast(PICK, lean, {"pick": column}, column.name))
        elif not log.lists_away_first and (cell := results.margin_in_cell(log, column)):
            tips.append(Forecast(MARGIN, cell[0], {"predicted_score": column}, column.name))
    people = [tip for tip in tips if not tip.column.meanings]
    has_others = found or any(column.says(*_OWN) for column in columns)
    chosen = tips if len(people) >= 5 else people if len(people) > 1 or not has_others else []
    return [tip for tip in chosen if _is_new_and_about_the_winner(log, tip, [])]


def _picks(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    named = [
        c
        for c in columns
        if not c.says("spread", "margin", "score", "probability", "loser", "venue")
    ]
    plain = [
        c
        for c in named
        if c.says("favourite", *_OWN) or (c.says("winner") and not c.says("result"))
    ]
    has_a_line = any(column.says("spread") for column in log.columns)
    if not (plain or has_a_line or any(not f.owner.startswith(MARKET) for f in found)):
        plain = [
            c
            for c in log.free
            if "bet" in c.words and not c.is_numeric and results.names_a_side(log, c)
        ][:1]
    for column in plain:
        owner = _owner(log, column, is_price=column.says("favourite") and has_a_line)
        if (
            np.mean([is_other_bet(text) for text in column.cells[column.filled][:500]]) > 0.1
            and not column.is_numeric
        ):
            continue
        if results.names_a_side(log, column):
            yield Forecast(PICK, results.as_outcome(log.sides(column)), {"pick": column}, owner)
        elif (
            2 <= len(column.distinct) <= 3
            and not _is_one_sides_score(log, column)
            and (code := _pick_codes(log, column))
        ):
            outcome = {
                text: {"home": 1, "draw": 0.5, "away": 0}[side] for side, text in code.items()
            }
            lean = np.array([outcome.get(cells.plain_label(text), np.nan) for text in column.cells])
            yield Forecast(
                PICK, lean, {"pick": column}, owner, source={"codes": {column.name: code}}
            )


def _is_one_sides_score(log: Log, column: Column) -> bool:
    pairs = results.score_pairs(log, log.columns)
    return any(
        column in pair.values() and max(c.known.max() for c in pair.values()) > 1 for pair in pairs
    )


def _pick_codes(log: Log, column: Column) -> dict[str, str] | None:
    """What a coded pick means: what the chances favour, or as its header or the result's codes say."""
    texts = sorted({cells.plain_label(text) for text in column.distinct})
    labels = np.array([cells.plain_label(text) for text in column.cells], dtype=object)
    favoured = np.where(log.lean > 0.5, "home", np.where(log.lean < 0.5, "away", ""))
    codes = [
        dict(zip(sides, texts, strict=True))
        for sides in permutations(("home", "away", "draw"), len(texts))
    ]

    def agreement(code: dict[str, str]) -> tuple[int, float]:
        right = np.any(
            [(favoured == side) & (labels == text) for side, text in code.items()], axis=0
        )
        return right.sum(), share(
            right, (favoured != "") & column.filled & (labels != code.get("draw"))
        )

    best = max(codes, key=lambda code: agreement(code)[0])
    if {"home", "away"} <= best.keys() and agreement(best)[0] >= 8 and agreement(best)[1] > 0.9:
        return best
    if not np.isnan(log.lean).all():
        return None
    side = log.side_in_header(column)[0]
    truths = {
        text: cells.outcome(text)
        for text in texts
        if text.casefold() in ("0", "1", "true", "false", "yes", "no")
    }
    if side in (HOME, AWAY) and len(truths) == len(texts) == 2:
        return {
            "home" if (truth == 1) == (side == HOME) else "away": text
            for text, truth in truths.items()
        }
    for other in log.columns if len(truths) == len(texts) == 2 else ():
        if other.says("result", "actual", "winner") and other is not column and other.is_numeric:
            rows = np.isin(log.outcome, (0, 1))
            if share(other.numbers == log.outcome, rows) == 1:
                return {"home" if truth else "away": text for text, truth in truths.items()}
    return next(
        (
            code
            for code in log.proposal.source.get("codes", {}).values()
            if set(texts) <= set(code.values())
        ),
        None,
    )


def _pick_for(column: Column, owner: str, found: list[Forecast]) -> Forecast | None:
    picks = [f for f in found if f.kind == PICK]
    own = [f for f in picks if f.owner == owner] or [
        f for f in picks if f.column.says("favourite") == column.says("favourite", "spread")
    ]
    return own[0] if own and (len(own) == 1 or own[0].owner == owner) else None


def _sideless_chances(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    draws, played = (log.outcome == 0.5).sum(), (~np.isnan(log.outcome)).sum()
    has_draws = (
        draws > 2 + 0.04 * played or draws > played / 6 or not np.isnan(log.draw_chance).all()
    )
    for column in sorted(columns, key=lambda c: not c.says("probability")):
        p = _chances(column)
        if p is None or log.side_in_header(column)[0] or not _speaks_of_chance(column):
            continue
        owner = _owner(log, column)
        pick = _pick_for(column, owner, found)
        is_taken = any(f.kind == CHANCE and f.owner == owner for f in found)
        known = ~np.isnan(p)
        is_favourites = share(p >= 0.47, known) > 0.93 or column.says(
            "confidence", "pick", "favourite"
        )
        if is_favourites or (pick and _follows_the_pick(log, p, pick.lean)):
            is_a_chance = not is_favourites or (
                share(p >= 0.4, known) > 0.95 and np.median(p[known]) >= 0.5
            )
            # With three outcomes, one chance does not give the others.
            if pick and is_a_chance and not is_taken and not has_draws and 0.5 not in pick.lean:
                lean = np.select([pick.lean == 1, pick.lean == 0], [p, 1 - p], np.nan)
                yield Forecast(
                    CHANCE, lean, {"pick_prob": column}, owner or pick.owner, of_pick=pick
                )
            continue
        is_the_first_teams = "at_home" in log.roles or "loser" in log.roles
        direction = 1 if is_the_first_teams else _direction(log, p, found)
        if direction and not (is_taken and not column.says("probability", *_OWN)):
            name = "home_prob" if direction > 0 else "away_prob"
            yield Forecast(CHANCE, p if direction > 0 else 1 - p, {name: column}, owner)


def _follows_the_pick(log: Log, p: Array, pick: Array) -> bool:
    """Whether a chance says more of the pick being right than of the home side winning."""
    agreement = share((p > 0.5) == (pick == 1), np.isin(pick, (0, 1)) & ~np.isnan(p))
    right = np.where(np.isnan(pick + log.outcome), np.nan, pick == log.outcome)
    as_home = abs(correlation(p, log.outcome)[1])
    return 0.1 < agreement < 0.9 and correlation(p, right)[1] > max(as_home, 2)


def _predicted_scores(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    def is_foreseen(column: Column) -> bool:
        is_fractional = column.says("score") and not column.is_whole
        return (column.says("expected_goals", *_OWN) or is_fractional) and not column.says(
            "probability", "odds", "win", "spread", "margin"
        )

    pairs = results.score_pairs(log, [c for c in columns if is_foreseen(c)])
    for twins in sorted(pairs, key=lambda pair: pair[HOME].is_whole):
        home, away = twins[HOME], twins[AWAY]
        margin, is_rating = home.numbers - away.numbers, np.median(home.known) > 400
        r = max((correlation(margin, f.signed)[0] for f in found if f.kind == CHANCE), default=0)
        is_plain = home.says("predicted", "pick") and (
            home.says("score", "expected_goals") or not _owner(log, home)
        )
        # Expected goals are as often a record of the match as a forecast of it.
        if not is_rating and (is_plain or (r > 0.8 and home.says("score", "expected_goals"))):
            columns_ = {"predicted_home_score": home, "predicted_away_score": away}
            yield Forecast(MARGIN, margin, columns_, _owner(log, home))
    for column in columns:
        if column.says("score", *_OWN) and (cell := results.margin_in_cell(log, column)):
            margin, is_named = cell
            pick = _pick_for(column, _owner(log, column), found)
            order = (
                "home"
                if is_named
                else {1: "home", -1: "away", 0: ""}[
                    _direction(log, margin, found, 0 if log.lists_away_first else 1)
                ]
            )
            if not is_named and (margin[~np.isnan(margin)] >= 0).all() and (margin > 0).sum() >= 10:
                order, margin = ("winner", margin * np.sign(pick.signed)) if pick else ("", margin)
            if order:
                source: dict[str, dict[str, object]] = (
                    {"first": {"predicted_score": order}} if order != "home" else {}
                )
                yield Forecast(
                    MARGIN,
                    -margin if order == "away" else margin,
                    {"predicted_score": column},
                    _owner(log, column),
                    source=source,
                    of_pick=pick if order == "winner" else None,
                )


def _may_be_margin(column: Column) -> bool:
    if (
        not column.is_numeric
        or column.says("probability", "confidence", "odds")
        or len(set(np.abs(column.known))) < min(4, len(column.known))
    ):
        return False
    is_a_gap = column.says("margin") and not {"diff", "difference", "differential"} & set(
        column.words
    )
    is_signed = column.known.min() < 0 < column.known.max()
    is_named = (
        is_a_gap
        or column.says("spread")
        or (
            column.says("predicted", "pick")
            and (
                column.says("margin")
                or (
                    is_signed and column.says_only("predicted", "result", "score", "method", "home")
                )
            )
        )
    )
    return bool(is_named and np.median(np.abs(column.known)) < 60)


def _margins(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    for column in sorted(
        filter(_may_be_margin, columns), key=lambda c: (c.says("away"), not c.says(*_OWN))
    ):
        values = column.numbers
        if share(np.abs(values) == np.abs(log.margin), ~np.isnan(values + log.margin)) > 0.9:
            continue
        owner = _owner(log, column, is_price=column.says("spread"))
        is_one_sided = len(column.known) >= 8 and not column.known.min() < 0 < column.known.max()
        pick = _pick_for(column, owner, found)
        if is_one_sided and pick:
            yield Forecast(
                MARGIN,
                np.abs(values) * np.sign(pick.signed),
                {"pick_margin": column},
                owner if owner != MARKET or pick.column.says("favourite") else "",
                of_pick=pick,
            )
        elif not is_one_sided:
            side = log.side_in_header(column)[0]
            expected = (
                side if side in (HOME, AWAY) else column.words == ("predicted", "margin")
            ) * column.says("margin") - (column.words == ("home", "spread"))
            if direction := _direction(log, values, found, expected):
                name = "predicted_margin" if direction > 0 else "home_spread"
                yield Forecast(MARGIN, values * direction, {name: column}, owner)


def _by_model(log: Log, found: list[Forecast]) -> dict[str, list[Forecast]]:
    """Each model has at most one chance, one margin and one pick."""
    models: dict[str, list[Forecast]] = {}
    for forecast in sorted(found, key=lambda f: (CHANCE, MARGIN, PICK).index(f.kind)):
        if any(f.of_pick is forecast for own in models.values() for f in own):
            continue
        free = [name for name, own in models.items() if all(f.kind != forecast.kind for f in own)]
        fitting = [name for name in free if _goes_with(forecast, name, models[name])]
        name = forecast.owner if forecast.owner in fitting else next(iter(fitting), None)
        if name is None and forecast.kind == PICK and _is_a_bet(log, forecast, found):
            continue
        if name is None:
            is_a_score = (
                "predicted_home_score" in forecast.columns or "predicted_score" in forecast.columns
            )
            names = forecast.owner, "scoreline" if is_a_score else "", forecast.column.name
            name = next(
                one for at, one in enumerate(names) if one not in models and (one or not at)
            )
        own = models.setdefault(name, [])
        own.append(forecast)
        if forecast.of_pick and forecast.of_pick not in own:
            own[:] = [*(f for f in own if f.kind != PICK), forecast.of_pick]
    return models


def _goes_with(forecast: Forecast, name: str, own: list[Forecast]) -> bool:
    # A pick that only repeats a model's favourite is that model's, whatever it is called.
    may_repeat = (
        forecast.kind == PICK and forecast.column.says(*_OWN) and not forecast.column.says("method")
    )
    if forecast.owner != name and ((forecast.owner and not may_repeat) or name.startswith(MARKET)):
        return False
    if forecast.kind != PICK:
        return True
    other = own[0].signed
    agreement = share(forecast.signed * other > 0, np.abs(forecast.signed * other) > 0)
    return not agreement < (
        0.7 if forecast.column.says("predicted") and forecast.owner == name else 0.97
    )


def _is_a_bet(log: Log, pick: Forecast, found: list[Forecast]) -> bool:
    """A pick at odds with the model, beside prices, is a bet on value or on the handicap."""
    has_prices = any(
        column.says("odds", "spread") and not column.says("probability") for column in log.columns
    )
    has_own = any(f.kind != PICK and not f.owner.startswith(MARKET) for f in found)
    return pick.column.says("favourite") or (has_prices and has_own and not pick.owner)


def _write(log: Log, models: dict[str, list[Forecast]]) -> None:
    proposal = log.proposal
    forecaster = find_forecaster(log)
    if forecaster and len(models) > 1:
        main = next(iter(models))
        models = {main: models[main]} | {
            MARKET: [
                f
                for name, own in models.items()
                if name != main and name.startswith(MARKET)
                for f in own
                if f.columns.keys() & {"home_odds", "home_moneyline"}
            ][:1]
        }
    in_percent, chances = [], []
    for name, own in models.items():
        mapping = {key: column for forecast in own for key, column in forecast.columns.items()}
        if forecaster or len(models) == 1:
            for key, column in mapping.items():
                log.map(key, column)
            if name and not forecaster:
                log.set("set", "model", name)
        else:
            proposal.models[name or DEFAULT_MODEL] = {key: c.name for key, c in mapping.items()}
        for key, column in mapping.items():
            log.take(column)
            if key.endswith("_prob") and "%" not in column.distinct[0]:
                chances.append(column.name)
                in_percent += [column.name] * bool(column.known.max() > 1)
        for forecast in own:
            log.forecasts.append(forecast.lean)
            log.blank(
                results.strange_words(log, forecast.column)
                if forecast.kind == PICK and not forecast.source
                else []
            )
            for table, values in forecast.source.items():
                proposal.source.setdefault(table, {}).update(values)
    if in_percent:
        proposal.source["percent"] = True if in_percent == chances else in_percent
    if forecaster and models:
        log.map("model", forecaster)


def find_forecaster(log: Log) -> Column | None:
    """A column that says whose forecast each row is, where several forecast the same matches."""
    meeting = np.char.add(log.pair.astype(str), log.day.astype(str))
    named = [
        c
        for c in log.free
        if c.says("forecaster", "version")
        or (
            len(c.words) == 1
            and c.says("team")
            and not c.is_numeric
            and not results.names_a_side(log, c)
        )
    ]
    for column in sorted(named, key=lambda c: (c.says("id"), c.says("version"))):
        if (
            not 1 < len(column.distinct) <= 200
            or column.says("probability", "odds", "other", "score", "home", "away", "pick")
            or (column.is_numeric and not column.is_whole)
        ):
            continue
        matches, forecasts = len(set(meeting)), len(set(zip(meeting, column.cells, strict=True)))
        if forecasts > 1.3 * matches and not (
            column.says("version") and (log.made or forecasts < 0.98 * log.size)
        ):
            return column
    return None


def ask_if_none(logs: list[Log]) -> None:
    """With no forecast found, or only a bookmaker's, ask about the columns that sound like one."""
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
            if not c.says(*_NEVER) and (not log.forecasts or c.says(*_OWN))
            for option in _readings(log, c)
        ]
        if options and not log.proposal.models:
            text = f"Which of these is a forecast in {quoted(log.labels[0])}?"
            none = Option("hindsight", "", "none of them")
            log.proposal.questions.append(Question(text, COLUMNS, [*options[:9], none]))
            return


def _readings(log: Log, column: Column) -> Iterator[Option]:
    if _chances(column) is not None and (_speaks_of_chance(column) or column.known.max() <= 1):
        for side in "home", "away":
            yield Option(
                f"{side}_prob", column.name, f"{column.samples} is the {side} side's chance"
            )
    elif _may_be_margin(column):
        yield Option("predicted_margin", column.name, f"{column.samples}: 3.5 means home by 3.5")
        yield Option("home_spread", column.name, f"{column.samples}: -3.5 means home by 3.5")
    elif (
        column.says(*_OWN)
        and not column.says("odds")
        and (not column.is_numeric or len(column.distinct) <= 3)
    ):
        name = "predicted_score" if results.margin_in_cell(log, column) else "pick"
        yield Option(name, column.name, column.samples)
