#!/usr/bin/env python3
"""Prints the p99.9 of `core` against that of `reference`, from a report of the suite tails.json.

A single stall of the machine decides the p99.9 of a whole case, so this takes the median over paired repetitions.
"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

Case = dict[str, Any]
MARKED_ABOVE = 2


def tails(core: Case, reference: Case, kind: str) -> tuple[float, float, float]:
    """The median ratio for one kind of operation, and each side's median in microseconds."""
    pairs = [(ours["latency_ns"][kind]["p999"] / 1000, theirs["latency_ns"][kind]["p999"] / 1000)
             for ours, theirs in zip(core["repetitions"], reference["repetitions"])
             if kind in ours["latency_ns"] and kind in theirs["latency_ns"]]
    return (statistics.median(ours / theirs for ours, theirs in pairs),
            statistics.median(ours for ours, _ in pairs), statistics.median(theirs for _, theirs in pairs))


def kinds(case: Case) -> set[str]:
    return {kind for kind, latency in case["latency_ns"].items() if latency["count"] > 0}


def main() -> None:
    cases = {case["id"]: case for case in json.loads(Path(sys.argv[1]).read_text())["cases"]}
    print("| Scenario | Worst kind | `core`, µs | `reference`, µs | Ratio |")
    print("|---|---|--:|--:|--:|")
    for name, core in cases.items():
        if core["implementation"] != "core" or core["status"] == "skipped":
            continue
        reference = cases[name.replace("/core/", "/reference/")]
        if not all(case["status"] == "passed" and case["rate"]["sustained"] for case in (core, reference)):
            sys.exit(f"{name}: a side failed or did not sustain the rate")
        (ratio, ours, theirs), kind = max((tails(core, reference, kind), kind)
                                          for kind in kinds(core) & kinds(reference))
        figure = f"{ratio:.2f}" if ratio <= MARKED_ABOVE else f"**{ratio:.2f}**"
        print(f"| `{core['primitive']} {core['scenario']}` | {kind} | {ours:.3g} | {theirs:.3g} | {figure} |")


if __name__ == "__main__":
    main()
