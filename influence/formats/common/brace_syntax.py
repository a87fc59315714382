"""The syntax that NET, DNE and BIF share: statements that end in a semicolon, and blocks in braces.

A whole table is one statement here, which is what makes large files quick to read.
"""

import io
import re
from typing import NamedTuple

from influence.model.budget.limits import MAX_NESTING
from influence.model.errors import Fault, InfluenceError, LimitError

STRING = r'"(?:[^"\\]++|\\[\s\S])*+"'
SLASH_COMMENTS = r"//[^\n]*+|/\*[\s\S]*?(?:\*/|\Z)"
_PIECE = re.compile(rf'(\s*+)((?:[^"{{}};]++|{STRING})*+)(.?)')
_WORD = re.compile(rf'{STRING}|[^\s,()|"]+')
_ESCAPE = re.compile(r"\\(\n[ \t]*|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\", "\n": ""}
_DEFINING = ("data", "model_data", "probs", "functable", "equation", "states", "state_values", "levels", "parents")


class Statement(NamedTuple):
    """A statement or, if it has a `body`, a block and its heading."""

    text: str
    line: int
    body: "list[Statement] | None" = None

    def error(self, message: str) -> InfluenceError:
        return InfluenceError(Fault(message, line=self.line))

    def unexpected(self, wanted: str) -> InfluenceError:
        """Return the error for finding this statement in place of `wanted`."""
        found = " ".join(self.text[:60].split())
        return self.error(f"cannot read '{found}'; {wanted} is expected here, so look for a lost ; or bracket")

    def fields(self) -> dict[str, "Statement"]:
        """Return the value of each `name = value` statement in its body."""
        found = {}
        for item in self.body or ():
            if item.body is not None:
                continue
            name, equals, value = item.text.partition("=")
            name = name.strip()
            if not equals or len(name.split()) != 1:
                raise item.unexpected("'name = value;'")
            if "=" in value and name != "model_data" and "=" in re.sub(STRING, "", value):
                raise item.error(f"the value of {name} runs into the next one; end it with ;")
            if name in _DEFINING and name in found:
                raise item.error(f"{name} is given twice; keep one")
            found[name] = Statement(value.strip(), item.line)
        return found

    def blocks(self) -> list["Statement"]:
        """Return the blocks in its body."""
        return [item for item in self.body or () if item.body is not None]


def parse(data: bytes, comments: str) -> Statement:
    """Return the whole file as one block. `comments` is the pattern of what to skip outside strings."""
    # Files from before Unicode have stray bytes in their prose. Those are spelt out, and nothing is lost.
    text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "backslashreplace").read()
    text = re.sub(f'{STRING}|"[\\s\\S]*|{comments}', _without_comment, text)
    items: list[Statement] = []
    outer: list[list[Statement]] = []
    line = 1
    for space, piece, end in map(re.Match.groups, _PIECE.finditer(text)):
        start = line + space.count("\n")
        line = start + piece.count("\n")
        if end == "{":
            outer.append(items)
            items = []
            outer[-1].append(Statement(piece.rstrip(), start, items))
            if len(outer) > MAX_NESTING:
                raise LimitError(Fault(f"blocks are nested past the limit of {MAX_NESTING} levels", line=line))
        elif end == '"':
            raise InfluenceError(Fault("a quote from here on is never closed; close it", line=line))
        elif piece:
            items.append(Statement(piece, start))
        if end == "}":
            if not outer:
                raise InfluenceError(Fault("this } closes nothing; remove it, or add the lost {", line=line))
            items = outer.pop()
    if outer:
        raise outer[-1][-1].error("the block that starts here is never closed; check that the file is whole")
    return Statement("", 1, items)


def _without_comment(match: re.Match[str]) -> str:
    """Return a string as it is, and for a comment a blank with as many lines."""
    text = match[0]
    if text.startswith('"'):
        return text
    return " " + "\n" * text.count("\n")


def words(text: str) -> list[str]:
    """Return the names, numbers or strings of a list, however it is nested."""
    if '"' in text:
        return [unquoted(word) for word in _WORD.findall(text)]
    return text.replace("(", " ").replace(")", " ").replace(",", " ").replace("|", " ").split()


def unquoted(word: str) -> str:
    """Return a word as it is, or the text that a quoted string stands for."""
    if not word.startswith('"'):
        return word
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1][0], match[0]), word[1:-1])


def text_in(fields: dict[str, Statement], name: str) -> str:
    """Return a field's string or word; empty if it has none."""
    return "".join(words(fields[name].text)) if name in fields else ""


def list_in(fields: dict[str, Statement], name: str) -> tuple[str, ...]:
    """Return the words in a field's list; none if the field is absent."""
    return tuple(words(fields[name].text)) if name in fields else ()
