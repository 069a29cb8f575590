"""Cuts down a program on which the engines differ. The generator puts each part that can go on a line of its own."""

import re
from dataclasses import replace

from generator import Program
from verdicts import Judge, Outcome

RULE = r"^rule (\w+)(.*\n)*?end\n"
INDENTED_LINE = r"^    .*\n"


class Shrinker:
    def __init__(self, judge: Judge, case: Program) -> None:
        self.judge = judge
        self.case = case

    def attempt(self, case: Program) -> bool:
        # verete is the quicker to refuse what a cut has broken.
        if "refused" in self.judge.verete.play(case.rules, case.scripts[0]):
            return False
        if self.judge.verdict(case).outcome is not Outcome.DIFFERENT:
            return False
        self.case = case
        return True

    def keep_suspect(self, detail: str) -> bool:
        """The rule that a difference names is often enough."""
        suspects = re.findall(r'"(r\d+)', detail)[:1]
        rules = re.sub(RULE, lambda rule: rule[0] * (rule[1] in suspects), self.case.rules, flags=re.MULTILINE)
        return bool(suspects) and self.attempt(replace(self.case, rules=rules))

    def cut_rules(self, part: str) -> None:
        """The last first, since later parts use earlier ones."""
        for found in reversed(list(re.finditer(part, self.case.rules, re.MULTILINE))):
            self.attempt(replace(self.case, rules=self.case.rules[: found.start()] + self.case.rules[found.end() :]))

    def cut_script(self, *lengths: int) -> None:
        for length in lengths:
            for start in reversed(range(0, self.case.scripts[0].count("\n"), length)):
                lines = self.case.scripts[0].splitlines(keepends=True)
                self.attempt(replace(self.case, scripts=("".join(lines[:start] + lines[start + length :]),)))

    def shrink(self, detail: str) -> Program:
        if not self.keep_suspect(detail):
            self.cut_rules(RULE)
        self.cut_script(6, 1)
        self.cut_rules(INDENTED_LINE)
        self.cut_script(1)
        return self.case
