"""Rule bases whose actions only print, so that the order of a rule's matches cannot matter."""

from .base import RuleBase, printing
from .conditions import Conditions
from .dice import Dice
from .grammar import Grammar, Scope
from .schema import Schema

QUERIES = {
    "edge": ["B(num == a, b := qty)"],
    "pair": ["A(a := num, $n : name)", "B(name == $n, b := num)"],
    "lonely": ["A(a := num, b := qty)", "not B(num == a)"],
    "either": ["A(a := num, b := qty) or B(a := qty, b := num)"],
    "reach": ["B(a := num, b := qty, num > qty) or (B(a := num, c : qty, num > qty) and reach(c, b;))"],
}


class Observers:
    def __init__(self, dice: Dice, schema: Schema) -> None:
        self.dice = dice
        self.schema = schema
        self.base = RuleBase()

    def constraints(self) -> RuleBase:
        writer = Conditions(self.dice, self.schema, richness=0.8)
        for _ in range(5):
            name, scope = self.dice.name("r"), Scope()
            conditions = [writer.pattern(scope, named=1)]
            if self.dice.chance(0.6):
                word = self.dice.pick(["", "", "not ", "exists "])
                conditions.append(word + writer.pattern(Scope(scope.items) if word else scope, named=not word))
            self.base.rule(name, [], conditions, [printing(name, scope.of("shown"))])
        return self.base

    def logic(self) -> RuleBase:
        dice, writer = self.dice, Conditions(self.dice, self.schema, richness=0.1)
        if dice.chance(0.25):
            name = dice.pick(list(QUERIES))
            self.base.query(name, ["a", "b"], QUERIES[name])
            writer.calls[name] = 2
        if dice.chance(0.2):
            self.query()
        earlier: tuple[str, list[str], Scope] | None = None
        for _ in range(4):
            head = name = dice.name("r")
            if earlier and dice.chance(0.3):
                # Rules that begin alike share nodes.
                parent, opening, scope = earlier[0], earlier[1], Scope(earlier[2].items)
                if dice.chance(0.3):
                    head, opening = f"{name} extends {parent}", []
                conditions = [*opening, writer.element(scope, 2)]
            else:
                conditions = writer.conditions(scope := Scope())
                earlier = (name, conditions, scope) if len(conditions) < 3 else None
            salience = [f"salience {dice.between(-1, 1)}"] * dice.chance(0.3)
            self.base.rule(head, salience, conditions, [printing(name, scope.of("shown"))])
        return self.base

    def query(self) -> None:
        """One that only scripts ask."""
        writer, scope = Conditions(self.dice, self.schema, richness=0.1), Scope([("int", "p")])
        conditions = [writer.pattern(scope), self.dice.pick([writer.quantifier, writer.forall])(scope, 0)]
        self.base.query("asked", ["p"], conditions)

    def code(self) -> RuleBase:
        for dialect in ("java", "java", "mvel"):
            grammar = Grammar(self.dice, "java", *["mvel"] * (dialect == "mvel"))
            name, scope = self.dice.name("r"), Scope()
            bindings = [f"${field.name} : {field.name}" for field in self.schema.fields]
            for field in self.schema.fields:
                scope.add(field.sort, f"${field.name}")
                scope.add(field.sort, f"$a.{field.name}" if dialect == "mvel" else f"$a.get{field.suffix}()")
            count = 3 if dialect == "mvel" else 9
            action = [self.statement(grammar, scope, dialect == "java") for _ in range(count)]
            self.base.rule(name, [f'dialect "{dialect}"'], [f"$a : A({', '.join(bindings)})"], action)
        return self.base

    def statement(self, grammar: Grammar, scope: Scope, may_throw: bool) -> str:
        label = self.dice.name("s")
        code = grammar.expand("statement", Scope([*scope.items, ("it", label)]), depth=5)
        code = code.replace("print(", f'System.out.println("{label} " + ')
        caught = printing(label, ["e.getClass().getSimpleName()"])
        return f"try {{ {code} }} catch (RuntimeException e) {{ {caught} }}" if may_throw else code
