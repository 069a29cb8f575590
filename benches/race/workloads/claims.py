"""Insurance claims pass 480 checks of four or five patterns, which start with one of 24 three-way joins."""

from collections import deque
from itertools import product

from .dice import Dice, scaled
from .writer import Writer

PRODUCTS = ["motor", "home", "travel", "health", "pet", "boat"]
SEGMENTS = ["new", "loyal", "lapsed", "staff"]
CODES = [f"c{i}" for i in range(10)]
CHECKS = 20  # for each product and segment


def ending(dice: Dice, shape: int) -> tuple[str, str]:
    """What a check adds to the shared start, in DRL and in CLIPS."""
    code, amount, rating = dice.pick(CODES), dice.between(100, 900), dice.between(2, 9)
    cost = f'Cost(claim == $c, code == "{code}", $cost : id, '
    clips_cost = f"(Cost (claim ?c) (code {code}) (id ?cost) "
    if shape == 0:
        return f"{cost}amount > {amount})", f"{clips_cost}(amount ?a&:(> ?a {amount})))"
    if shape == 1:
        return f"{cost}amount * {rating} > $limit)", f"{clips_cost}(amount ?a&:(> (* ?a {rating}) ?limit)))"
    if shape == 2:
        return (
            f"{cost}$s : supplier)\nSupplier(id == $s, rating < {rating}, region != $region)",
            f"{clips_cost}(supplier ?s))\n(Supplier (id ?s) (rating ?r&:(< ?r {rating})) (region ~?region))",
        )
    other = dice.other(CODES, code)
    return (
        f'{cost}$a : amount)\nCost(claim == $c, code == "{other}", amount < $a)',
        f"{clips_cost}(amount ?a))\n(Cost (claim ?c) (code {other}) (amount ?less&:(< ?less ?a)))",
    )


def rules(w: Writer, dice: Dice) -> None:
    w.declare("Holder", "id:int segment:String region:int")
    w.declare("Policy", "id:int holder:int product:String ceiling:int")
    w.declare("Supplier", "id:int rating:int region:int")
    w.declare("Claim", "id:int policy:int")
    w.declare("Cost", "id:int claim:int code:String supplier:int amount:int")
    w.declare("Flag", "cost:int check:int")
    for n, (check, kind, segment) in enumerate(product(range(CHECKS), PRODUCTS, SEGMENTS)):
        when, lhs = ending(dice, check % 4)
        w.rule(
            f"check {n}",
            f"""Claim($c : id, $p : policy)
                Policy(id == $p, product == "{kind}", $h : holder, $limit : ceiling)
                Holder(id == $h, segment == "{segment}", $region : region)
                {when}""",
            f"insert(new Flag($cost, {n}));",
            f"""(Claim (id ?c) (policy ?p))
                (Policy (id ?p) (product {kind}) (holder ?h) (ceiling ?limit))
                (Holder (id ?h) (segment {segment}) (region ?region))
                {lhs}""",
            f"(assert (Flag (cost ?cost) (check {n})))",
        )
    w.rule("report a flag", "$f : Flag()", "delete($f);", "?f <- (Flag)", "(retract ?f)", salience=-10)


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w, dice)
    segments = [dice.pick(SEGMENTS) for _ in range(scaled(500, scale))]
    policies, suppliers = scaled(1000, scale), scaled(100, scale)
    for i, segment in enumerate(segments):
        w.insert("Holder", f"h{i}", id=i, segment=segment, region=dice.below(4))
        w.end_round()
    for i in range(policies):
        w.insert(
            "Policy",
            id=i,
            holder=dice.below(len(segments)),
            product=dice.pick(PRODUCTS),
            ceiling=dice.between(1000, 4000),
        )
        w.end_round()
    for i in range(suppliers):
        w.insert("Supplier", id=i, rating=dice.below(10), region=dice.below(4))
    pending: deque[tuple[int, range]] = deque()
    costs = range(0)
    for claim in range(scaled(4000, scale)):
        w.insert("Claim", f"c{claim}", id=claim, policy=dice.below(policies))
        costs = range(costs.stop, costs.stop + dice.between(3, 7))
        for cost, code in zip(costs, dice.sample(CODES, len(costs)), strict=True):
            w.insert(
                "Cost",
                f"k{cost}",
                id=cost,
                claim=claim,
                code=code,
                supplier=dice.below(suppliers),
                amount=dice.between(20, 1000),
            )
        pending.append((claim, costs))
        if len(pending) > 2 * policies:
            settled, paid = pending.popleft()
            w.delete("Claim", f"c{settled}", settled)
            for cost in paid:
                w.delete("Cost", f"k{cost}", cost)
        i = dice.below(len(segments))
        segments[i] = dice.other(SEGMENTS, segments[i])
        w.modify("Holder", f"h{i}", i, "segment", segments[i])
        if claim % 4 == 3:
            w.fire()
        w.end_round()
    w.fire()
