#!/usr/bin/env python3
"""Print a Markdown table of each shipped fault's median time to detection under `stress` and `explore`."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from typing import Any

COMMANDS = ("stress", "explore")


@dataclass(frozen=True)
class Detection:
    seconds: float  # infinite where the fault was missed
    kind: str = ""


def ask(program: str, *arguments: str) -> Any:
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    if done.returncode not in (0, 1, 4):
        sys.exit(f"faults.py: stressprim {' '.join(arguments)} exited with {done.returncode}\n{done.stderr}")
    return json.loads(done.stdout)


def shipped_faults(program: str) -> list[tuple[str, str]]:
    return [
        (primitive["name"], implementation["name"])
        for primitive in ask(program, "list", "--json")["primitives"]
        for implementation in primitive["implementations"]
        if implementation["kind"] == "faulty"
    ]


def detect(program: str, *arguments: str) -> Detection:
    start = time.monotonic()
    cases = ask(program, *arguments, "-o", "-")["cases"]
    elapsed = time.monotonic() - start
    for case in cases:
        if case["status"] == "failed":
            # The counter leaves out start-up and shrinking. A process that died outright has none.
            return Detection(case.get("counters", {}).get("seconds", elapsed), case["failure"]["kind"])
    return Detection(math.inf)


def cell(detections: list[Detection]) -> str:
    found = [one for one in detections if one.kind]
    if not found:
        return "not found"
    median = statistics.median(one.seconds for one in detections)
    kind = statistics.mode(one.kind for one in found)
    share = "" if len(found) == len(detections) else f", in {len(found)} of {len(detections)} runs"
    if math.isinf(median):
        return f"{kind}{share}"
    shown = f"{median:.1f} s" if median >= 0.9995 else f"{median * 1000:.3g} ms"
    return f"{shown} ({kind}{share})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the stressprim executable")
    parser.add_argument("--runs", type=int, default=5, help="of each fault and command, each with its own seed")
    parser.add_argument("--duration", default="5s", help="of a run that finds nothing")
    parser.add_argument("--primitive", help="only this one's faults")
    parser.add_argument("--command", choices=COMMANDS, help="only this one")
    options = parser.parse_args()
    commands = [options.command] if options.command else list(COMMANDS)

    print("| Primitive | Fault | " + " | ".join(f"`{command}`" for command in commands) + " |")
    print("|---" * (2 + len(commands)) + "|")
    for primitive, fault in shipped_faults(options.program):
        if options.primitive not in (None, primitive):
            continue
        selection = (primitive, "--impl", fault, "--duration", options.duration)
        seeds = [str(run + 1) for run in range(options.runs)]
        cells = [cell([detect(options.program, command, *selection, "--seed", seed) for seed in seeds])
                 for command in commands]
        print(f"| `{primitive}` | `{fault}` | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
