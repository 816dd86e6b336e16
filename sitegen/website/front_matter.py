"""The settings at the top of a Markdown page. Any doubt about a draft stops the build."""

import difflib
import re
import tomllib
from dataclasses import dataclass, fields

lazy import yaml

from sitegen.basics.problems import UserError
from sitegen.basics.wording import quoted
from sitegen.reading import cells
from sitegen.settings.columns import header_key

_OPENING = re.compile(r"[\s\ufeff]*(?P<fence>---+|\+\+\+)[ \t]*\n")
_KEY_LINE = re.compile(r"(\s*#.*\n)*\s*[\"']?[\w-]+[\"']?\s*[:=]")
_STRAY_DRAFT = re.compile(
    r"""^[\s{]*["']?draft["']?\s*[:=]\s*["']?(true|yes|on|1)\b""", re.IGNORECASE | re.MULTILINE
)
_LINES_SEARCHED = 15


@dataclass(frozen=True)
class FrontMatter:
    title: str = ""
    nav_title: str = ""
    description: str = ""
    order: float = 0
    nav: bool = True
    draft: bool = False


def split_front_matter(source: str) -> tuple[FrontMatter, str]:
    """The front matter, in YAML between --- lines or TOML between +++ lines, and the rest."""
    front, body = FrontMatter(), source
    opening = _OPENING.match(source)
    if opening and (opening.start("fence") == 0 or _KEY_LINE.match(source, opening.end())):
        is_toml = opening["fence"] == "+++"
        fence = r"\+\+\+" if is_toml else r"(?:---+|\.\.\.)"
        if closing := re.compile(rf"^{fence}[ \t]*$\n?", re.MULTILINE).search(
            source, opening.end()
        ):
            text = source[opening.end() : closing.start()]
            front = _checked(_toml(text) if is_toml else _yaml(text, opening[0].count("\n")))
            body = source[closing.end() :]
    top = "\n".join(body.partition("```")[0].strip().splitlines()[:_LINES_SEARCHED])
    if not front.draft and (stray := _STRAY_DRAFT.search(top)):
        raise UserError(
            f"{quoted(stray[0].strip())} is outside the front matter, which goes at the very top, "
            "between two --- lines. Move it there or, to show it, put it in a code block."
        )
    return front, body


def _yaml(text: str, lines_above: int) -> object:
    try:
        # This loader keeps every value as text, so that `title: No` and tags mean nothing more.
        return yaml.load(text, yaml.BaseLoader) or {}
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UserError(
            f"line {lines_above + (mark.line + 1 if mark else 0)}: the front matter cannot be "
            f"read ({getattr(error, 'problem', error)}). Put quotes round a value that holds a "
            "colon."
        ) from None


def _toml(text: str) -> object:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"the front matter between +++ lines is not valid TOML ({error})."
        ) from None


def _checked(stated: object) -> FrontMatter:
    if not isinstance(stated, dict):
        raise UserError("the front matter should be lines such as `title: About`.")
    known = [field.name for field in fields(FrontMatter)]
    texts: dict[str, str] = {}
    for key, value in stated.items():
        if header_key(key) in (*known, "published", "status"):
            if isinstance(value, list | dict):
                raise UserError("the front matter should be lines such as `title: About`.")
            # JSON writes an emoji as two escapes, which YAML leaves as two halves.
            halves = str(value).encode("utf-16", "surrogatepass")
            texts[header_key(key)] = halves.decode("utf-16", "replace")
        elif near := _misspelt(header_key(key), known):
            raise UserError(f"the front matter has the unknown key {key}. Did you mean {near}?")
    try:
        order = float(texts.get("order") or 0)
    except ValueError:
        raise UserError("order in the front matter should be a number.") from None
    # Jekyll and Pelican have their own words for a draft.
    is_unpublished = not _is_on(texts, "published", True, otherwise=True)
    is_unpublished |= texts.get("status", "").casefold() == "draft"
    return FrontMatter(
        title=texts.get("title", ""),
        nav_title=texts.get("nav_title", ""),
        description=texts.get("description", ""),
        order=order,
        nav=_is_on(texts, "nav", True),
        draft=_is_on(texts, "draft", False) or is_unpublished,
    )


def _misspelt(key: str, known: list[str]) -> str | None:
    """Other programs' keys, such as date, tags and subtitle, are no slip."""
    near = difflib.get_close_matches(key, known, n=1, cutoff=0.78)
    return "draft" if "draft" in key else next(iter(near), None)


def _is_on(texts: dict[str, str], key: str, default: bool, otherwise: bool | None = None) -> bool:
    """Whether a setting is on; `otherwise`, for a value such as `published: 3 May`."""
    if key not in texts:
        return default
    word = {"on": "true", "off": "false"}.get(texts[key].casefold(), texts[key])
    try:
        if (truth := cells.truth(word)) in (0, 1):
            return bool(truth)
    except ValueError:
        pass
    if otherwise is None:
        raise UserError(f"{key} in the front matter is {quoted(word)}. Write true or false.")
    return otherwise
