#!/usr/bin/env python3
"""Prints the table of docs/performance.md from a report of `stressprim run --impl all`."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

Case = dict[str, Any]

# What `core` aims for at two threads, as multiples of the reference and of the best peer.
TARGETS = {
    "spsc-queue/stream/item_bytes:8": (5, 5),
    "spsc-queue/stream/item_bytes:64": (3, 5),
    "spsc-queue/drain/item_bytes:8": (1.5, 2.5),
    "spsc-queue/ping-pong": (0.9, 0.9),
    "cache/hit/capacity:1024": (30, 10),
    "cache/churn/capacity:1024": (40, 1.5),
    "state-vector/execute": (10, 1.5),
    "state-vector/fill": (250, 2.5),
    "interner/hit": (7, 2.5),
    "interner/insert": (3.5, 1.5),
    "lazy-config/read/form:text": (30, 1.5),
}
OTHERWISE = (0.9, 0.9)


def paired_ratio(ours: Case, theirs: Case) -> float:
    pairs = zip(ours["repetitions"], theirs["repetitions"])
    return float(statistics.median(a["throughput"] / b["throughput"] for a, b in pairs))


def against(core: Case, rivals: list[Case], target: float) -> str:
    """The ratio to the closest rival, in bold if it misses the target."""
    if not rivals:
        return ""
    ratio, name = min((paired_ratio(core, rival), rival["implementation"]) for rival in rivals)
    figure = f"{ratio:.3g}" if ratio >= target else f"**{ratio:.3g}**"
    return f"{figure} ({target:g})" + ("" if name == "reference" else f" {name}")


def main() -> None:
    groups: dict[tuple[int, str], list[Case]] = {}
    for case in json.loads(Path(sys.argv[1]).read_text())["cases"]:
        if case["status"] not in ("passed", "skipped"):
            sys.exit(f"{case['id']}: {case['status']}; a table without it could flatter `core`")
        if case["status"] == "passed":
            primitive, scenario, _, _, *params = case["id"].split("/")
            groups.setdefault((case["threads"], "/".join([primitive, scenario, *params])), []).append(case)
    print("| Case | Threads | `core`, M/s | × `reference` (aim) | × best peer (aim) |\n|---|--:|--:|--:|---|")
    for (threads, name), cases in groups.items():
        core, = (case for case in cases if case["implementation"] == "core")
        targets = TARGETS.get(name, OTHERWISE) if threads == 2 else OTHERWISE
        cells = [against(core, [case for case in cases if case["kind"] == kind], target)
                 for kind, target in zip(("reference", "peer"), targets)]
        print(f"| `{name}` | {threads} | {core['throughput']['median'] / 1e6:.3g} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
