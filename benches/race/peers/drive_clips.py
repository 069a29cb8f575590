"""`drive_clips.py RULES [SCRIPT]` loads rules into CLIPS, plays a script, and prints the times and counts as JSON."""

import json
import sys
import time
from pathlib import Path

import clips


def main(rules: str, script: str | None = None) -> None:
    engine = clips.Environment()
    for router in list(engine.routers()):  # clipspy's own would call into Python for each character parsed
        router.delete()
    start = time.perf_counter()
    engine.load(rules)
    load, cpu = time.perf_counter() - start, 0.0
    if script:
        # Each line redefines `play`, which times itself; parsing it is not charged to CLIPS.
        with Path(script).open() as lines:
            for line in lines:
                engine.build(line)
                start = time.process_time()
                engine.eval("(play)")
                cpu += time.process_time() - start
    counts = {"fired": engine.eval("?*fired*"), "facts": engine.eval("(length$ (get-fact-list))")}
    print(json.dumps({"load": load, "cpu": cpu, "run": engine.eval("?*seconds*"), **counts}))


if __name__ == "__main__":
    main(*sys.argv[1:])
