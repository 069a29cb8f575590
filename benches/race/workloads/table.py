"""A decision table of 10,000 rules for the verifier. Its rows tile the space; one in 40 also overlaps a neighbour."""

from collections.abc import Iterator

from .dice import Dice, scaled
from .writer import Writer

Box = dict[str, tuple[int, int]]  # a half-open range for each column

REGIONS = ["north", "south", "east", "west"]
SPACE: Box = {"age": (18, 100), "score": (300, 850), "months": (1, 361), "amount": (0, 1_000_000)}
NARROWEST = 4


def tiles(box: Box, count: int, dice: Dice) -> Iterator[Box]:
    if count == 1:
        yield box
        return
    column = dice.pick([column for column, (low, end) in box.items() if end - low >= 2 * NARROWEST])
    low, end = box[column]
    margin = max(NARROWEST, (end - low) // 3)
    cut = dice.between(low + margin, end - margin)
    yield from tiles({**box, column: (low, cut)}, count // 2, dice)
    yield from tiles({**box, column: (cut, end)}, count - count // 2, dice)


def bounds(box: Box, column: str) -> list[tuple[str, int]]:
    """A bound on the edge of the space is left out."""
    return [
        (op, bound) for op, bound, edge in zip((">=", "<"), box[column], SPACE[column], strict=True) if bound != edge
    ]


def write(w: Writer, dice: Dice, scale: float) -> None:
    w.declare("Application", "region:String age:int score:int months:int amount:double rate:int")
    rows = [(region, box) for region in REGIONS for box in tiles(SPACE, scaled(2500, scale), dice)]
    for row, (region, box) in enumerate(dice.sample(rows, len(rows))):
        low, end = box["age"]
        cell = {**box, "age": (low, end + 1)} if row % 40 == 0 and end < SPACE["age"][1] else box
        tests = {column: found for column in SPACE if (found := bounds(cell, column))}
        when = "".join(f", {column} {op} {bound}" for column, found in tests.items() for op, bound in found)
        lhs = "".join(
            f" ({column} ?{column}" + "".join(f"&:({op} ?{column} {bound})" for op, bound in found) + ")"
            for column, found in tests.items()
        )
        rate = dice.between(100, 999)
        w.rule(
            f"row {row}",
            f'$a : Application(region == "{region}"{when})',
            f"modify($a) {{ setRate({rate}) }}",
            f"?a <- (Application (region {region}){lhs})",
            f"(modify ?a (rate {rate}))",
        )
