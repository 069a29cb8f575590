"""Harmless-looking rules whose cost may be quadratic. In each, the input and the firings grow in step with the scale."""

from .dice import Dice, scaled
from .writer import Writer


def queue(w: Writer, dice: Dice, count: int) -> None:
    """`count` items arrive, nine in ten in one group; then each is replaced, oldest first, with a fire after each."""
    w.declare("Group", "id:int")
    w.declare("Item", "id:int group:int")
    for group in range(10):
        w.insert("Group", id=group)
    for i in range(2 * count):
        w.insert("Item", f"i{i}", id=i, group=0 if dice.below(10) else dice.between(1, 9))
        if i >= count:
            w.delete("Item", f"i{i - count}")
            w.fire()


def skew(w: Writer, dice: Dice, scale: float) -> None:
    """Nearly all facts have one join key, on the left of a join, on the right, and on both sides of an `exists`."""
    queue(w, dice, scaled(5000, scale))
    w.rule("left", "Item($g : group) Group(id == $g)", "")
    w.rule("right", "Group($g : id) Item(group == $g)", "")
    w.rule("both", "Item($i : id, $g : group) exists Item(group == $g, id != $i)", "")


def oldest(w: Writer, dice: Dice, scale: float) -> None:
    """The least of a large group, spelt with `not`."""
    queue(w, dice, scaled(5000, scale))
    w.rule("oldest", "Item($i : id, $g : group) not Item(group == $g, id < $i)", "")


def minimum(w: Writer, dice: Dice, scale: float) -> None:
    """The least of a large group keeps leaving it."""
    queue(w, dice, scaled(5000, scale))
    w.rule("least", "Group($g : id) accumulate(Item(group == $g, $i : id); $least : min($i))", "")


def collect(w: Writer, dice: Dice, scale: float) -> None:
    """A large group is collected, and changes by one fact at a time."""
    w.imports("java.util.List")
    queue(w, dice, scaled(5000, scale))
    w.rule("crowd", "Group($g : id) List(size > 10) from collect(Item(group == $g))", "")


def control(w: Writer, dice: Dice, scale: float) -> None:
    """A clock ticks once for each task, and rules join it with all of them."""
    w.declare("Clock", "now:int")
    w.declare("Task", "due:int owner:int")
    w.declare("Owner", "id:int")
    w.rule("remind", "Clock($now : now) Task(due == $now + 1)", "")
    w.rule("warn", "Clock($now : now) Task($due : due, $o : owner) Owner(id == $o, $due == $now)", "")
    w.rule("expire", "$t : Task($due : due) Clock(now > $due)", "delete($t);")
    count = scaled(2000, scale)
    w.insert("Clock", "clock", now=0)
    for i in range(count):
        w.insert("Owner", id=i)
        w.insert("Task", due=dice.below(count), owner=i)
    for now in range(1, count + 1):
        w.modify("Clock", "clock", 0, "now", now)
        w.fire()


def unindexed(w: Writer, dice: Dice, scale: float) -> None:
    """Both sides of the join's only test read both facts."""
    w.declare("Debit", "amount:int")
    w.declare("Credit", "amount:int")
    w.rule("nearly equal", "Debit($a : amount) Credit(Math.abs(amount - $a) < 2)", "")
    count = scaled(1000, scale)
    for _ in range(count):
        w.insert("Debit", amount=dice.below(3 * count))
        w.insert("Credit", amount=dice.below(3 * count))
    w.fire()
