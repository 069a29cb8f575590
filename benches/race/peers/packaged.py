"""The peers that are Python packages. Each has a driver beside this file, which runs in a process of its own."""

import sys
from pathlib import Path

from cache import CACHE, fill_once, pip

PACKAGES = {"clips": "clipspy==1.0.6", "zen": "zen-engine==2.1.3"}  # clipspy 1.0.6 holds CLIPS 6.4.2


def command(peer: str) -> list[str]:
    return [sys.executable, str(Path(__file__).resolve().with_name(f"drive_{peer}.py"))]


def environment(peer: str) -> dict[str, str]:
    """Installs the peer if need be."""
    package = PACKAGES[peer]
    folder = CACHE / f"{package.replace('==', '-')}-{sys.implementation.cache_tag}"
    return {"PYTHONPATH": str(fill_once(folder, lambda into: pip("install", package, "--target", into)))}
