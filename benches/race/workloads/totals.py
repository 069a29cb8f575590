"""Sum, count and maximum of each account's holdings while prices tick and holdings come and go."""

from .dice import Dice, scaled
from .writer import Writer


def rules(w: Writer) -> None:
    w.declare("Account", "id:int ceiling:long")
    w.declare("Instrument", "id:int price:long")
    w.declare("Holding", "account:int instrument:int quantity:long mark:long worth:long")
    w.declare("Summary", "account:int total:long holdings:long largest:long")
    w.declare("Breach", "account:int")
    w.rule(
        "revalue",
        """Instrument($i : id, $price : price)
              $h : Holding(instrument == $i, mark != $price, $q : quantity)""",
        "modify($h) { setMark($price), setWorth($q * $price) }",
        salience=20,
    )
    w.rule(
        "summarise",
        """Account($a : id)
              accumulate(Holding(account == $a, $w : worth); $total : sum($w), $n : count(), $largest : max($w))
              $s : Summary(account == $a, total != $total || holdings != $n || largest != $largest)""",
        "modify($s) { setTotal($total), setHoldings($n), setLargest($largest) }",
        salience=10,
    )
    w.rule(
        "raise a breach",
        """Account($a : id, $ceiling : ceiling)
              Summary(account == $a, total > $ceiling)
              not Breach(account == $a)""",
        "insert(new Breach($a));",
    )
    w.rule(
        "clear a breach",
        """Account($a : id, $ceiling : ceiling)
              Summary(account == $a, total <= $ceiling)
              $b : Breach(account == $a)""",
        "delete($b);",
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    accounts, per_account = scaled(200, scale), 60
    prices = [dice.between(100, 1000) for _ in range(scaled(600, scale))]

    def hold(ident: int, account: int) -> int:
        w.insert(
            "Holding",
            f"h{ident}",
            account=account,
            instrument=dice.below(len(prices)),
            quantity=dice.between(1, 100),
            mark=0,
            worth=0,
        )
        return ident

    for i, price in enumerate(prices):
        w.insert("Instrument", f"i{i}", id=i, price=price)
    for account in range(accounts):
        w.insert("Account", id=account, ceiling=per_account * 28000)
        w.insert("Summary", account=account, total=0, holdings=0, largest=0)
    holdings = [hold(i, i // per_account) for i in range(accounts * per_account)]
    next_id = len(holdings)
    w.fire()
    for step in range(scaled(12000, scale)):
        if dice.below(5):
            i = dice.below(len(prices))
            prices[i] = 100 + (prices[i] - 100 + dice.between(1, 900)) % 901
            w.modify("Instrument", f"i{i}", i, "price", prices[i])
        else:
            i = dice.below(len(holdings))
            w.delete("Holding", f"h{holdings[i]}", holdings[i])
            holdings[i] = hold(next_id, i // per_account)
            next_id += 1
        if step % 4 == 3:
            w.fire()
            w.end_round()
    w.fire()
