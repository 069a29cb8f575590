"""How each engine is timed on the workload in a folder."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from peers import drools, packaged
from process import RunError, measure
from workloads.writer import CLIPS_COUNTER

PLAY = ["rules.drl", "--script", "script.jsonl"]


@dataclass(frozen=True)
class Settings:
    binary: Path
    peers: Sequence[str]
    reuse: bool
    repeat: int | None
    timeout: float


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float
    cpu: float | None = None
    load: float | None = None
    fired: int | None = None
    facts: int | None = None

    def counts(self) -> tuple[int | None, int | None]:
        return self.fired, self.facts


def best(runs: Iterable[Result]) -> Result:
    ranked = sorted(runs, key=lambda run: run.seconds)
    if len({run.counts() for run in ranked}) > 1:
        raise RunError("counts differ between repeats")
    return ranked[0]


def whole_process(program: Sequence[str | Path], folder: Path, settings: Settings) -> Result:
    done = measure([*program, "run", *PLAY, "--no-verify", "--format", "count"], folder, settings.timeout)
    report = done.report()
    return Result(done.wall, done.megabytes, done.cpu, fired=report["fired"], facts=report["facts"])


def verete(folder: Path, settings: Settings) -> Result:
    return best(whole_process([settings.binary], folder, settings) for _ in range(settings.repeat or 3))


def drools_warm(folder: Path, settings: Settings) -> Result:
    repeat = str(settings.repeat or 6)
    done = measure([*drools.command(tuned=True), "bench", *PLAY, "--repeat", repeat], folder, settings.timeout)
    report = done.report()
    return Result(
        min(report["run_ms"]) / 1000,
        done.megabytes,
        load=report["compile_ms"] / 1000,
        fired=report["fired"],
        facts=report["facts"],
    )


def drools_cold(folder: Path, settings: Settings) -> Result:
    return whole_process(drools.command(tuned=False), folder, settings)


def driven(peer: str, arguments: Sequence[str], folder: Path, settings: Settings) -> Result:
    done = measure([*packaged.command(peer), *arguments], folder, settings.timeout, packaged.environment(peer))
    report = done.report()
    return Result(
        report["run"], done.megabytes, report["cpu"], report["load"], report.get("fired"), report.get("facts")
    )


def uncounted(folder: Path) -> str:
    """Writes the rules for CLIPS without the counting of firings, which costs it about a tenth."""
    (folder / "uncounted.clp").write_text((folder / "rules.clp").read_text().replace(CLIPS_COUNTER, ""))
    return "uncounted.clp"


def clips(folder: Path, settings: Settings) -> Result:
    """The first run counts the firings, and the others are spared that."""
    counted = driven("clips", ["rules.clp", "script.clp"], folder, settings)
    arguments = [uncounted(folder), "script.clp"]
    timed = [driven("clips", arguments, folder, settings) for _ in range((settings.repeat or 4) - 1)]
    return best([counted, *(replace(run, fired=counted.fired) for run in timed)])


def clips_loading(folder: Path, settings: Settings) -> Result:
    arguments = [uncounted(folder)]
    runs = [driven("clips", arguments, folder, settings) for _ in range(settings.repeat or 3)]
    return best(Result(run.load, run.megabytes) for run in runs if run.load is not None)


def zen(folder: Path, settings: Settings) -> Result:
    return driven("zen", [], folder, settings)


def remembered(peer: Callable[[Path, Settings], Result], folder: Path, settings: Settings) -> Result:
    """Keeps a peer's result beside the workload, for `--reuse`."""
    record = folder / f"{peer.__name__}.json"
    if settings.reuse and record.exists():
        return Result(**json.loads(record.read_text()))
    result = peer(folder, settings)
    record.write_text(json.dumps(asdict(result)))
    return result
