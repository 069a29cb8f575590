"""Times verete on each probe at two sizes. Four times the input takes 4 times as long if linear, and 16 if quadratic."""

import cache
import engines
from engines import Settings
from workloads import CLIFFS


def probe(settings: Settings) -> None:
    print("| probe | n, s | 4n, s | ratio |\n|---|--:|--:|--:|")
    for name in CLIFFS:
        small, large = (engines.verete(cache.workload(name, scale), settings).seconds for scale in (1, 4))
        print(f"| {name.removeprefix('cliff-')} | {small:.3f} | {large:.3f} | {large / small:.1f} |", flush=True)
    print()
