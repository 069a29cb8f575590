"""A decision table over every pair of a customer and an item; a fifth of its rows leave a column open."""

import json

from .dice import Dice, scaled
from .writer import Writer

REGIONS = [f"r{i}" for i in range(12)]
CATEGORIES = [f"c{i}" for i in range(16)]


def rules(w: Writer, dice: Dice, rows: int) -> list[dict[str, str]]:
    """Returns the rows as zen-engine spells them."""
    w.declare("Customer", "id:int region:String years:int")
    w.declare("Item", "id:int category:String quantity:int price:int")
    w.declare("Quote", "id:int region:String category:String years:int quantity:int price:int")
    w.declare("Discount", "quote:int row:int amount:int")
    w.rule(
        "quote",
        """Customer($c : id, $region : region, $years : years)
              Item($i : id, $category : category, $quantity : quantity, $price : price)""",
        "insert(new Quote($c * 1000 + $i, $region, $category, $years, $quantity, $price));",
        """(Customer (id ?c) (region ?region) (years ?years))
              (Item (id ?i) (category ?category) (quantity ?quantity) (price ?price))""",
        """(assert (Quote (id (+ (* ?c 1000) ?i)) (region ?region) (category ?category) (years ?years)
              (quantity ?quantity) (price ?price)))""",
    )
    table = []
    for row in range(rows):
        shape = dice.below(10)
        region = None if shape == 0 else dice.pick(REGIONS)
        category = None if shape == 1 else dice.pick(CATEGORIES)
        low = dice.below(950)
        high = low + (dice.between(100, 400) if region and category else dice.between(10, 60))
        years, price, percent = dice.below(12), dice.between(30, 100) * 100, dice.between(1, 30)
        equal = [(f, v) for f, v in (("region", region), ("category", category)) if v]
        w.rule(
            f"row {row}",
            "Quote("
            + "".join(f'{f} == "{v}", ' for f, v in equal)
            + f"quantity >= {low}, quantity < {high}, years >= {years}, price < {price}, $id : id, $p : price)",
            f"insert(new Discount($id, {row}, $p * {percent} / 100));",
            "(Quote "
            + "".join(f"({f} {v}) " for f, v in equal)
            + f"(quantity ?q&:(>= ?q {low})&:(< ?q {high})) (years ?y&:(>= ?y {years}))"
            f" (price ?p&:(< ?p {price})) (id ?id))",
            f"(assert (Discount (quote ?id) (row {row}) (amount (div (* ?p {percent}) 100))))",
        )
        table.append(
            {
                "_id": str(row),
                "region": f'"{region}"' if region else "",
                "category": f'"{category}"' if category else "",
                "quantity": f"[{low}..{high})",
                "years": f">= {years}",
                "price": f"< {price}",
                "amount": f"floor(price * {percent} / 100)",
            }
        )
    return table


def write_for_zen(w: Writer, table: list[dict[str, str]]) -> None:
    def columns(*names: str) -> list[dict[str, str]]:
        return [{"id": name, "name": name, "field": name} for name in names]

    content = {
        "hitPolicy": "collect",
        "rules": table,
        "outputs": columns("amount"),
        "inputs": columns("region", "category", "quantity", "years", "price"),
    }
    (w.folder / "zen-table.json").write_text(
        json.dumps(
            {
                "nodes": [
                    {"id": "in", "name": "in", "type": "inputNode"},
                    {"id": "out", "name": "out", "type": "outputNode"},
                    {"id": "table", "name": "table", "type": "decisionTableNode", "content": content},
                ],
                "edges": [
                    {"id": "a", "sourceId": "in", "targetId": "table"},
                    {"id": "b", "sourceId": "table", "targetId": "out"},
                ],
            }
        )
    )


def write(w: Writer, dice: Dice, scale: float, rows: int = 2000) -> None:
    write_for_zen(w, rules(w, dice, rows))
    for item in range(500):
        w.insert(
            "Item", id=item, category=dice.pick(CATEGORIES), quantity=dice.below(1000), price=dice.between(100, 9999)
        )
    for customer in range(scaled(200, scale)):
        w.insert("Customer", id=customer, region=dice.pick(REGIONS), years=dice.below(25))
        if customer % 20 == 19:
            w.fire()
        w.end_round()
    w.fire()
