"""Seat each table so that neighbours differ in sex and share a hobby: depth first, lowest guest id first."""

from .dice import Dice, scaled
from .writer import Writer

GUESTS = 128


def rules(w: Writer) -> None:
    w.declare("Table", "id:int size:int host:int")
    w.declare("Guest", "table:int id:int sex:String hobby:int")
    w.declare("Context", "state:String table:int current:int next:int")
    w.declare("Seating", "id:int parent:int seat:int guest:int")
    w.declare("Path", "seating:int guest:int seat:int")
    w.declare("Tried", "seating:int guest:int")
    w.declare("Candidate", "guest:int")
    w.rule(
        "seat the host",
        """$c : Context(state == "start", $t : table, $n : next)
              Table(id == $t, $g : host)""",
        """insert(new Seating($n, 0, 1, $g));
              insert(new Path($n, $g, 1));
              modify($c) { setState("search"), setCurrent($n), setNext($n + 1) }""",
        """?c <- (Context (state start) (table ?t) (next ?n))
              (Table (id ?t) (host ?g))""",
        """(assert (Seating (id ?n) (parent 0) (seat 1) (guest ?g)))
              (assert (Path (seating ?n) (guest ?g) (seat 1)))
              (modify ?c (state search) (current ?n) (next (+ ?n 1)))""",
    )
    w.rule(
        "propose a neighbour",
        """Context(state == "search", $t : table, $s : current)
              Seating(id == $s, $left : guest)
              Guest(id == $left, $sex : sex, $h : hobby)
              Guest(table == $t, hobby == $h, sex != $sex, $g : id)
              not Path(seating == $s, guest == $g)
              not Tried(seating == $s, guest == $g)
              not Candidate(guest == $g)""",
        "insert(new Candidate($g));",
        """(Context (state search) (table ?t) (current ?s))
              (Seating (id ?s) (guest ?left))
              (Guest (id ?left) (sex ?sex) (hobby ?h))
              (Guest (table ?t) (hobby ?h) (sex ~?sex) (id ?g))
              (not (Path (seating ?s) (guest ?g)))
              (not (Tried (seating ?s) (guest ?g)))
              (not (Candidate (guest ?g)))""",
        "(assert (Candidate (guest ?g)))",
        salience=20,
    )
    w.rule(
        "choose the first candidate",
        """$c : Context(state == "search", $s : current, $n : next)
              Seating(id == $s, $seat : seat)
              Candidate($g : guest)
              not Candidate(guest < $g)""",
        """insert(new Seating($n, $s, $seat + 1, $g));
              insert(new Path($n, $g, $seat + 1));
              insert(new Tried($s, $g));
              modify($c) { setState("copy"), setCurrent($n), setNext($n + 1) }""",
        """?c <- (Context (state search) (current ?s) (next ?n))
              (Seating (id ?s) (seat ?seat))
              (Candidate (guest ?g))
              (not (Candidate (guest ?other&:(< ?other ?g))))""",
        """(modify ?c (state copy) (current ?n) (next (+ ?n 1)))
              (assert (Seating (id ?n) (parent ?s) (seat (+ ?seat 1)) (guest ?g)))
              (assert (Path (seating ?n) (guest ?g) (seat (+ ?seat 1))))
              (assert (Tried (seating ?s) (guest ?g)))""",
        salience=10,
    )
    w.rule(
        "back up",
        """$c : Context(state == "search", $s : current)
              Seating(id == $s, parent > 0, $p : parent)""",
        "modify($c) { setCurrent($p) }",
        """?c <- (Context (state search) (current ?s))
              (Seating (id ?s) (parent ?p&:(> ?p 0)))""",
        "(modify ?c (current ?p))",
    )
    w.rule(
        "copy the path",
        """Context(state == "copy", $s : current)
              Seating(id == $s, $p : parent)
              Path(seating == $p, $g : guest, $seat : seat)
              not Path(seating == $s, guest == $g)""",
        "insert(new Path($s, $g, $seat));",
        """(Context (state copy) (current ?s))
              (Seating (id ?s) (parent ?p))
              (Path (seating ?p) (guest ?g) (seat ?seat))
              (not (Path (seating ?s) (guest ?g)))""",
        "(assert (Path (seating ?s) (guest ?g) (seat ?seat)))",
        salience=20,
    )
    w.rule(
        "drop a candidate",
        """Context(state == "copy")
              $k : Candidate()""",
        "delete($k);",
        """(Context (state copy))
              ?k <- (Candidate)""",
        "(retract ?k)",
        salience=15,
    )
    w.rule(
        "table is full",
        """$c : Context(state == "copy", $t : table, $s : current)
              Seating(id == $s, $seat : seat)
              Table(id == $t, size == $seat)""",
        'modify($c) { setState("start"), setTable($t + 1) }',
        """?c <- (Context (state copy) (table ?t) (current ?s))
              (Seating (id ?s) (seat ?seat))
              (Table (id ?t) (size ?seat))""",
        "(modify ?c (state start) (table (+ ?t 1)))",
        salience=10,
    )
    w.rule(
        "go on",
        '$c : Context(state == "copy")',
        'modify($c) { setState("search") }',
        "?c <- (Context (state copy))",
        "(modify ?c (state search))",
    )


def solved_soon(party: list[tuple[str, list[int]]]) -> bool:
    path = [0]
    tried: list[set[int]] = [set()]
    for _ in range(2 * GUESTS):
        sex, hobbies = party[path[-1]]
        free = (g for g in range(GUESTS) if g not in path and g not in tried[-1])
        guest = next((g for g in free if party[g][0] != sex and set(party[g][1]) & set(hobbies)), None)
        if guest is not None:
            tried[-1].add(guest)
            path.append(guest)
            tried.append(set())
        elif len(path) > 1:
            path.pop()
            tried.pop()
        if len(path) == GUESTS:
            return True
    return False


def write(w: Writer, dice: Dice, scale: float) -> None:
    rules(w)
    for table in range(scaled(16, scale)):
        while True:  # a party whose search backtracks without end would measure luck
            sexes = dice.sample("mf" * (GUESTS // 2), GUESTS)
            party = [(sex, dice.sample(range(6), dice.between(2, 3))) for sex in sexes]
            if solved_soon(party):
                break
        w.insert("Table", id=table, size=GUESTS, host=table * GUESTS)
        for guest, (sex, hobbies) in enumerate(party):
            for hobby in hobbies:
                w.insert("Guest", table=table, id=table * GUESTS + guest, sex=sex, hobby=hobby)
        w.end_round()
    w.insert("Context", state="start", table=0, current=0, next=1)
    w.fire()
