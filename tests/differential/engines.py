"""Plays programs on Drools and on verete. Drools is slow to compile, so what it answers is kept."""

import hashlib
import json
import os
import select
import subprocess
import sys
from pathlib import Path
from typing import Any

from generator import Program

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parents[1] / "benches" / "race"))

from cache import CACHE, call, digest, fill_once
from peers import drools

# The document of `verete run --format json`, or one whose only key is "refused" or "failed".
Result = dict[str, Any]

RECORDS = CACHE / "differential"
PATIENCE = 120


class Drools:
    """Starts a JVM when a program is first asked that has no record."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.server: subprocess.Popen[str] | None = None

    def start(self) -> subprocess.Popen[str]:
        *java, path, _ = drools.command(tuned=False)
        source = HERE / "Serve.java"
        classes = fill_once(
            CACHE / f"serve-{digest([source, drools.SOURCE])}",
            lambda into: call("javac", "-proc:none", "-cp", path, "-d", into, source),
        )
        quick_start = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmn256m", "-XX:ReservedCodeCacheSize=200m"]
        command = [
            java[0],
            *quick_start,
            *java[1:],
            f"{path}{os.pathsep}{classes}",
            "Serve",
            str(self.scratch / "drools.drl"),
        ]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def stop(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()
            self.server = None

    def ask(self, request: str) -> str:
        self.server = server = self.server or self.start()
        assert server.stdin and server.stdout
        print(request, file=server.stdin, flush=True)
        answer: str = server.stdout.readline() if select.select([server.stdout], [], [], PATIENCE)[0] else ""
        if not answer:
            self.stop()
        return answer

    def play(self, program: Program) -> list[Result]:
        request = json.dumps({"rules": program.rules, "scripts": program.scripts})
        record = RECORDS / f"{hashlib.sha256(request.encode()).hexdigest()[:20]}.json"
        if not record.exists():
            answer = self.ask(request)
            if not answer:
                return [{"failed": "no answer"}] * len(program.scripts)
            RECORDS.mkdir(parents=True, exist_ok=True)
            record.write_text(answer, encoding="utf-8")
        results: list[Result] = json.loads(record.read_text(encoding="utf-8"))
        return results


class Verete:
    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary = binary.resolve()
        self.scratch = scratch

    def play(self, rules: str, script: str) -> Result:
        (self.scratch / "rules.drl").write_text(rules, encoding="utf-8")
        command = [str(self.binary), "run", "rules.drl", "--script", "-", "--format", "json", "--no-verify"]
        command += ["--max-firings", "5000"]
        done = subprocess.run(
            command,
            check=False,
            cwd=self.scratch,
            input=script,
            capture_output=True,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        if done.returncode:
            return {{2: "refused", 3: "failed"}.get(done.returncode, "crashed"): done.stderr}
        result: Result = json.loads(done.stdout)
        return result
