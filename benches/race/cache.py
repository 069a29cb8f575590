"""The folder in which peers and generated workloads are kept between races."""

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "verete-peers"


class SetUpError(Exception):
    """Something that the race needs could not be built or installed."""


def call(*command: str | Path) -> None:
    words = [str(part) for part in command]
    try:
        subprocess.run(words, stdout=sys.stderr, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise SetUpError(f"`{' '.join(words)}` failed: {error}") from error


def pip(command: str, *arguments: str | Path) -> None:
    call(sys.executable, "-m", "pip", command, "--quiet", "--disable-pip-version-check", *arguments)


def digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def fill_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Fills a folder under another name first, so that an interrupted run is never taken for a finished one."""
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            new = Path(scratch) / "new"
            new.mkdir()
            fill(new)
            if not folder.is_dir():
                new.rename(folder)
    return folder


def workload(name: str, scale: float) -> Path:
    """Another process generates it, because this one's peak memory is the floor of every child's."""
    version = digest(sorted((HERE / "workloads").glob("*.py")))
    folder = CACHE / "workloads" / version / f"{name}-{scale:g}"
    return fill_once(folder, lambda into: call(sys.executable, HERE, "generate", name, str(scale), into))
