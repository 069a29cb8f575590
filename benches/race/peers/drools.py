"""Drools 8.37 behind the interface of `verete run`. Run.java is the program; this installs and starts it."""

import fnmatch
import hashlib
import os
import shlex
import shutil
import tempfile
import zipfile
from pathlib import Path

from cache import CACHE, SetUpError, call, digest, fill_once, pip

SOURCE = Path(__file__).resolve().with_name("Run.java")

# The KIE team ships the Drools jars in the wheels of optapy. For each: its version, its SHA-256, and the jars to take.
# The newer wheel's JavaParser is too new for its own Drools.
WHEELS = [
    (
        "9.37.0b0",
        "e2df175e94b3dea9e7ddb8e468b1b2df2a06dacf2c1fe450f8098c8fd2f2cef5",
        ["drools-*", "kie-*", "antlr-runtime-*", "commons-codec-*", "slf4j-api-*", "microprofile-config-api-*"],
    ),
    ("8.31.1b0", "6b0f57e51bc9a96e273b45b1304fc37c67acdebbcfd4ba0f55eacf6499dce9cf", ["javaparser-core-*"]),
]
FLAGS = ["-Xss16m", "-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US"]

# Drools is up to three times faster with these than with the JVM's defaults.
TUNED = "-XX:+UseParallelGC -Xmn1g -XX:InitialRAMPercentage=25 -XX:MaxRAMPercentage=50 -Ddrools.betaNodeRangeIndexEnabled=true"


def fetch_jars(into: Path) -> None:
    for version, expected, wanted in WHEELS:
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            pip("download", "--no-deps", "--only-binary=:all:", "--dest", scratch, f"optapy=={version}")
            wheel = next(Path(scratch).glob("*.whl"))
            if hashlib.sha256(wheel.read_bytes()).hexdigest() != expected:
                raise SetUpError(f"{wheel.name} is not the pinned file")
            with zipfile.ZipFile(wheel) as archive:
                for member in archive.namelist():
                    name = Path(member).name
                    if any(fnmatch.fnmatch(name, f"{pattern}.jar") for pattern in wanted):
                        (into / name).write_bytes(archive.read(member))


def command(tuned: bool) -> list[str]:
    """Installs Drools if need be. For a `tuned` JVM, JAVA_OPTS replaces the usual flags."""
    if not (shutil.which("java") and shutil.which("javac")):
        raise SetUpError("Drools needs a JDK, 17 or later (Debian: default-jdk-headless); or pass --peers clips")
    jars = fill_once(CACHE / "drools-8.37.0", fetch_jars) / "*"
    classes = fill_once(
        CACHE / f"run-{digest([SOURCE])}", lambda into: call("javac", "-proc:none", "-cp", jars, "-d", into, SOURCE)
    )
    tuning = shlex.split(os.environ.get("JAVA_OPTS", TUNED)) if tuned else []
    return ["java", *FLAGS, *tuning, "-cp", f"{classes}{os.pathsep}{jars}", "Run"]
