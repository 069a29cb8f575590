"""Patterns and the elements that combine them.

Besides the sorts of fields, a scope has `fact` for the variables of `A`s and `B`s, and `shown` for what an action may
print without showing an order.
"""

import re

from .dice import Dice
from .grammar import Grammar, Scope
from .schema import Field, Schema

UNORDERED = ("Home", "Home?", "Homes", "Set", "Map")
# Drools finds no field in these constraints, or not every field, and so does not listen to just what they read.
OPAQUE = re.compile(
    r"Math\.|Character\.|\.(leapYear|empty|isAfter|containsAll)| (before|after)|eval\(|\[\$|memberOf \$"
)


class Conditions:
    def __init__(self, dice: Dice, schema: Schema, richness: float) -> None:
        """`richness` is the share of constraints that are more than a plain comparison."""
        self.dice = dice
        self.schema = schema
        self.richness = richness
        self.grammar = Grammar(dice, "constraints")
        self.types = ["A", "A", "B", "B", *["C"] * dice.chance(0.4)]
        self.calls: dict[str, int] = {}

    def field(self) -> Field:
        return self.dice.pick(self.schema.fields[: None if self.dice.chance(self.richness + 0.2) else 3])

    def test(self, scope: Scope) -> str:
        field = self.field()
        inside = Scope([*scope.items, ("it", field.name), *((f".{own.sort}", own.name) for own in self.schema.fields)])
        is_plain = field.sort in ("int", "String") and not self.dice.chance(self.richness)
        return self.grammar.expand(f"plain.{field.sort}" if is_plain else field.sort, inside, depth=9)

    def clear_test(self, scope: Scope) -> str:
        """For where `@watch` cannot stand."""
        while OPAQUE.search(test := self.test(scope)):
            pass
        return test

    def constraint(self, scope: Scope) -> str:
        if scope.of("fact") and self.dice.chance(0.12):
            return self.grammar.expand("identity", scope)
        if not self.dice.chance(self.richness / 3):
            return self.test(scope)
        form = self.dice.pick(["{} || {}", "{} && {}", "!({})", "({} || {}) && {}", "{} && {} || {}", "!({} || {})"])
        return form.format(*(self.test(scope) for _ in range(3)))

    def bind(self, scope: Scope, field: Field) -> str:
        name = self.dice.name("$v")
        scope.add(field.sort, name)
        if field.sort not in UNORDERED:
            scope.add("shown", name)
        return f"{name} : {field.name}"

    def name_fact(self, scope: Scope, kind: str) -> str:
        name = self.dice.name("$f")
        scope.add("fact", name)
        scope.add(kind, name)
        scope.add("shown", f"{name}.getId()")
        for field in self.schema.fields:
            scope.add(field.sort, f"{name}.{field.name}")
        return name

    def pattern(self, scope: Scope, kind: str = "", named: float = 0.6, first: tuple[str, ...] = ()) -> str:
        dice, earlier = self.dice, scope.bindings().of("int")
        parts = [*first, *(self.constraint(scope) for _ in range(dice.pick([0, 1, 1, 1, 2])))]
        parts += [self.bind(scope, self.field()) for _ in range(dice.pick([0, 0, 1, 1, 2]))]
        kind = kind or dice.pick(self.types)
        text = ", ".join(parts)
        if dice.chance(0.07):
            text = f"{self.positions(scope, earlier)}; {text}"
        label = f"{self.name_fact(scope, kind)} : " if dice.chance(named) else ""
        watch = f" @watch({dice.pick(['*', 'qty', 'name, num'])})" if dice.chance(0.04) else ""
        watch = " @watch(*)" if OPAQUE.search(text) else watch
        return f"{label}{kind}({text}){'' if self.schema.annotation and kind == 'B' else watch}"

    def positions(self, scope: Scope, earlier: list[str]) -> str:
        """Binds `id`, and tests `num`."""
        scope.add("shown", name := self.dice.name("$v"))
        return f"{name}, {self.dice.pick([*earlier, '1', '2'])}"

    def element(self, scope: Scope, depth: int) -> str:
        kinds = [self.quantifier] * 5 + [self.accumulate] * 3 + [self.forall, self.collect, self.either, self.each]
        kinds += [self.evaluation] + [self.call] * 3 * bool(self.calls)
        return self.pattern(scope) if depth == 0 or self.dice.chance(0.25) else self.dice.pick(kinds)(scope, depth - 1)

    def unnamed(self, scope: Scope, _depth: int) -> str:
        return self.pattern(scope, named=0)

    def group(self, scope: Scope, depth: int) -> str:
        return f"({self.pattern(scope, named=0.3)} and {self.element(scope, depth)})"

    def quantifier(self, scope: Scope, depth: int) -> str:
        word, inner = self.dice.pick(["not", "exists"]), Scope(scope.items)
        if self.dice.chance(0.6):
            return f"{word} {self.pattern(inner, named=0)}"
        return f"{word} {self.dice.pick([self.group, self.group, self.alternatives])(inner, depth)}"

    def either(self, scope: Scope, depth: int) -> str:
        if self.dice.chance(0.3):
            kind = self.dice.pick(self.types)
            branches = [self.pattern(Scope(scope.items), kind, named=0) for _ in range(2)]
            name = self.name_fact(scope, kind)
            return f"({name} : {branches[0]} or {name} : {branches[1]})"
        return self.alternatives(scope, depth)

    def alternatives(self, scope: Scope, _depth: int) -> str:
        forms = [self.quantifier, self.group, *[self.unnamed] * 3]
        return "(" + " or ".join(self.dice.pick(forms)(Scope(scope.items), 0) for _ in range(2)) + ")"

    def forall(self, scope: Scope, _depth: int) -> str:
        inner = Scope(scope.items)
        if self.dice.chance(0.3):
            return f"forall({self.dice.pick(self.types)}({self.clear_test(inner)}))"
        return f"forall({self.pattern(inner, 'A', named=0.3)} {self.pattern(inner, 'B', named=0)})"

    def evaluation(self, scope: Scope, _depth: int) -> str:
        return f"eval({self.grammar.expand('eval', scope.bindings(), depth=9)})"

    def each(self, scope: Scope, _depth: int) -> str:
        name = self.dice.name("$v")
        source = self.grammar.expand("from", Scope([*scope.items, ("it", name)]), depth=9)
        if source.startswith(name):
            scope.add("shown", name)
        # A bracket on the next line would be read as a call.
        return source if source.startswith(("not", "exists", "accumulate")) else f"({source})"

    @staticmethod
    def source_scope(scope: Scope) -> Scope:
        """Drools misses changes to a field of an earlier fact that only the source of `accumulate` reads."""
        return scope.bindings()

    def collect(self, scope: Scope, _depth: int) -> str:
        name, source = self.dice.name("$v"), self.pattern(self.source_scope(scope), named=0)
        test = self.grammar.expand("collected", scope, depth=9)
        scope.add("shown", f"{name}.size()")
        return f"{name} : {test} from collect({source})"

    def accumulate(self, scope: Scope, _depth: int) -> str:
        dice, inner, value = self.dice, self.source_scope(scope), self.dice.name("$v")
        numbers = [field for field in self.schema.fields if field.sort in ("int", "long", "double", "BigDecimal")]
        field = dice.pick([it for it in numbers if it.name != "wide"])
        source = f"{self.pattern(inner, named=0.2)} and " if dice.chance(0.15) else ""
        source += self.pattern(inner, named=0, first=(f"{value} : {field.name}",))
        result, own = dice.name("$v"), Scope([*scope.items, ("it", value)])
        if field.sort == "int" and dice.chance(0.35):
            scope.add("shown", result)
            head, code = self.grammar.expand("from.accumulate", own, depth=9).split(" <- ")
            return f"{result} : {head} from accumulate({source}, {code})"
        function = self.grammar.expand("totals" if field.sort != "BigDecimal" else "decimal.totals", own, depth=9)
        is_collection = function.startswith("collect")
        scope.add("shown", f"{result}.size()" if is_collection else result)
        if function.startswith("count") or (function.startswith(("sum", "min", "max")) and field.sort == "int"):
            scope.add("total", result)
        functions = f"{result} : {function}"
        if dice.chance(0.25) and not function.startswith(("min", "max", "average")):
            scope.add("shown", second := dice.name("$v"))
            functions += f", {second} : count()"
        test = f"; {result} {dice.pick(['>', '<', '>=', '==', '!='])} {dice.between(0, 3)}"
        return f"accumulate({source}; {functions}{test * (dice.chance(0.4) and not is_collection)})"

    def call(self, scope: Scope, _depth: int) -> str:
        name = self.dice.pick(list(self.calls))
        bound = scope.bindings().of("int")
        arguments = [self.dice.pick([*bound, *bound, "1", "2"]) for _ in range(self.calls[name])]
        if self.dice.chance(0.5):
            arguments[-1] = self.dice.name("$v")
            scope.add("shown", arguments[-1])
        return f"{'?' * self.dice.chance(0.15)}{name}({', '.join(arguments)};)"

    def conditions(self, scope: Scope, most: int = 3) -> list[str]:
        first = self.pattern(scope, named=0.85) if self.dice.chance(0.85) else self.element(scope, 2)
        return [first, *(self.element(scope, 2) for _ in range(self.dice.between(1, most) - 1))]
