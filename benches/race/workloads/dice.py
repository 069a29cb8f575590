"""Seeded choices, and sizes."""

import random
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Seeded choices built on random() alone, the one stream that Python keeps stable between versions."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed).random

    def below(self, n: int) -> int:
        return int(self.random() * n)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def other(self, items: Iterable[T], current: T) -> T:
        return self.pick([item for item in items if item != current])

    def sample(self, items: Iterable[T], n: int) -> list[T]:
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(n)]


def scaled(count: int, scale: float) -> int:
    return max(1, round(count * scale))
