"""Whether the two engines agree on a program."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby
from typing import Any

from engines import Drools, Result, Verete
from generator import Program


class Outcome(Enum):
    SAME = "agree"
    DIFFERENT = "differ"
    REFUSED = "Drools does not compile"
    UNFIT = "Drools throws, or goes by the order of inserts"


@dataclass
class Verdict:
    outcome: Outcome
    detail: str = ""
    # The scripts on which the engines were compared; the last is the one on which they differ.
    scripts: tuple[str, ...] = ()


def canonical(value: Any, name: str = "") -> Any:
    """Generated sets have names that end in `set`, and no order."""
    if isinstance(value, dict):
        return {key: canonical(value[key], key) for key in sorted(value)}
    if isinstance(value, list):
        return sorted(value, key=str) if name.endswith("set") else [canonical(item) for item in value]
    return value


def bag(items: Iterable[Any]) -> Counter[str]:
    return Counter(json.dumps(canonical(item), ensure_ascii=False) for item in items)


def parts(result: Result) -> dict[str, Counter[str]]:
    rows = ([turn, query["name"], row] for turn, query in enumerate(result["queries"]) for row in query["rows"])
    return {
        "output": bag(result["output"]),
        "facts": bag(result["facts"]),
        "rows": bag(rows),
        "fired": bag(enumerate(result["fired"])),
    }


def difference(expected: Result, seen: Result) -> str:
    """Empty if there is none."""
    if "fired" not in seen:
        return "".join(f"verete {what}: {why[:700]}" for what, why in seen.items())
    for (name, theirs), ours in zip(parts(expected).items(), parts(seen).values(), strict=True):
        if theirs != ours:
            only = [", ".join(list(extra.elements())[:4]) for extra in (theirs - ours, ours - theirs)]
            return f"{name}\n  only Drools: {only[0]}\n  only verete: {only[1]}"
    return ""


def twin(script: str) -> str:
    """The same script with each run of inserts reversed, which changes the order of a rule's matches."""
    runs = groupby(script.splitlines(keepends=True), key=lambda line: line.startswith('{"insert"'))
    return "".join("".join(reversed(list(lines)) if are_inserts else lines) for are_inserts, lines in runs)


class Judge:
    def __init__(self, drools: Drools, verete: Verete) -> None:
        self.drools = drools
        self.verete = verete

    def expected(self, program: Program) -> list[Result]:
        """What Drools gives for each script, unless it gives something else for the script's twin."""
        results = self.drools.play(replace(program, scripts=(*program.scripts, *map(twin, program.scripts))))
        return [
            {"failed": "the order of inserts matters"} if "fired" in first and difference(first, second) else first
            for first, second in zip(results, results[len(program.scripts) :], strict=False)
        ]

    def verdict(self, program: Program) -> Verdict:
        results = self.expected(program)
        if "refused" in results[0]:
            return Verdict(Outcome.REFUSED, results[0]["refused"].split("\nJava source")[0][:400])
        compared: tuple[str, ...] = ()
        for script, expected in zip(program.scripts, results, strict=True):
            if "fired" in expected:
                compared += (script,)
                if detail := difference(expected, self.verete.play(program.rules, script)):
                    return Verdict(Outcome.DIFFERENT, detail, compared)
        return Verdict(Outcome.SAME, "", compared) if compared else Verdict(Outcome.UNFIT, results[0]["failed"])
