"""Random well-typed programs. A seed's remainder picks the family; README.md says what each is for."""

from dataclasses import dataclass

from .dice import Dice
from .effects import Effects
from .observers import Observers
from .schema import Schema
from .scripts import script

FAMILIES = ("constraints", "logic", "effects", "code", "effects", "logic")
SCRIPTS = 3


@dataclass(frozen=True)
class Program:
    rules: str
    scripts: tuple[str, ...]


def program(seed: int) -> Program:
    dice, family = Dice(seed), FAMILIES[seed % len(FAMILIES)]
    schema = Schema(dice, extra_fields={"constraints": 5, "code": 9}.get(family, 2))
    if family == "effects":
        base = Effects(dice, schema).rule_base()
    else:
        observers = Observers(dice, schema)
        base = {"constraints": observers.constraints, "logic": observers.logic, "code": observers.code}[family]()
    text = base.text(schema)
    return Program(text, tuple(script(dice, schema, base, text) for _ in range(SCRIPTS)))
