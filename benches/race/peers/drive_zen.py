"""Times zen-engine on `pricing`. It keeps no working memory, so a sample of the quotes is scaled up to all of them."""

import json
import time
from pathlib import Path

import zen

SAMPLE = 1000


def main() -> None:
    commands = [json.loads(line) for line in Path("script.jsonl").read_text().splitlines()]
    customers, items = ([c["fields"] for c in commands if c.get("insert") == kind] for kind in ("Customer", "Item"))
    quotes = [json.dumps({**items[n % len(items)], **customers[n % len(customers)]}) for n in range(SAMPLE)]
    start = time.perf_counter()
    table = zen.ZenEngine().create_decision(Path("zen-table.json").read_text())
    load, start, cpu = time.perf_counter() - start, time.perf_counter(), time.process_time()
    for quote in quotes:
        table.evaluate(quote)
    scale = len(customers) * len(items) / SAMPLE
    print(
        json.dumps(
            {"load": load, "run": (time.perf_counter() - start) * scale, "cpu": (time.process_time() - cpu) * scale}
        )
    )


if __name__ == "__main__":
    main()
