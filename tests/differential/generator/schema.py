"""The types of a program. `A` and `B` have the same fields, and `C` extends `A`. Domains are tiny, so that joins meet."""

import re
from dataclasses import dataclass
from typing import Any

from .dice import Dice


@dataclass(frozen=True)
class Field:
    name: str
    # The type as the grammars know it. One that ends in `?` may be null.
    sort: str
    values: tuple[Any, ...]

    @property
    def java(self) -> str:
        return {"Ints": "List", "Strings": "List", "Homes": "List"}.get(self.sort, self.sort.rstrip("?"))

    @property
    def suffix(self) -> str:
        return self.name[0].upper() + self.name[1:]


HOMES = ({"city": "a", "zone": 1}, {"city": "b", "zone": 1}, {"city": "ab", "zone": 2}, {"city": None, "zone": 0})
DAYS = ("2024-02-29", "2024-03-01", "2023-12-31", "2025-01-31")
COMMON = [Field("num", "int", (0, 1, 2, 3)), Field("qty", "int", (0, 1, 2)), Field("name", "String", ("a", "b", "ab"))]
EXTRA = [
    Field("wide", "int", (-7, -1, 0, 2, 33, 2147483647, -2147483648)),
    Field("big", "long", (-1, 0, 1, 2, 3, 5000000000)),
    Field("rate", "double", (-1.5, 0.0, 0.5, 1.0, 2.0, 2.5)),
    Field("part", "float", (0.0, 0.5, 1.0, 2.0, 2.5)),
    Field("small", "short", (-1, 0, 1, 2, 32767)),
    Field("letter", "char", ("a", "b", "Z", "1")),
    Field("flag", "boolean", (True, False)),
    Field("text", "String", ("", "a", "Ab c", " a,b,,c ", "12", "é")),
    Field("note", "String?", (None, "a", "b", "ab", "")),
    Field("boxed", "Integer?", (None, 0, 1, 2, 3)),
    Field("serial", "Long?", (None, 0, 1, 2)),
    Field("score", "Double?", (None, 0.5, 1.0, 2.0)),
    Field("ok", "Boolean?", (None, True, False)),
    Field("price", "BigDecimal", ("0", "1", "1.0", "2.50", "2.5", "-3.125")),
    Field("fee", "BigDecimal?", (None, "1", "2", "2.5")),
    Field("huge", "BigInteger", (0, 1, 2, -5, 123456789012345)),
    Field("tier", "Tier", ("LOW", "MID", "TOP")),
    Field("grade", "Tier?", (None, "LOW", "TOP")),
    Field("day", "LocalDate", DAYS),
    Field("due", "LocalDate?", (None, *DAYS[:2])),
    Field("stamp", "LocalDateTime", ("2024-02-29T00:00:00", "2024-02-29T08:30:00", "2024-03-01T23:59:59")),
    Field("home", "Home", HOMES),
    Field("away", "Home?", (None, *HOMES)),
    Field("homes", "Homes", ([], [HOMES[0]], list(HOMES[:3]), [HOMES[3], HOMES[1]])),
    Field("nums", "Ints", ([], [1], [1, 2], [0, 2, 3], [2, 2])),
    Field("tags", "Strings", ([], ["a"], ["a", "b"], ["ab", "b", "b"])),
    Field("tagset", "Set", ([], ["a"], ["b", "a"])),
    Field("map", "Map", ({}, {"a": 1}, {"a": 2, "b": 1})),
    Field("any", "Object?", (None, "a", "b", 1, 2)),
]

# Each is written only if the program names it, since Drools takes its time over every one.
OPTIONAL = {
    "C": "declare C extends A extra : int end",
    "Go": "declare Go step : int end",
    "L": "declare L one : int @key two : int @key end",
    "M": "declare M one : int @key end",
    "Plain": "declare Plain one : int end",
    "Home": "declare Home city : String @key zone : int @key end",
    "Tier": "declare enum Tier LOW(1), MID(2), TOP(5); rank : int end",
    "limit": "global Integer limit;",
    "allowed": "global java.util.List allowed;",
    "twice": "function int twice(int n) { return n * 2; }",
    "odd": "function boolean odd(long n) { return n % 2 != 0; }",
    "fib": "function long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }",
}
IMPORTS = {
    "java.math": "BigDecimal BigInteger RoundingMode MathContext",
    "java.time": "LocalDate LocalDateTime LocalTime Period Duration DayOfWeek Month",
    "java.time.format": "DateTimeFormatter",
    "java.time.temporal": "ChronoUnit TemporalAdjusters",
    "java.text": "DecimalFormat",
    "java.util": "List ArrayList LinkedList Set HashSet TreeSet Map HashMap TreeMap Arrays Collections Objects Comparator",
    "java.util.stream": "Collectors IntStream Stream",
}


def mentions(text: str, word: str) -> bool:
    return bool(re.search(rf"(?<![\w$]){word}\b", text))


class Schema:
    def __init__(self, dice: Dice, extra_fields: int) -> None:
        self.fields = COMMON + dice.some(EXTRA, extra_fields)
        self.annotation = " @classReactive" if dice.chance(0.08) else ""

    def header(self, rules: str) -> str:
        fields = " ".join(f"{field.name} : {field.java}" for field in self.fields)
        lines = [f"declare A id : int {fields} end"]
        lines += [f"declare B{self.annotation} id : int {fields} end"] * mentions(rules, "B")
        uses = rules + fields + " Home" * ("homes" in fields)
        lines += [line for word, line in OPTIONAL.items() if mentions(uses, word)]
        imports = [f"import {at}.{name};" for at, names in IMPORTS.items() for name in names.split() if name in uses]
        return "\n".join(["package cases;", *imports, *lines, ""])
