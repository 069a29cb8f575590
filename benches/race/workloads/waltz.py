"""Waltz's labelling of line drawings: find the junctions, then strike out readings that no neighbour agrees with."""

from itertools import accumulate, pairwise

from .dice import Dice, scaled
from .writer import Writer

Point = tuple[int, int]

# A label describes an arm as seen from its junction: a convex or a concave fold, or an outline with the solid on its
# left or its right. Arms are listed anticlockwise.
REVERSE = {"convex": "convex", "concave": "concave", "left": "right", "right": "left"}
READINGS = {
    "ell": ["left right", "right left", "convex left", "right convex", "concave right", "left concave"],
    "arrow": ["left convex right", "concave convex concave", "convex concave convex"],
    "fork": [
        "convex convex convex",
        "concave concave concave",
        "left concave right",
        "concave right left",
        "right left concave",
    ],
    "tee": [f"right {stem} left" for stem in REVERSE],
}


def junction_rules(w: Writer) -> None:
    two = """Stage(name == "junctions")
             Edge($at : source, $a : target, $ax : dx, $ay : dy)
             Edge(source == $at, $ax * dy > $ay * dx, $b : target, $bx : dx, $by : dy)"""
    clips_two = """(Stage (name junctions))
                   (Edge (source ?at) (target ?a) (dx ?ax) (dy ?ay))
                   (Edge (source ?at) (target ?b) (dx ?bx) (dy ?by&:(> (* ?ax ?by) (* ?ay ?bx))))"""

    def junction(kind: str, arms: str, last: str, clips_last: str) -> None:
        w.rule(
            f"find {kind}",
            f"{two}\n{last}",
            f'insert(new Junction($at, "{kind}"));'
            + "".join(f"\ninsert(new Arm($at, {i}, ${arm}));" for i, arm in enumerate(arms)),
            f"{clips_two}\n{clips_last}",
            f"(assert (Junction (at ?at) (kind {kind})))"
            + "".join(f"\n(assert (Arm (at ?at) (place {i}) (target ?{arm})))" for i, arm in enumerate(arms)),
        )

    junction(
        "ell", "ab", "not Edge(source == $at, target != $a, target != $b)", "(not (Edge (source ?at) (target ~?a&~?b)))"
    )
    for kind, test, clips_test in [
        ("arrow", "$ax * dy > $ay * dx", "(> (* ?ax ?y) (* ?ay ?x))"),
        ("tee", "$ax * dy == $ay * dx", "(= (* ?ax ?y) (* ?ay ?x))"),
        ("fork", "$ax * dy < $ay * dx, target > $a, $b > $a", "(and (< (* ?ax ?y) (* ?ay ?x)) (> ?c ?a) (> ?b ?a))"),
    ]:
        junction(
            kind,
            "abc",
            f"Edge(source == $at, $bx * dy > $by * dx, {test}, $c : target)",
            f"(Edge (source ?at) (target ?c) (dx ?x) (dy ?y&:(> (* ?bx ?y) (* ?by ?x))&:{clips_test}))",
        )


def labelling_rules(w: Writer) -> None:
    w.rule(
        "propose a label",
        """Stage(name == "propose")
           Junction($at : at, $kind : kind)
           Arm(at == $at, $place : place, $to : target)
           Reading(kind == $kind, place == $place, $n : number, $label : label, $reverse : reverse)""",
        "insert(new Guess($at, $to, $n, $label, $reverse));",
        """(Stage (name propose))
           (Junction (at ?at) (kind ?kind))
           (Arm (at ?at) (place ?place) (target ?to))
           (Reading (kind ?kind) (place ?place) (number ?n) (label ?label) (reverse ?reverse))""",
        "(assert (Guess (source ?at) (target ?to) (number ?n) (label ?label) (reverse ?reverse)))",
    )
    w.rule(
        "start from the outline",
        """Stage(name == "filter")
           Corner($at : at)
           Guess(source == $at, number > 0, $n : number)
           not Struck(at == $at, number == $n)""",
        "insert(new Struck($at, $n));",
        """(Stage (name filter))
           (Corner (at ?at))
           (Guess (source ?at) (number ?n&:(> ?n 0)))
           (not (Struck (at ?at) (number ?n)))""",
        "(assert (Struck (at ?at) (number ?n)))",
    )
    w.rule(
        "no neighbour agrees",
        """Stage(name == "filter")
           Guess($at : source, $to : target, $n : number, $reverse : reverse)
           not Guess(source == $to, target == $at, label == $reverse)
           not Struck(at == $at, number == $n)""",
        "insert(new Struck($at, $n));",
        """(Stage (name filter))
           (Guess (source ?at) (target ?to) (number ?n) (reverse ?reverse))
           (not (Guess (source ?to) (target ?at) (label ?reverse)))
           (not (Struck (at ?at) (number ?n)))""",
        "(assert (Struck (at ?at) (number ?n)))",
    )
    w.rule(
        "withdraw a guess",
        """Struck($at : at, $n : number)
           $g : Guess(source == $at, number == $n)""",
        "delete($g);",
        """(Struck (at ?at) (number ?n))
           ?g <- (Guess (source ?at) (number ?n))""",
        "(retract ?g)",
        salience=10,
    )
    w.rule(
        "settle an edge",
        """Stage(name == "settle")
           $e : Edge(label == "unknown", $at : source, $to : target)
           Guess(source == $at, target == $to, $label : label)
           not Guess(source == $at, target == $to, label != $label)""",
        "modify($e) { setLabel($label) }",
        """(Stage (name settle))
           ?e <- (Edge (label unknown) (source ?at) (target ?to))
           (Guess (source ?at) (target ?to) (label ?label))
           (not (Guess (source ?at) (target ?to) (label ~?label)))""",
        "(modify ?e (label ?label))",
    )


def rules(w: Writer) -> None:
    w.declare("Stage", "name:String")
    w.declare("Line", "source:int target:int dx:int dy:int")
    w.declare("Corner", "at:int")
    w.declare("Edge", "source:int target:int dx:int dy:int label:String")
    w.declare("Junction", "at:int kind:String")
    w.declare("Arm", "at:int place:int target:int")
    w.declare("Reading", "kind:String number:int place:int label:String reverse:String")
    w.declare("Guess", "source:int target:int number:int label:String reverse:String")
    w.declare("Struck", "at:int number:int")
    w.rule(
        "go both ways",
        """Stage(name == "edges")
           $l : Line($a : source, $b : target, $x : dx, $y : dy)""",
        """insert(new Edge($a, $b, $x, $y, "unknown"));
           insert(new Edge($b, $a, 0 - $x, 0 - $y, "unknown"));
           delete($l);""",
        """(Stage (name edges))
           ?l <- (Line (source ?a) (target ?b) (dx ?x) (dy ?y))""",
        """(assert (Edge (source ?a) (target ?b) (dx ?x) (dy ?y) (label unknown)))
           (assert (Edge (source ?b) (target ?a) (dx (- 0 ?x)) (dy (- 0 ?y)) (label unknown)))
           (retract ?l)""",
    )
    junction_rules(w)
    labelling_rules(w)
    for stage, following in pairwise(["edges", "junctions", "propose", "filter", "settle"]):
        w.rule(
            f"after {stage}",
            f'$s : Stage(name == "{stage}")',
            f'modify($s) {{ setName("{following}") }}',
            f"?s <- (Stage (name {stage}))",
            f"(modify ?s (name {following}))",
            salience=-10,
        )


def drawing(dice: Dice) -> list[tuple[Point, Point]]:
    """A staircase seen from above and to the right, with a box half hidden behind it. It starts at its lowest corner."""
    steps, depth = dice.between(1, 6), dice.between(2, 9)
    heights = list(accumulate((dice.between(10, 20) for _ in range(steps)), initial=0))[::-1]
    front, x = [(0, heights[0])], 0
    for upper, lower in pairwise(heights):
        x += dice.between(10, 20)
        front += [(x, upper), (x, lower)]
    back = [(x + depth, y + depth) for x, y in front]
    left = -dice.between(5, 9)
    paths = [
        [(0, 0), (0, 2), (0, 5), (0, 7), *front, (0, 0)],
        back,
        [(0, 2), (left, 2), (left, 5), (left + 2, 7), (0, 7)],
        [(left, 5), (0, 5)],
    ]
    return [line for path in paths for line in pairwise(path)] + list(zip(front, back, strict=True))


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    for kind, readings in READINGS.items():
        for number, reading in enumerate(readings):
            for place, label in enumerate(reading.split()):
                w.insert("Reading", kind=kind, number=number, place=place, label=label, reverse=REVERSE[label])
    first = 0
    for _ in range(scaled(300, scale)):
        ids: dict[Point, int] = {}
        w.insert("Corner", at=first)
        for start, end in drawing(dice):
            source, target = (ids.setdefault(point, first + len(ids)) for point in (start, end))
            w.insert("Line", source=source, target=target, dx=end[0] - start[0], dy=end[1] - start[1])
        first += len(ids)
        w.end_round()
    w.insert("Stage", name="edges")
    w.fire()
