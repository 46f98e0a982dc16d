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


def against(core: Case, rivals: list[Case]) -> tuple[str, str]:
    """The ratio to the closest rival, in bold if `core` is slower, and that rival's name."""
    if not rivals:
        return "", ""
    ratio, name = min((paired_ratio(core, rival), rival["implementation"]) for rival in rivals)
    figure = f"{ratio:.0f}" if ratio >= 100 else f"{ratio:#.3g}"
    return figure if ratio >= 1 else f"**{figure}**", f"`{name}`"


def main() -> None:
    groups: dict[tuple[str, int], list[Case]] = {}
    for case in json.loads(Path(sys.argv[1]).read_text())["cases"]:
        if case["status"] not in ("passed", "skipped"):
            sys.exit(f"{case['id']}: {case['status']}; a table without it could flatter `core`")
        if case["status"] == "passed":
            primitive, scenario, _, _, *params = case["id"].split("/")
            groups.setdefault(("/".join([primitive, scenario, *params]), case["threads"]), []).append(case)
    print("| Case | Threads | `core`, M/s | × `reference` | × best peer | That peer |")
    print("|---|--:|--:|--:|--:|---|")
    for (name, threads), cases in sorted(groups.items()):
        core, = (case for case in cases if case["implementation"] == "core")
        to_reference, _ = against(core, [case for case in cases if case["kind"] == "reference"])
        to_peer, peer = against(core, [case for case in cases if case["kind"] == "peer"])
        print(f"| `{name}` | {threads} | {core['throughput']['median'] / 1e6:.3g} | {to_reference} | {to_peer} "
              f"| {peer} |")


if __name__ == "__main__":
    main()
