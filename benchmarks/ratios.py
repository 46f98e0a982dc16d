#!/usr/bin/env python3
"""Prints the table of docs/performance.md from a report of `stressprim run --impl all`."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def paired_ratio(ours: Case, theirs: Case) -> float:
    pairs = zip(ours["repetitions"], theirs["repetitions"])
    return float(statistics.median(a["throughput"] / b["throughput"] for a, b in pairs))


def closest(cases: list[Case], kind: str) -> tuple[float, str] | None:
    """The ratio of `core` to its closest rival of this kind, and that rival's name."""
    return min(((paired_ratio(core_of(cases), case), case["implementation"]) for case in cases if case["kind"] == kind),
               default=None)


def core_of(cases: list[Case]) -> Case:
    core, = (case for case in cases if case["implementation"] == "core")
    return core


def figure(ratio: float) -> str:
    """In bold if `core` is slower."""
    if ratio < 1:
        return f"**{ratio:.2f}**"
    return f"{ratio:.0f}" if ratio >= 20 else f"{ratio:.1f}"


def row(name: str, by_threads: dict[int, list[Case]]) -> str:
    groups = [by_threads[threads] for threads in sorted(by_threads)]
    references, peers = ([rival for cases in groups if (rival := closest(cases, kind))]
                         for kind in ("reference", "peer"))
    cells = [" / ".join(str(threads) for threads in sorted(by_threads)),
             " / ".join(f"{core_of(cases)['throughput']['median'] / 1e6:.3g}" for cases in groups),
             *(" / ".join(figure(ratio) for ratio, _ in rivals) for rivals in (references, peers)),
             ", ".join(dict.fromkeys(f"`{peer}`" for _, peer in peers))]
    return f"| `{name}` | {' | '.join(cells)} |"


def main() -> None:
    rows: dict[str, dict[int, list[Case]]] = {}
    for case in json.loads(Path(sys.argv[1]).read_text())["cases"]:
        if case["status"] not in ("passed", "skipped"):
            sys.exit(f"{case['id']}: {case['status']}; a table without it could flatter `core`")
        if case["status"] == "passed":
            primitive, scenario, _, _, *params = case["id"].split("/")
            rows.setdefault("/".join([primitive, scenario, *params]), {}).setdefault(case["threads"], []).append(case)
    print("| Case | Threads | `core`, M/s | × `reference` | × best peer | That peer |\n|---|--:|--:|--:|--:|---|")
    for name in sorted(rows):
        print(row(name, rows[name]))


if __name__ == "__main__":
    main()
