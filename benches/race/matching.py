"""The race itself: every engine plays every workload, their counts are compared, and their times are divided."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import geometric_mean

import cache
import engines
from engines import Result, Settings
from process import RunError
from workloads import SIZES

# Each peer, and the file that a workload must have for it.
PEERS = {
    "drools": (engines.drools_warm, "rules.drl"),
    "drools-cold": (engines.drools_cold, "rules.drl"),
    "clips": (engines.clips, "rules.clp"),
    "zen": (engines.zen, "zen-table.json"),
}
RIVALS = ("drools", "clips")  # the others are shown for reference
COUNTS = Path(__file__).with_name("counts.json")


@dataclass
class Heat:
    """One workload at one size."""

    results: dict[str, Result] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def speed(self) -> float | None:
        """The fastest rival's time over verete's."""
        times = [self.results[name].seconds for name in RIVALS if name in self.results]
        return min(times) / self.results["verete"].seconds if times and not self.problems else None

    def memory(self) -> float | None:
        """verete's peak over that of CLIPS."""
        if "clips" not in self.results or self.problems:
            return None
        return self.results["verete"].megabytes / self.results["clips"].megabytes


Heats = dict[str, Heat]  # by workload


def cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def row(workload: str, engine: str, *cells: str) -> None:
    print(f"{workload:<10}{engine:<12}" + "".join(f"{text:>10}" for text in cells), flush=True)


def run_heat(workload: str, size: str, settings: Settings) -> Heat:
    folder, heat = cache.workload(workload, SIZES[size]), Heat()
    patient = replace(settings, repeat=settings.repeat or 2) if size == "large" else settings
    for name in ["verete", *(peer for peer in settings.peers if (folder / PEERS[peer][1]).exists())]:
        try:
            run = (
                engines.verete(folder, settings)
                if name == "verete"
                else engines.remembered(PEERS[name][0], folder, patient)
            )
        except RunError as error:
            row(workload, name, str(error))
            if name == "verete":
                heat.problems.append(f"verete: {error}")
            continue
        heat.results[name] = run
        times = (cell(seconds, ".3f") for seconds in (run.seconds, run.cpu, run.load))
        row(workload, name, *times, cell(run.megabytes, ".0f"), cell(run.fired, "d"), cell(run.facts, "d"))

    recorded = json.loads(COUNTS.read_text())[size][workload]
    expected = (recorded["fired"], recorded["facts"])
    for name, run in heat.results.items():
        if name != "zen" and run.counts() != expected:
            heat.problems.append(f"{name} counts {run.counts()}, and {COUNTS.name} has {expected}")
    return heat


def summarise(size: str, heats: Heats, usual: Heats | None) -> None:
    """Prints the ratios as a Markdown table. With `usual`, it shows how verete's time has grown since that size."""
    print(f"\n| `{size}` | verete, s | Drools, s | CLIPS, s | fastest peer / verete | memory, verete / CLIPS |", end="")
    print(" time / `usual` |\n|---" + "|--:" * 6 + "|" if usual else "\n|---" + "|--:" * 5 + "|")
    for workload, heat in heats.items():
        times = {name: run.seconds for name, run in heat.results.items()}
        cells = [cell(times.get(name), ".3f") for name in ("verete", *RIVALS)]
        cells += [cell(heat.speed(), ".1f"), cell(heat.memory(), ".2f")]
        if usual:
            before = usual[workload].results.get("verete")
            cells.append(cell(times["verete"] / before.seconds if before and "verete" in times else None, ".1f"))
        print(f"| {workload} | {' | '.join(cells)} |")
    speeds = [speed for heat in heats.values() if (speed := heat.speed())]
    mean = f"{geometric_mean(speeds):.2f}x" if speeds else "none"
    print(f"\ngeometric mean of fastest peer / verete ({size}, {len(speeds)} of {len(heats)} workloads): {mean}\n")


def race(workloads: Sequence[str], sizes: Sequence[str], settings: Settings) -> dict[str, Heats]:
    """Returns the heats of each size."""
    by_size: dict[str, Heats] = {}
    for size in sizes:
        row(size, "engine", "time s", "cpu s", "load s", "peak MB", "fired", "facts")
        heats = {workload: run_heat(workload, size, settings) for workload in workloads}
        summarise(size, heats, by_size.get("usual"))
        by_size[size] = heats
    return by_size
