"""Choices that depend on the seed alone. Of Python's generator, only `random()` is the same in every version."""

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, seed: int) -> None:
        self.source = random.Random(seed)
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.source.random() < probability

    def between(self, least: int, most: int) -> int:
        return least + int(self.source.random() * (most - least + 1))

    def pick(self, items: Sequence[T]) -> T:
        return items[self.between(0, len(items) - 1)]

    def some(self, items: Sequence[T], count: int) -> list[T]:
        return sorted(items, key=lambda _: self.source.random())[:count]

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"
