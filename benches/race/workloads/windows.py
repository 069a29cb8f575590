"""Bookings that clash on one resource, and the price band of each. A larger size is a longer calendar."""

from .dice import Dice, scaled
from .writer import Writer


def rules(w: Writer) -> None:
    w.declare("Booking", "id:int resource:int start:int finish:int price:int")
    w.declare("Band", "id:int low:int high:int")
    w.declare("Clash", "first:int second:int")
    w.declare("Banded", "booking:int band:int")
    w.rule(
        "clash",
        """Booking($a : id, $r : resource, $start : start, $finish : finish)
              Booking(resource == $r, start < $finish, finish > $start, id > $a, $b : id)""",
        "insert(new Clash($a, $b));",
        """(Booking (id ?a) (resource ?r) (start ?start) (finish ?finish))
              (Booking (resource ?r) (start ?s&:(< ?s ?finish)) (finish ?f&:(> ?f ?start)) (id ?b&:(> ?b ?a)))""",
        "(assert (Clash (first ?a) (second ?b)))",
    )
    w.rule(
        "band",
        """Booking($b : id, $p : price)
              Band(low <= $p, high > $p, $band : id)""",
        "insert(new Banded($b, $band));",
        """(Booking (id ?b) (price ?p))
              (Band (low ?low&:(<= ?low ?p)) (high ?high&:(> ?high ?p)) (id ?band))""",
        "(assert (Banded (booking ?b) (band ?band)))",
    )


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    bounds = [0, *sorted(dice.sample(range(1, 50000), 399)), 50000]
    for band in dice.sample(range(400), 400):
        w.insert("Band", id=band, low=bounds[band], high=bounds[band + 1])
    bookings, resources = scaled(12000, scale), 40
    for i in range(bookings):
        start = dice.below(max(1, bookings // resources * 60))
        w.insert(
            "Booking",
            id=i,
            resource=dice.below(resources),
            start=start,
            finish=start + dice.between(30, 240),
            price=dice.below(50000),
        )
        if i % 1000 == 999:
            w.fire()
        w.end_round()
    w.fire()
