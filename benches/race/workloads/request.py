"""A checkout service: 200 rules, and per request about ten facts, one fire, and the facts deleted again."""

from .dice import Dice, scaled
from .writer import Writer

COUNTRIES = ["de", "fr", "gb", "it", "nl", "se", "us", "jp"]
CATEGORIES = [f"k{i}" for i in range(12)]
METHODS = ["card", "bank", "wallet", "invoice"]
CODES = [f"x{i}" for i in range(10)]


def rules(w: Writer, dice: Dice) -> None:
    w.declare("Buyer", "country:String age:int score:int")
    w.declare("Payment", "method:String amount:int")
    w.declare("Shipping", "country:String days:int")
    w.declare("Item", "line:int category:String quantity:int price:int")
    w.declare("Coupon", "code:String")
    w.declare("Finding", "code:int line:int")
    w.declare("Decision", "code:int line:int")
    for n in range(160):
        country, category, method = dice.pick(COUNTRIES), dice.pick(CATEGORIES), dice.pick(METHODS)
        age, score, price = dice.between(18, 60), dice.between(300, 800), dice.between(50, 450)
        line, clips_line = "$l", "?l"
        if n % 4 == 0:
            when = f'''Buyer(country == "{country}", age >= {age})
                       Item(category == "{category}", price > {price}, $l : line)'''
            lhs = f"""(Buyer (country {country}) (age ?age&:(>= ?age {age})))
                      (Item (category {category}) (price ?p&:(> ?p {price})) (line ?l))"""
        elif n % 4 == 1:
            when = f'''Buyer(score < {score})
                       Payment(method == "{method}", $amount : amount)
                       Item(category == "{category}", price * quantity > $amount, $l : line)'''
            lhs = f"""(Buyer (score ?s&:(< ?s {score})))
                      (Payment (method {method}) (amount ?amount))
                      (Item (category {category}) (price ?p) (quantity ?q&:(> (* ?p ?q) ?amount)) (line ?l))"""
        elif n % 4 == 2:
            code, other = dice.pick(CODES), dice.other(CATEGORIES, category)
            when = f'''Item(category == "{category}", price > {price}, $l : line, $q : quantity)
                       not Item(category == "{other}", quantity >= $q)
                       Coupon(code == "{code}")'''
            lhs = f"""(Item (category {category}) (price ?p&:(> ?p {price})) (line ?l) (quantity ?q))
                      (not (Item (category {other}) (quantity ?more&:(>= ?more ?q))))
                      (Coupon (code {code}))"""
        else:
            days, line, clips_line = dice.between(2, 6), "0", "0"
            when = f'''Buyer(score < {score}, $home : country)
                       Shipping(country == "{country}", country != $home, days < {days})
                       Payment(amount > {price * 3})'''
            lhs = f"""(Buyer (score ?s&:(< ?s {score})) (country ?home))
                      (Shipping (country {country}&~?home) (days ?d&:(< ?d {days})))
                      (Payment (amount ?amount&:(> ?amount {price * 3})))"""
        w.rule(
            f"check {n}",
            when,
            f"insert(new Finding({n}, {line}));",
            lhs,
            f"(assert (Finding (code {n}) (line {clips_line})))",
        )
    for n in range(38):
        finding, score = dice.below(160), dice.between(300, 600)
        w.rule(
            f"decide {n}",
            f"""Finding(code == {finding}, $l : line)
                   Buyer(score >= {score})""",
            f"insert(new Decision({n}, $l));",
            f"""(Finding (code {finding}) (line ?l))
                   (Buyer (score ?s&:(>= ?s {score})))""",
            f"(assert (Decision (code {n}) (line ?l)))",
        )
    for kind in ("Finding", "Decision"):
        w.rule(
            f"report a {kind.lower()}", f"$f : {kind}()", "delete($f);", f"?f <- ({kind})", "(retract ?f)", salience=-10
        )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w, dice)
    for _ in range(scaled(20000, scale)):
        facts: list[tuple[str, dict[str, object]]] = [
            ("Buyer", {"country": dice.pick(COUNTRIES), "age": dice.between(18, 80), "score": dice.between(200, 850)}),
            ("Payment", {"method": dice.pick(METHODS), "amount": dice.between(50, 2000)}),
            ("Shipping", {"country": dice.pick(COUNTRIES), "days": dice.between(1, 7)}),
        ]
        facts += [
            (
                "Item",
                {
                    "line": line + 1,
                    "category": dice.pick(CATEGORIES),
                    "quantity": dice.between(1, 9),
                    "price": dice.between(5, 500),
                },
            )
            for line in range(dice.between(3, 8))
        ]
        facts += [("Coupon", {"code": code}) for code in dice.sample(CODES, dice.between(1, 2))]
        for i, (kind, fields) in enumerate(facts):
            w.insert_local(kind, f"f{i}", **fields)
        w.fire()
        for i, (kind, _) in enumerate(facts):
            w.delete(kind, f"f{i}")
        w.end_round()
    w.fire()
