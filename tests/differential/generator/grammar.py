"""Expands the `.txt` files of this folder.

A file has sections headed `[name]`, with one alternative on each line. In an alternative, `{name}` is a section, and
`{$sort}` is anything of that sort in the scope. Alternatives that the scope cannot fill are passed over, and at the
greatest depth the first that it can fill is taken.
"""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from .dice import Dice

HOLE = re.compile(r"\{(\$?[\w.?]+)\}")


class Scope:
    """Expressions by their sort."""

    def __init__(self, items: Iterable[tuple[str, str]] = ()) -> None:
        self.items = list(items)

    def add(self, sort: str, expression: str) -> None:
        self.items.append((sort, expression))

    def bindings(self) -> "Scope":
        """Without the paths from facts."""
        return Scope(item for item in self.items if "." not in item[1])

    def of(self, sort: str) -> list[str]:
        return [expression for its, expression in self.items if its == sort]


@cache
def sections(*files: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in files:
        for line in Path(__file__).with_name(f"{file}.txt").read_text(encoding="utf-8").splitlines():
            if heading := re.fullmatch(r"\[([\w.?]+)\]", line):
                alternatives = found[heading[1]] = []
            elif line and not line.startswith("//"):
                alternatives.extend(line.split(" ¦ "))
    return found


class Grammar:
    def __init__(self, dice: Dice, *files: str) -> None:
        self.dice = dice
        self.sections = sections(*files)

    def expand(self, section: str, scope: Scope, depth: int = 3) -> str:
        sorts = {f"${sort}" for sort, _ in scope.items}
        fit = [text for text in self.sections[section] if all(h[0] != "$" or h in sorts for h in HOLE.findall(text))]

        def fill(hole: re.Match[str]) -> str:
            if hole[1].startswith("$"):
                return self.dice.pick(scope.of(hole[1][1:]))
            return self.expand(hole[1], scope, depth - self.dice.between(1, 2))

        is_leaf = not any(HOLE.search(text) for text in fit)
        return HOLE.sub(fill, self.dice.pick(fit) if depth > 0 or is_leaf else fit[0])
