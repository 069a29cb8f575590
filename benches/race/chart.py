"""Draws the race as an SVG bar chart: for each workload and size, how many times faster verete is."""

from collections.abc import Iterator, Mapping
from html import escape
from math import ceil

Speeds = Mapping[str, Mapping[str, float]]  # by size, then by workload

TITLE = "Time of the faster of Drools and CLIPS, divided by verete's"
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 720, 90, 50, 60, 14, 10
COLOURS = ["#1f6fb2", "#e08a1e"]


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" fill="{colour}"/>'


def grid(top: float, bottom: float) -> Iterator[str]:
    for step in range(6):
        x = LEFT + (WIDTH - LEFT - RIGHT) * step / 5
        yield box(x, TOP - 6, 1, bottom - TOP + 6, "#ddd")
        yield text(x, bottom + 16, f"{top * step / 5:g}", "middle")


def draw(speeds: Speeds) -> str:
    workloads = list(dict.fromkeys(name for by_workload in speeds.values() for name in by_workload))
    ranked = sorted((speed for by_workload in speeds.values() for speed in by_workload.values()), reverse=True)
    # A bar far longer than most is cut short, and marked, so that it does not flatten the rest.
    top = 5 * ceil(min(ranked[0], 3 * ranked[len(ranked) // 2]) / 5)
    pitch = BAR * len(speeds) + GAP
    bottom = TOP + pitch * len(workloads)
    parts = [box(0, 0, WIDTH, bottom + 28, "#fff"), text(LEFT, 20, TITLE), *grid(top, bottom)]
    for place, name in enumerate(workloads):
        parts.append(text(LEFT - 8, TOP + place * pitch + (pitch - GAP) / 2 + 4, name, "end"))
    for series, (size, by_workload) in enumerate(speeds.items()):
        parts += [box(LEFT + 80 * series, 31, 10, 10, COLOURS[series]), text(LEFT + 80 * series + 15, 40, size)]
        for name, speed in by_workload.items():
            y, length = TOP + workloads.index(name) * pitch + series * BAR, (WIDTH - LEFT - RIGHT) * min(speed / top, 1)
            parts += [
                box(LEFT, y, length, BAR - 2, COLOURS[series]),
                text(LEFT + length + 5, y + BAR - 3, f"{speed:.1f}"),
            ]
            if speed > top:
                parts.append(box(LEFT + length - 16, y, 5, BAR - 2, "#fff"))
    style = 'font-family="sans-serif" font-size="12" fill="#222"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 28}" role="img" {style}>'
    return "\n".join([head, f"<title>{escape(TITLE)}</title>", *parts, "</svg>\n"])
