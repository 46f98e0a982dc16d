#!/usr/bin/env python3
"""Says how well simulated line transfers rank the measured cost of going from one thread to two.

  stressprim contention --impl all -o simulated.json
  stressprim run --impl all --threads 1,2 --duration 20ms --repetitions 9 -o measured.json
  benchmarks/transfers.py simulated.json measured.json

The cost is how much longer an operation takes its thread when there are two. It exits 1 below the aim.
"""

import argparse
import json
import statistics
import sys
from pathlib import Path
from typing import Any

AIM = 0.8
OUTLIERS = 8


def cases_at(report: Path, threads: int) -> dict[str, Any]:
    """By id, without the threads."""
    return {case["id"].replace(f"/threads:{threads}", ""): case for case in json.loads(report.read_text())["cases"]
            if case["threads"] == threads and case["status"] == "passed"}


def ranks(values: dict[str, float]) -> dict[str, float]:
    """Ties share the mean of their ranks."""
    ordered = sorted(values.values())
    return {name: ordered.index(value) + (ordered.count(value) + 1) / 2 for name, value in values.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("simulated", type=Path)
    parser.add_argument("measured", type=Path)
    options = parser.parse_args()
    simulated, one, two = cases_at(options.simulated, 2), cases_at(options.measured, 1), cases_at(options.measured, 2)
    names = [name for name in simulated if name in one and name in two]
    transfers = {name: simulated[name]["counters"]["line_transfers_per_op"] for name in names}
    costs = {name: 2e9 / two[name]["throughput"]["median"] - 1e9 / one[name]["throughput"]["median"] for name in names}
    by_transfers, by_cost = ranks(transfers), ranks(costs)
    correlation = statistics.correlation(list(by_transfers.values()), list(by_cost.values()))
    print(f"Spearman's rank correlation over {len(names)} cases: {correlation:.2f} (aim {AIM})\n")
    print("| Furthest from its rank | Transfers | Rank | Cost, ns | Rank |\n|---|--:|--:|--:|--:|")
    for name in sorted(names, key=lambda name: -abs(by_transfers[name] - by_cost[name]))[:OUTLIERS]:
        print(f"| `{name}` | {transfers[name]:.3g} | {by_transfers[name]:g} | {costs[name]:.0f} | {by_cost[name]:g} |")
    return 0 if correlation >= AIM else 1


if __name__ == "__main__":
    sys.exit(main())
