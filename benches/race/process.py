"""Times one process, and reads its report. It knows no engine."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 1024


class RunError(Exception):
    """An engine gave no usable result."""


@dataclass(frozen=True)
class Finished:
    output: str
    wall: float
    cpu: float
    megabytes: float

    def report(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.output))
        except (TypeError, ValueError):
            raise RunError(f"printed no JSON object: {self.output[:200]!r}") from None


def measure(
    command: Sequence[str | Path],
    folder: Path,
    timeout: float,
    env: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Finished:
    """Runs a command in `folder`. It has failed unless it ends in time with one of `statuses`."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL, stdout=out, stderr=err
        )
        alarm = threading.Timer(timeout, os.kill, (child.pid, signal.SIGKILL))
        alarm.daemon = True
        alarm.start()
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        alarm.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        output, complaint = (file.read().decode(errors="replace") for file in (out, err))
    if child.returncode not in statuses:
        said = " ".join(complaint.split())[:200]
        raise RunError(
            f"timed out after {timeout:g} s" if wall >= timeout else f"exit status {child.returncode}: {said}"
        )
    return Finished(output, wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / RSS_UNITS_PER_MB)
