"""Loading many rules, with and without verifying them, against CLIPS merely loading the same rules."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cache
import engines
from engines import Result, Settings
from matching import cell
from process import RunError, measure

RULES = 10_000  # at a scale of 1


def check(folder: Path, settings: Settings) -> Result:
    """The whole process of `verete check`, which must find the table's overlaps and decide every question."""
    command: list[str | Path] = [settings.binary, "check", "rules.drl", "--format", "json"]
    runs = [measure(command, folder, settings.timeout, statuses=(0, 1)) for _ in range(settings.repeat or 3)]
    report = runs[0].report()
    if not report["findings"] or report["undecided"]:
        raise RunError(f"{len(report['findings'])} findings and {len(report['undecided'])} undecided questions")
    return engines.best(Result(run.wall, run.megabytes) for run in runs)


def compare(
    what: str, workload: str, scale: int, verete: Callable[[Path, Settings], Result], settings: Settings
) -> Result:
    folder = cache.workload(workload, scale)
    ours, seconds = verete(folder, settings), None
    if "clips" in settings.peers:
        repeats = replace(settings, repeat=1) if scale > 1 else settings
        try:
            seconds = engines.remembered(engines.clips_loading, folder, repeats).seconds
        except RunError as error:
            print(f"CLIPS, {workload} of {RULES * scale:,} rules: {error}", file=sys.stderr)
    ratio = ours.seconds / seconds if seconds else None
    print(
        f"| {what} | {RULES * scale:,} | {ours.seconds:.3f} | {ours.megabytes:.0f} | {cell(seconds, '.3f')} | {cell(ratio, '.2f')} |",
        flush=True,
    )
    return ours


def race(settings: Settings) -> None:
    print("| | rules | verete, s | verete, MB | CLIPS loads them, s | verete / CLIPS |\n|---|--:|--:|--:|--:|--:|")
    compare("load", "price-list", 1, engines.verete, settings)
    small, large = (compare("load and verify", "table", scale, check, settings) for scale in (1, 10))
    print(f"\nten times the rules take {large.seconds / small.seconds:.1f} times as long to load and verify\n")
