"""An author's HTML comments, which are notes to self and are never published."""

import re

from sitegen.basics.problems import UserError

_COMMENT_OR_CODE = re.compile(
    r"(?P<comment><!--(?:-?>|.*?(?:--!?>|(?P<unclosed>\Z))))"
    r"|^[ >]*(?P<fence>```+|~~~+)[^`\n]*\n.*?^[ >]*(?P=fence)"
    r"|(?<![\\`])(?P<ticks>`+)(?!`)(?:(?!\n[ \t]*\n).)+?(?<!`)(?P=ticks)(?!`)"
    r"|<(?P<tag>script|style|textarea)\b.*?</(?P=tag)>",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_INDENTS_WHAT_FOLLOWS = re.compile(r" {0,3}(?:[-*+] |\d+[.)] |\[\^|<)")
_INDENT = ("    ", "\t")


def split_comments(markdown: str) -> tuple[str, list[str]]:
    """The text without its comments, and the comments. One that is shown as code stays."""
    comments = []

    def remove(found: re.Match[str]) -> str:
        if not found["comment"] or _is_indented_code(markdown[: found.start()]):
            return found[0]
        if found["unclosed"] is not None:
            raise UserError(
                f"the comment that starts {found[0][:40].splitlines()[0]} is never closed. End it "
                "with -->."
            )
        comments.append(found[0])
        return ""

    return _COMMENT_OR_CODE.sub(remove, markdown), comments


def _is_indented_code(before: str) -> bool:
    """Whether what comes after this text is in a code block, and not in a list or in HTML."""
    *earlier, own = re.split(r"\n[ \t]*\n", before)
    if not all(line.startswith(_INDENT) for line in own.lstrip("\n").split("\n")):
        return False
    at_the_margin = [block for block in earlier if block.strip() and block[0] not in " \t"]
    return not any(map(_INDENTS_WHAT_FOLLOWS.match, "".join(at_the_margin[-1:]).split("\n")))
