"""Compares verete with Drools on random programs. See README.md."""

import argparse
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from engines import HERE, Drools, Verete
from generator import Program, program
from shrinking import Shrinker
from verdicts import Judge, Outcome


def seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def known() -> dict[int, str]:
    rows = (line.split("\t") for line in (HERE / "known.tsv").read_text(encoding="utf-8").splitlines())
    return {int(seed): cause for cause, listed in rows for seed in listed.split()}


def save(case: Program, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "rules.drl").write_text(case.rules, encoding="utf-8")
    (folder / "script.jsonl").write_text(case.scripts[0], encoding="utf-8")


def compare(judge: Judge, options: argparse.Namespace) -> int:
    tally, causes, scripts, unexplained = Counter[Outcome](), known(), 0, 0
    for seed in (seed for run in options.seeds for seed in run):
        case = program(seed)
        verdict = judge.verdict(case)
        tally[verdict.outcome] += 1
        scripts += len(verdict.scripts)
        is_new = verdict.outcome is Outcome.DIFFERENT and seed not in causes
        is_stale = verdict.outcome is Outcome.SAME and seed in causes
        unexplained += is_new or is_stale
        if is_stale:
            print(f"seed {seed}: agrees, but is in known.tsv", flush=True)
        if is_new and options.shrink and not verdict.detail.startswith("verete refused"):
            case = Shrinker(judge, Program(case.rules, verdict.scripts[-1:])).shrink(verdict.detail)
            verdict = judge.verdict(case)
        if is_new or (options.verbose and verdict.outcome is not Outcome.SAME):
            print(f"seed {seed}: {verdict.outcome.value}: {causes.get(seed, verdict.detail)}", flush=True)
            if options.save:
                save(Program(case.rules, verdict.scripts[-1:] or case.scripts), options.save / str(seed))
    for outcome in Outcome:
        print(f"{tally[outcome]:6} {outcome.value}")
    compared = tally[Outcome.SAME] + tally[Outcome.DIFFERENT]
    print(f"{compared} programs compared on {scripts} scripts, {unexplained} unexplained")
    return 1 if unexplained or not compared else 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 tests/differential", description=__doc__)
    parser.add_argument("seeds", nargs="+", type=seeds, metavar="SEEDS", help="a seed, or a range such as 0-99")
    parser.add_argument("--bin", type=Path, default=Path("target/release/verete"))
    parser.add_argument("--shrink", action="store_true", help="cut down each program that differs")
    parser.add_argument("--save", type=Path, metavar="DIR", help="write each program that is reported to DIR/SEED")
    parser.add_argument("--verbose", action="store_true", help="also report known differences and what Drools rejects")
    options = parser.parse_args()
    if not options.bin.is_file():
        parser.error(f"no such binary: {options.bin}")
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        drools = Drools(scratch)
        stack.callback(drools.stop)
        return compare(Judge(drools, Verete(options.bin, scratch)), options)


if __name__ == "__main__":
    sys.exit(main())
