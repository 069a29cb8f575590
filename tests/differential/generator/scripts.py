"""Scripts: rounds of changes, each followed by a firing and some queries. Every fact of a script has its own `id`."""

import json
from typing import Any

from .base import RuleBase
from .dice import Dice
from .schema import Schema, mentions

Command = dict[str, Any]


class Script:
    def __init__(self, dice: Dice, schema: Schema, rules: str) -> None:
        self.dice = dice
        self.fields = schema.fields
        self.types = ["A", "A"] + ["B", "B"] * mentions(rules, "B") + ["C"] * mentions(rules, "C")
        self.alive: list[str] = []
        self.made = 0

    def insert(self) -> Command:
        kind, self.made = self.dice.pick(self.types), self.made + 1
        self.alive.append(f"f{self.made}")
        fields = {"id": self.made} | {field.name: self.dice.pick(field.values) for field in self.fields}
        return {"insert": kind, "as": self.alive[-1], "fields": fields}

    def modify(self) -> Command:
        # Rules may have deleted every third fact, and Drools matches a deleted fact again if it is modified.
        present = [name for name in self.alive if int(name[1:]) % 3]
        if not present:
            return self.insert()
        fields = self.dice.some(self.fields + self.fields[:2], self.dice.between(1, 2))
        return {"modify": self.dice.pick(present), "fields": {it.name: self.dice.pick(it.values) for it in fields}}

    def delete(self) -> Command:
        return {"delete": self.alive.pop(self.dice.between(0, len(self.alive) - 1))}

    def change(self, may_modify: bool) -> Command:
        kinds = [self.insert, self.delete] + [self.modify] * 3 * may_modify
        return self.dice.pick(kinds)() if self.alive else self.insert()


def script(dice: Dice, schema: Schema, base: RuleBase, rules: str) -> str:
    changes = Script(dice, schema, rules)
    values = {"limit": dice.between(0, 2), "allowed": dice.some([0, 1, 2, "a", "b"], 3)}
    commands: list[Command] = [{"global": name, "value": it} for name, it in values.items() if mentions(rules, name)]
    commands += [changes.insert() for _ in range(dice.pick([0, 2, 4, 5, 6, 7]))]
    groups = [group for group in "gh" if f'-group "{group}"' in rules]
    for _ in range(dice.between(3, 6)):
        if base.steps:
            commands += [{"insert": "Go", "fields": {"step": n}} for n in dice.some(range(base.steps), 2)]
        commands += [{"focus": group} for group in groups if dice.chance(0.5)]
        commands.append({"fire": "all"})
        for name, count in base.queries.items():
            commands += [{"query": name, "args": [dice.between(0, 3) for _ in range(count)]}] * dice.chance(0.5)
        commands += [changes.change(base.may_modify) for _ in range(dice.between(1, 4))]
    commands += [{"fire": "all"}] * 2
    return "".join(json.dumps(command) + "\n" for command in commands)
