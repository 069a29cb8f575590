"""The workloads. Each depends on its arguments alone.

A workload's folder holds rules.drl and script.jsonl, and (where CLIPS can express it) rules.clp, script.clp and
main.clp; `clips -f2 main.clp` in that folder plays them.

In every workload the number of firings and of final facts is the same whichever match of a rule fires first.
Three habits keep DRL and CLIPS in step; keep them when you edit a workload:
  - a rule that matches a type reads every field of it that gets modified, and a modify always changes the value
    (CLIPS has no property reactivity);
  - no two facts are equal (CLIPS drops duplicates);
  - one batch of commands never both removes and restores what a `not` or a logical fact rests on
    (CLIPS sees the state in between, a lazy engine does not).
A rule whose own action ends its match is free of the first and the last.
"""

from collections.abc import Callable
from pathlib import Path

from . import (
    billing,
    claims,
    closure,
    orders,
    pricing,
    probes,
    request,
    seating,
    staffing,
    support,
    table,
    totals,
    waltz,
    windows,
)
from .dice import Dice
from .writer import Writer

Workload = Callable[[Writer, Dice, float], None]

SIZES = {"usual": 1.0, "large": 10.0}
RACED: dict[str, Workload] = {
    "seating": seating.write,
    "closure": closure.write,
    "pricing": pricing.write,
    "orders": orders.write,
    "windows": windows.write,
    "totals": totals.write,
    "support": support.write,
    "request": request.write,
    "waltz": waltz.write,
    "claims": claims.write,
    "staffing": staffing.write,
    "billing": billing.write,
}
CLIFFS: dict[str, Workload] = {
    "cliff-skew": probes.skew,
    "cliff-oldest": probes.oldest,
    "cliff-control": probes.control,
    "cliff-min": probes.minimum,
    "cliff-collect": probes.collect,
    "cliff-unindexed": probes.unindexed,
}


def price_list(w: Writer, dice: Dice, scale: float) -> None:
    """The table of `pricing` with 10,000 rows, and next to no facts."""
    pricing.write(w, dice, 0.005, rows=round(10_000 * scale))


ALL: dict[str, Workload] = {**RACED, **CLIFFS, "price-list": price_list, "table": table.write}
NOT_IN_CLIPS = {"totals", "billing", *CLIFFS}


def generate(name: str, scale: float, folder: Path, seed: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writer = Writer(folder, name.replace("-", "_"), clips=name not in NOT_IN_CLIPS)
    ALL[name](writer, Dice(seed), scale)
    writer.close()
