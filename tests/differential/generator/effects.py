"""Rule bases whose actions change facts and steer the agenda.

The order of a rule's matches must not matter, and each kind of rule sees to that in its own way:

- a *driver* has one match at a time, since it asks for facts by `id`, and so may do anything;
- the *sweeper* changes only the fact that it matched, and outranks all rules that could notice;
- a *deriver* inserts logical facts, and outranks all rules that read them;
- an *observer* only prints.
"""

import re

from .base import RuleBase, printing
from .conditions import Conditions
from .dice import Dice
from .grammar import Grammar, Scope
from .schema import Schema


class Effects:
    def __init__(self, dice: Dice, schema: Schema) -> None:
        self.dice = dice
        self.writer = Conditions(dice, schema, richness=0.05)
        self.grammar = Grammar(dice, "constraints", "effects")
        self.base = RuleBase(may_modify=dice.chance(0.85))
        self.has_groups = dice.chance(0.4)
        self.derives = dice.chance(0.5)
        # A fact that a rule makes is a copy of a matched one in the fields that may not be null.
        self.extras = [field.suffix for field in schema.fields[3:]]

    def rule_base(self) -> RuleBase:
        dice = self.dice
        kinds = [self.driver] * dice.between(1, 2) + [self.observer] * (1 if self.derives else 3)
        kinds += [self.sweeper] * (self.base.may_modify and dice.chance(0.4))
        if self.derives:
            kinds += [self.deriver] * dice.between(1, 2) + [self.second_deriver] * dice.chance(0.4) + [self.reader]
        for kind in dice.some(kinds, len(kinds)):
            kind(dice.name("r"), Scope())
        return self.base

    def attributes(self, salience: int, *choices: str) -> list[str]:
        grouped = [self.grammar.expand("group", Scope())] if self.has_groups and self.dice.chance(0.5) else []
        # Drools' auto-focus misses what a modify matches.
        focus = ["auto-focus"] if grouped and not self.base.may_modify and self.dice.chance(0.6) else []
        return [f"salience {salience}", *grouped, *focus, *(it for it in choices if self.dice.chance(0.2))]

    def single(self, scope: Scope, *tests: str) -> str:
        key = f"id == {self.dice.between(1, 4)}" if self.dice.chance(0.3) else ""
        kind = self.dice.pick(["A", "A", "B"])
        name = self.writer.name_fact(scope, kind)
        scope.add("target", name)
        if key:
            return f"{name} : {kind}({', '.join([key, *tests])})"
        return f"{name} : {kind}({', '.join(['$i : id < 100', *tests])}) not {kind}(id < $i)"

    def driver(self, name: str, scope: Scope) -> None:
        dice, may_modify = self.dice, self.base.may_modify
        if may_modify and dice.chance(0.35):
            conditions, ending = [self.single(scope, "qty < 3")], ["count"]
        else:
            conditions = [f"$go : Go(step == {self.base.steps})", self.single(scope)]
            ending = dice.some(["done", dice.pick(["change"] * 3 * may_modify + ["remove", "deed"])], 2)
            self.base.steps += 1
        if dice.chance(0.5):
            conditions.append(dice.pick([self.writer.quantifier, self.writer.forall])(scope, 0))
        deeds = ["deed"] * dice.chance(0.4) + ["focus"] * (self.has_groups and dice.chance(0.4)) + ending
        action = [self.deed(section, scope) for section in deeds] + ["drools.halt();"] * dice.chance(0.1)
        attributes = self.attributes(dice.pick([-5, 0, 0, 5, 70]), "no-loop", "lock-on-active")
        attributes += ["enabled false"] * dice.chance(0.02)
        self.base.rule(name, attributes, conditions, [printing(name, scope.of("shown")), *action])

    def deed(self, section: str, scope: Scope) -> str:
        new = self.dice.name("n")
        copies = "".join(f"{new}.set{extra}({scope.of('target')[0]}.get{extra}()); " for extra in self.extras)
        return self.grammar.expand(section, Scope([*scope.items, ("it", new), ("copies", copies)]), depth=9)

    def sweeper(self, name: str, scope: Scope) -> None:
        head, action = self.grammar.expand("sweep", scope, depth=9).split(" => ")
        scope.add("int", "$s.qty")
        blocker = [f"{self.dice.pick(['not', 'exists'])} B({self.writer.clear_test(scope)})"] * self.dice.chance(0.4)
        attributes = ["salience 100", *[self.dice.pick(["no-loop", "lock-on-active"])] * self.dice.chance(0.4)]
        self.base.rule(name, attributes, [head, *blocker], [printing(name, ["$s.getId()"]), action])

    def deriver(self, name: str, scope: Scope) -> None:
        conditions = self.writer.conditions(scope, most=2)
        action = [self.grammar.expand("derive", scope.bindings(), depth=9) for _ in range(self.dice.pick([1, 1, 2]))]
        self.base.rule(name, self.attributes(self.dice.between(50, 52), "no-loop"), conditions, action)

    def second_deriver(self, name: str, scope: Scope) -> None:
        self.base.rule(name, ["salience 40"], [self.grammar.expand("premise", scope)], ["insertLogical(new M($one));"])

    def reader(self, name: str, scope: Scope) -> None:
        conditions = [self.writer.pattern(scope)] if self.dice.chance(0.4) else []
        conditions.append(self.grammar.expand("derived", scope, depth=9))
        shown = scope.of("shown") + ["$one"] * ("$one" in conditions[-1])
        self.base.rule(name, self.attributes(self.dice.between(-1, 1)), conditions, [printing(name, shown)])

    def observer(self, name: str, scope: Scope) -> None:
        dice = self.dice
        conditions = self.writer.conditions(scope, most=2)
        attributes = self.attributes(dice.pick([-10, 0, 0, 10, 80]), "lock-on-active", "no-loop")
        action = [printing(name, scope.of("shown"))]
        # A match of `accumulate` or `collect` may fire again, and then escapes its activation group in Drools.
        if not self.base.may_modify and dice.chance(0.6) and not re.search("accumulate|collect", "".join(conditions)):
            attributes.append('activation-group "x"')
            action = []
        elif scope.of("fact") and dice.chance(0.25):
            fact = scope.of("fact")[0]
            attributes[0] = dice.pick([f"salience({fact}.getId() * 3 - 10)", f"enabled({fact}.getId() > 2)"])
        elif scope.of("fact") and len(conditions) == 1 and conditions[0].startswith("$f") and dice.chance(0.4):
            conditions += [self.grammar.expand("branch", scope), self.writer.element(scope, 1)]
            action[0] += f" then[side] {printing(name + ' side', [scope.of('fact')[0] + '.getId()'])}"
        self.base.rule(name, attributes, conditions, action)
