"""Four-way joins kept up to date while tiers, statuses, quantities and prices change and lines come and go."""

from .dice import Dice, scaled
from .writer import Writer

STATUSES = ["open", "held", "shipped", "open"]  # half of the orders are open


def rules(w: Writer) -> None:
    w.declare("Customer", "id:int tier:int region:int credit:int")
    w.declare("Order", "id:int customer:int status:String")
    w.declare("Line", "id:int order:int product:int quantity:int")
    w.declare("Product", "id:int price:int region:int stock:int")
    w.declare("Alert", "line:int kind:String")
    for kind, tier, status, test, clips_test in [
        ("credit", ("<=", 3), "open", "price * $q > $credit", "(> (* ?price ?q) ?credit)"),
        ("stock", ("<=", 3), "open", "stock < $q, price > 100", "(and (< ?stock ?q) (> ?price 100))"),
        (
            "export",
            (">=", 2),
            "open",
            "region != $region, price * $q > 14000",
            "(and (<> ?origin ?region) (> (* ?price ?q) 14000))",
        ),
        ("release", (">=", 2), "held", "price * $q < $credit / 40", "(< (* ?price ?q) (div ?credit 40))"),
        (
            "reward",
            (">=", 4),
            "shipped",
            "region == $region, price > $q * 20",
            "(and (= ?origin ?region) (> ?price (* ?q 20)))",
        ),
    ]:
        w.rule(
            f"{kind} alert",
            f'''Customer(tier {tier[0]} {tier[1]}, $c : id, $region : region, $credit : credit)
                   Order(status == "{status}", customer == $c, $o : id)
                   Line(order == $o, $l : id, $p : product, $q : quantity)
                   Product(id == $p, {test})''',
            f'insert(new Alert($l, "{kind}"));',
            f"""(Customer (tier ?tier&:({tier[0]} ?tier {tier[1]})) (id ?c) (region ?region) (credit ?credit))
                   (Order (status {status}) (customer ?c) (id ?o))
                   (Line (order ?o) (id ?l) (product ?p) (quantity ?q))
                   (Product (id ?p) (region ?origin) (stock ?stock) (price ?price&:{clips_test}))""",
            f"(assert (Alert (line ?l) (kind {kind})))",
        )
    w.rule("send an alert", "$a : Alert()", "delete($a);", "?a <- (Alert)", "(retract ?a)", salience=-10)


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    tiers = [dice.between(1, 5) for _ in range(scaled(400, scale))]
    prices = [dice.between(10, 1000) for _ in range(scaled(100, scale))]
    states = [dice.pick(STATUSES) for _ in range(scaled(3000, scale))]

    def new_line(ident: int) -> list[int]:
        """Returns the id and the quantity."""
        quantity = dice.between(1, 20)
        w.insert(
            "Line",
            f"l{ident}",
            id=ident,
            order=dice.below(len(states)),
            product=dice.below(len(prices)),
            quantity=quantity,
        )
        w.end_round()
        return [ident, quantity]

    for i, tier in enumerate(tiers):
        w.insert("Customer", f"c{i}", id=i, tier=tier, region=dice.below(8), credit=dice.between(9000, 20000))
    for i, price in enumerate(prices):
        w.insert("Product", f"p{i}", id=i, price=price, region=dice.below(8), stock=dice.between(15, 60))
    for i, status in enumerate(states):
        w.insert("Order", f"o{i}", id=i, customer=dice.below(len(tiers)), status=status)
        w.end_round()
    lines = [new_line(i) for i in range(scaled(18000, scale))]
    next_id = len(lines)
    w.fire()
    for step in range(scaled(24000, scale)):
        what = dice.below(10)
        if what < 3:
            i = dice.below(len(tiers))
            tiers[i] = dice.other(range(1, 6), tiers[i])
            w.modify("Customer", f"c{i}", i, "tier", tiers[i])
        elif what < 5:
            i = dice.below(len(prices))
            prices[i] = 10 + (prices[i] - 10 + dice.between(1, 990)) % 991
            w.modify("Product", f"p{i}", i, "price", prices[i])
        elif what < 8:
            i = dice.below(len(states))
            states[i] = dice.other(STATUSES, states[i])
            w.modify("Order", f"o{i}", i, "status", states[i])
        elif what < 9:
            line = dice.pick(lines)
            line[1] = dice.other(range(1, 21), line[1])
            w.modify("Line", f"l{line[0]}", line[0], "quantity", line[1])
        else:
            i = dice.below(len(lines))
            w.delete("Line", f"l{lines[i][0]}", lines[i][0])
            lines[i] = new_line(next_id)
            next_id += 1
        if step % 5 == 4:
            w.fire()
            w.end_round()
    w.fire()
