"""sitegen.toml: what it may hold, and clear messages when it holds something else."""

import re
import tomllib
from collections import Counter
from collections.abc import Callable, Collection
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)
from pydantic_core import ErrorDetails

from sitegen.basics import limits
from sitegen.basics.names import loose_key, name_key
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import did_you_mean, listed, quoted
from sitegen.settings import columns
from sitegen.system.files import list_files, read_text
from sitegen.targets.lookups import METRICS, RANK_BY

FILE_NAME = "sitegen.toml"
DOMAIN = "CNAME"
PATH_COLUMN = re.compile(r"\{([^{}\[\]]*)\}")  # but [{] is a brace itself
_COLUMNS = {
    *(*columns.STANDARD, *columns.MAPPED_ONLY),
    *(*columns.BET, *columns.OUTLOOK, *columns.LINEUP),
}
_OF_A_MODEL = (*columns.FORECAST, *columns.TERMS, *columns.ABOUT_FORECAST, "chance")
QUESTION = "# CHOOSE ONE: "
DrawRule = Literal["half", "correct", "wrong", "exclude", "three-way"]


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


def _as_cell(value: object) -> object:
    return str(value) if isinstance(value, bool | int | float | date) else value


def _as_weights(value: object) -> object:
    if isinstance(value, dict):
        return value
    names = value if isinstance(value, list) else [value]
    return dict.fromkeys(map(str, names), 1)


def _hyphenated(value: object) -> object:
    return columns.header_key(value).replace("_", "-") if isinstance(value, str) else value


def _columns_among(known: Collection[str]) -> Callable[[dict[str, Any]], dict[str, Any]]:
    def check(table: dict[str, Any]) -> dict[str, Any]:
        return {_known_column(name, known): value for name, value in table.items()}

    return check


def _known_column(name: str, known: Collection[str] = _COLUMNS) -> str:
    key = columns.SYNONYMS.get(columns.header_key(name), columns.header_key(name))
    if key not in known:
        raise ValueError(
            f"{quoted(name)} is not a column that can be given here.{did_you_mean(name, known)} "
            "sitegen's name goes on the left of the = sign."
        )
    return key


def _glob(pattern: str) -> str:
    pattern = pattern.replace("\\", "/").removeprefix("./").rstrip("/")
    return PATH_COLUMN.sub(lambda name: f"{{{_known_column(name[1])}}}", pattern)


def _timezone(name: str) -> str:
    if name not in (known := available_timezones()):
        hint = did_you_mean(name, sorted(known)) or ' Write one such as "Europe/London".'
        raise ValueError(f"{quoted(name)} is not a time zone.{hint}")
    return name


def _measure(name: str) -> str:
    if name not in RANK_BY:
        why = " since errors either way cancel out of it" if name in METRICS else ""
        known = listed(key for key in METRICS if key in RANK_BY)
        raise ValueError(f"{quoted(name)} cannot rank models{why}. Choose from {known}.")
    return name


def _month_day(text: str) -> str:
    try:
        return datetime.strptime(f"2000-{text}", "%Y-%m-%d").strftime("%m-%d")
    except ValueError:
        raise ValueError(f'{quoted(text)} is not a month and day, such as "08-01".') from None


def _date_format(pattern: str) -> str:
    sample = datetime(2024, 3, 17)
    try:
        if (
            datetime.strptime(sample.strftime(pattern.replace("%z", "")), pattern.replace("%z", ""))
            == sample
        ):
            return pattern
    except ValueError, re.error:
        pass
    raise ValueError(f'{quoted(pattern)} does not give a day, month and year, as "%d/%m/%Y" does.')


def _shaped(pattern: str, example: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"{quoted(text)} should look like {example}.")
        return text

    return AfterValidator(check)


_KEYWORD = BeforeValidator(lambda value: name_key(value) if isinstance(value, str) else value)
Name = Annotated[str, Field(min_length=1, max_length=limits.NAME_LENGTH)]
Names = Annotated[list[Annotated[Name, BeforeValidator(_as_cell)]], BeforeValidator(_as_list)]
Globs = Annotated[list[Annotated[str, AfterValidator(_glob)]], BeforeValidator(_as_list)]
ScoreAfter = Annotated[Literal["regular-time", "extra-time"], BeforeValidator(_hyphenated)]
Cell = Annotated[str, BeforeValidator(_as_cell)]
Positive = Annotated[float, Field(gt=0, le=limits.NUMBER)]
Timezone = Annotated[str, AfterValidator(_timezone)]
Url = Annotated[str, _shaped(r"https?://[\w.:-]+(/[^\s?#]*)?", '"https://name.github.io/repo/"')]
Groups = Annotated[Names, Field(max_length=limits.GROUPS)]
GitName = Annotated[str, _shaped(r"\w[\w./-]*", '"gh-pages" or "origin"')]
Cells = Annotated[list[Cell], BeforeValidator(_as_list), Field(min_length=1)]
ValueByColumn = Annotated[dict[str, Cell], AfterValidator(_columns_among(_COLUMNS))]
HeadersByColumn = Annotated[dict[str, Cells], AfterValidator(_columns_among(_COLUMNS))]
HeadersByForecastColumn = Annotated[dict[str, Cells], AfterValidator(_columns_among(_OF_A_MODEL))]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Competition(_Table):
    aliases: Names = []
    level: Name | None = None
    squad: Annotated[str, Field(max_length=limits.NAME_LENGTH)] | None = None
    season_starts: Annotated[str, AfterValidator(_month_day)] | None = None
    late_finishes: Annotated[list[date], BeforeValidator(_as_list)] = []


class Model(_Table):
    name: Name | None = None
    aliases: Names = []
    hindsight: bool = False
    backtest: bool = False
    margin_scale: Positive | None = None
    average_of: Annotated[dict[Name, Positive], BeforeValidator(_as_weights)] = {}
    versions: Names = []  # the oldest first


class Source(_Table):
    files: Globs
    sheet: Cell | None = None
    table: Cell | None = None
    columns: HeadersByColumn = {}
    set: ValueByColumn = {}
    where: dict[str, Cells] = {}
    unless: dict[str, Cells] = {}
    played: dict[str, Cells] = {}
    unplayed: dict[str, Cells] = {}
    codes: dict[str, dict[Literal["home", "draw", "away", "neutral"], Cells]] = {}
    blanks: Annotated[list[Cell], BeforeValidator(_as_list)] = []
    unused: Annotated[list[Cell], BeforeValidator(_as_list)] = []
    first: dict[
        Literal["fixture", "score", "predicted_score"], Literal["home", "away", "winner"]
    ] = {}
    level_scores: Annotated[Literal["draw", "winner"], _KEYWORD] | None = None
    result_from: Annotated[Literal["score", "winner"], _KEYWORD] = "score"
    score_after: ScoreAfter | None = None
    percent: bool | list[str] = False
    date_format: Annotated[str, AfterValidator(_date_format)] | None = None
    timezone: Timezone | None = None
    doubleheaders: bool = False
    again: bool = False  # it reads its files too, though an earlier source fits them
    conflicts: Annotated[Literal["error", "last"], _KEYWORD] | None = None
    models: dict[Name, HeadersByForecastColumn] = {}
    questions: dict[Name, dict[Literal["chance", "happened"], Cells]] = {}

    @property
    def part(self) -> str | None:
        """The sheet or table to read, of a file that holds several."""
        return self.sheet if self.table is None else self.table


class Publish(_Table):
    remote: GitName = "origin"
    branch: GitName = "gh-pages"


class Ratings(_Table):
    home_advantage: Annotated[float, Field(ge=-limits.NUMBER, le=limits.NUMBER)] | None = None
    margin_sd: Positive | None = None


class Betting(_Table):
    unit: Positive | None = None  # the money in one unit


class Naming(_Table):
    """What teams, competitions and models are called, and what is said of each."""

    teams: dict[Name, Names] = {}
    competitions: dict[Name, Competition] = {}
    models: dict[Name, Model] = {}

    @property
    def competition_aliases(self) -> dict[str, list[str]]:
        """Each competition's aliases, and those that are listed apart though spelt alike."""
        spellings = Counter(map(loose_key, self.competitions))
        return {
            name: table.aliases
            for name, table in self.competitions.items()
            if table.aliases or spellings[loose_key(name)] > 1
        }

    @property
    def model_aliases(self) -> dict[str, list[str]]:
        return {name: table.aliases for name, table in self.models.items() if table.aliases}

    def unaliased(self, competition: str) -> str:
        """A competition's present name, if this is one of its aliases."""
        aliases = self.competition_aliases.items()
        return next(
            (name for name, others in aliases if name_key(competition) in map(name_key, others)),
            competition,
        )

    def competition(self, name: str) -> Competition:
        for key in name_key, loose_key:
            for other, table in self.competitions.items():
                if key(other) == key(name):
                    return table
        return Competition()

    def model(self, name: str) -> Model:
        key = name_key(name)
        return next((v for k, v in self.models.items() if name_key(k) == key), Model())

    @model_validator(mode="after")
    def _each_spelling_has_one_owner(self) -> Self:
        tables: dict[str, dict[str, list[str]]] = {
            "teams": self.teams,
            "competitions": {name: table.aliases for name, table in self.competitions.items()},
            "models": {name: table.aliases for name, table in self.models.items()},
        }
        for table, aliases in tables.items():
            owners: dict[str, str] = {}
            for name, others in aliases.items():
                for spelling in (name, *others):
                    if (owner := owners.setdefault(name_key(spelling), name)) != name:
                        raise ValueError(
                            f"in [{table}], {quoted(spelling)} stands for both {quoted(owner)} "
                            f"and {quoted(name)}. Keep it under one of them."
                        )
        return self


class ReadingSettings(Naming):
    """What it takes to read the data files."""

    sources: list[Source] = []
    ignore: Globs = []
    groups: Groups = []
    conflicts: Annotated[Literal["error", "last"], _KEYWORD] = "error"
    score_after: ScoreAfter | None = None
    timezone: Timezone | None = None
    betting: Betting | None = None


class MatchingSettings(ReadingSettings):
    """What it takes to read the files, and to join their rows into matches."""

    confirmed: Annotated[list[str], BeforeValidator(_as_list)] = []
    unmatched: Annotated[Literal["expected"], _KEYWORD] | None = None
    benchmark: Name | None = None


class ScoringSettings(Naming):
    """How forecasts are scored, grouped and ranked."""

    draws: Annotated[DrawRule, _KEYWORD] | None = None
    rank_by: Annotated[str, AfterValidator(_measure), _KEYWORD] | None = None
    leaderboard: Annotated[list[str], BeforeValidator(_as_list)] = []
    groups: Groups = []
    benchmark: Name | None = None


class SiteSettings(_Table):
    """How the site looks, and where it is."""

    title: Name = "Forecast accuracy"
    url: Url | None = None
    logo: str | None = None
    accent: Annotated[str, _shaped(r"#([0-9a-fA-F]{3}){1,2}", '"#0b5cad"')] | None = None
    footer: str | None = None
    bookmakers: Annotated[Literal["one", "each"], _KEYWORD] = "one"

    @property
    def address(self) -> str | None:
        """`url`, ending in a slash."""
        return self.url and self.url.removesuffix("index.html").rstrip("/") + "/"


class Settings(MatchingSettings, ScoringSettings, SiteSettings):
    """The whole of sitegen.toml. Each stage takes only its own part."""

    publish: Publish = Publish()
    ratings: Ratings = Ratings()


def load_settings(project: Path) -> Settings:
    if not project.is_dir():
        raise UserError(f"{project} is not a folder. Start a project with `sitegen init`.")
    path = project / FILE_NAME
    text = read_text(path, FILE_NAME, limits.PROSE_BYTES) if path.exists() else ""
    if questions := open_questions(text):
        raise UserError(*questions)
    settings = parse_settings(text)
    if not settings.url and (domain := custom_domain(project)):
        return settings.model_copy(update={"url": f"https://{domain}/"})
    return settings


def custom_domain(project: Path) -> str:
    """What content/CNAME says, if there is one."""
    label = f"content/{DOMAIN}"
    path = list_files(project, "content", Problems()).get(label)
    text = read_text(path, label, limits.PROSE_BYTES).strip() if path else ""
    if text and not re.fullmatch(r"[\w-]+(\.[\w-]+)+", text):
        raise UserError(f"{label} should hold only the site's domain, such as tips.example.org.")
    return text


def settings_from(values: dict[str, object]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise UserError(
            *(_explain(e).removeprefix(f"{FILE_NAME}: ") for e in error.errors())
        ) from None


def open_questions(text: str) -> list[str]:
    """A message for each choice that `init` left, and whose lines are all still comments."""
    return [
        f"{FILE_NAME}, line {text[: block.start()].count(chr(10)) + 1}, has a question to answer. "
        f"{block[1]}\nRemove the # from one of these lines, or delete the question:\n"
        + block[2].rstrip()
        for block in re.finditer(rf"(?m)^{QUESTION}(.*)\n((?:#.*(?:\n|\Z))*+)(?=[ \t]*$|\[)", text)
    ]


def parse_settings(text: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise UserError(*map(_explain, error.errors()[:20])) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        shown = f": {text.split(chr(10))[int(line[1]) - 1].strip()[:80]}" if line else ""
        raise UserError(
            f"{FILE_NAME} is not valid TOML. {error}{shown}\n"
            'Text goes in "straight quotes", paths take forward slashes, and each key stands once.'
        ) from None


def _explain(error: ErrorDetails) -> str:
    path = error["loc"]
    where = ".".join(str(part + 1) if isinstance(part, int) else part for part in path)
    if error["type"] == "extra_forbidden":
        key, known = str(path[-1]), _table_at(path).model_fields
        hint = did_you_mean(key, known) or f" The settings here are {', '.join(known)}."
        if len(path) > 1 and key in Settings.model_fields:
            hint = f" Move {key} to the top of the file, above the first [table]."
        return f"{FILE_NAME}: unknown setting {where}.{hint}"
    if error["type"] == "value_error":
        return f"{FILE_NAME}: {where + ': ' if where else ''}{error['ctx']['error']}"
    if error["type"] == "missing":
        return f"{FILE_NAME}: {where} is required."
    if path == ("sources",):
        return f"{FILE_NAME}: write [[sources]] with double brackets, once for each source."
    if path[0] == "teams" and path[1:2] and path[1] in Settings.model_fields:
        return f"{FILE_NAME}: move {path[1]} to the top of the file, above the first [table]."
    wanted = "should be a table" if error["type"] in ("model_type", "dict_type") else error["msg"]
    return f"{FILE_NAME}: {where} is {str(error['input'])[:60]!r}. {wanted.replace('Input', 'It')}."


def _table_at(path: tuple[int | str, ...]) -> type[BaseModel]:
    if len(path) == 1:
        return Settings
    annotation: Any = Settings.model_fields[str(path[0])].annotation
    table: type[BaseModel] = (annotation, *get_args(annotation))[-1]
    return table
