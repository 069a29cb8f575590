"""Faults spread up a layered bill of materials as logical facts, many with several supports, and are repaired."""

from .dice import Dice, scaled
from .writer import Writer

LAYERS, WIDTH = 10, 40


def rules(w: Writer) -> None:
    w.declare("Uses", "part:int assembly:int")
    w.declare("Contract", "part:int customer:int")
    w.declare("Fault", "id:int part:int")
    w.declare("Affected", "part:int", key=True)
    w.declare("Notice", "customer:int", key=True)
    w.rule(
        "faulty part",
        "Fault($p : part)",
        "insertLogical(new Affected($p));",
        "(logical (Fault (part ?p)))",
        "(assert (Affected (part ?p)))",
    )
    w.rule(
        "affected assembly",
        """Affected($p : part)
              Uses(part == $p, $a : assembly)""",
        "insertLogical(new Affected($a));",
        """(logical (Affected (part ?p))
              (Uses (part ?p) (assembly ?a)))""",
        "(assert (Affected (part ?a)))",
    )
    w.rule(
        "tell the customer",
        """Affected($p : part)
              Contract(part == $p, $c : customer)""",
        "insertLogical(new Notice($c));",
        """(logical (Affected (part ?p))
              (Contract (part ?p) (customer ?c)))""",
        "(assert (Notice (customer ?c)))",
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    families = scaled(16, scale)
    for family in range(families):
        for layer in range(LAYERS):
            first = (family * LAYERS + layer) * WIDTH
            for part in range(first, first + WIDTH):
                if layer + 1 < LAYERS:
                    for above in dice.sample(range(WIDTH), dice.between(1, 2)):
                        w.insert("Uses", part=part, assembly=first + WIDTH + above)
                else:
                    w.insert("Contract", part=part, customer=dice.below(families * 25))
            w.end_round()
    faults, next_id = [], 0
    for _ in range(scaled(3000, scale)):
        for _ in range(3):
            part = (dice.below(families) * LAYERS + dice.below(2)) * WIDTH + dice.below(WIDTH)
            w.insert("Fault", f"f{next_id}", id=next_id, part=part)
            faults.append(next_id)
            next_id += 1
        w.fire()
        if len(faults) > families:
            for ident in [faults.pop(dice.below(len(faults))) for _ in range(3)]:
                w.delete("Fault", f"f{ident}", ident)
            w.fire()
        w.end_round()
