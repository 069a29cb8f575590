"""All reachable pairs in a graph of 150-node clusters with three edges out of each node."""

from .dice import Dice, scaled
from .writer import Writer

NODES = 150


def rules(w: Writer) -> None:
    w.declare("Edge", "source:int target:int")
    w.declare("Reach", "source:int target:int")
    w.rule(
        "one step",
        """Edge($a : source, $b : target)
              not Reach(source == $a, target == $b)""",
        "insert(new Reach($a, $b));",
        """(Edge (source ?a) (target ?b))
              (not (Reach (source ?a) (target ?b)))""",
        "(assert (Reach (source ?a) (target ?b)))",
    )
    w.rule(
        "one more step",
        """Reach($a : source, $b : target)
              Edge(source == $b, $c : target)
              not Reach(source == $a, target == $c)""",
        "insert(new Reach($a, $c));",
        """(Reach (source ?a) (target ?b))
              (Edge (source ?b) (target ?c))
              (not (Reach (source ?a) (target ?c)))""",
        "(assert (Reach (source ?a) (target ?c)))",
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    for cluster in range(scaled(10, scale)):
        for node in range(NODES):
            for target in dice.sample(range(NODES), 3):
                w.insert("Edge", source=cluster * NODES + node, target=cluster * NODES + target)
        w.end_round()
    w.fire()
