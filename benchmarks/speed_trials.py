#!/usr/bin/env python3
"""Measures how far `stressprim run` is off while another process takes a CPU for 40 ms in every 100.

Parts, all on `spsc-queue stream`:
  known     a queue whose push takes 10 us
  backlog   the same with a pop of 7 us, so that the consumer is slow to catch up
  stalling  the same with a sleep of 20 ms after every 4,000 pushes
  ratio     core over reference, against undisturbed runs just before and after

Run it on an idle machine, with a release build and two CPUs (`taskset -c 0,1`). It exits 1 if a part misses its target.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trials import THIEVES, add_common_options, build_plugin, check_common_options, thief

# Each with its environment and its items a second.
QUEUES: dict[str, tuple[dict[str, str], float]] = {
    "known": ({}, 1e5), "backlog": ({"POP_NS": "7000"}, 1e5), "stalling": ({"STALL_NS": "20000000"}, 4000 / 0.06)}
PARTS = (*QUEUES, "ratio")
SPEED_TOLERANCE = 0.08
RATIO_TOLERANCE = 0.25


@dataclass
class Result:
    error: float  # relative to the truth
    unreliable: bool


def meets_target(part: str, results: list[Result]) -> bool:
    if part == "ratio":
        # It also moves by itself, as the host moves the cores, so a single run proves little.
        return abs(statistics.median(result.error for result in results)) <= RATIO_TOLERANCE
    # The other queues may leave no undisturbed time to measure, and must then say so.
    return all(abs(result.error) <= SPEED_TOLERANCE or (result.unreliable and part != "known") for result in results)


class Trials:
    def __init__(self, build: Path, plugins: Path) -> None:
        self.build = build
        self.plugins = plugins

    def stream(self, *arguments: str, environment: dict[str, str]) -> Any:
        command = [str(self.build / "bin/stressprim"), "run", "spsc-queue", "stream", *arguments, "-o", "-"]
        done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment})
        if done.returncode != 0:
            sys.exit(f"run exited with {done.returncode}:\n{done.stderr}")
        return json.loads(done.stdout)["cases"][0]

    def speed(self, part: str, disturbance: str | None) -> Result:
        environment, truth = QUEUES[part]
        plugin = build_plugin(self.build, "known_speed_plugin.cpp", self.plugins / "known-speed.so")
        # A short pass has no whole number of stalls.
        duration = "120ms" if part == "stalling" else "100ms"
        with thief(disturbance):
            case = self.stream("--plugin", str(plugin), "--duration", duration, environment=environment)
        return Result(case["throughput"]["median"] / truth - 1, "throughput" in case.get("unreliable", {}))

    def ratio(self, disturbance: str | None) -> Result:
        before = self.stream(environment={})["ratio"]["median"]
        with thief(disturbance):
            case = self.stream(environment={})
        after = self.stream(environment={})["ratio"]["median"]
        print(f"ratio: {before:.2f}, then {case['ratio']['median']:.2f} ({disturbance}), then {after:.2f}",
              file=sys.stderr)
        truth = statistics.geometric_mean([before, after])
        return Result(case["ratio"]["median"] / truth - 1, "ratio" in case.get("unreliable", {}))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_common_options(parser)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help="default: all")
    parser.add_argument("--thieves", nargs="+", choices=("none", *THIEVES), default=("none", *THIEVES),
                        help="which CPU is taken, and at which priority (default: all)")
    parser.add_argument("--count", type=int, default=5, help="runs for each row (default: %(default)s)")
    options = parser.parse_args()
    check_common_options(parser, options)

    print("| Part | Thief | Median error | Worst | Marked unreliable | Target |\n|---|---|--:|--:|--:|---|", flush=True)
    all_met = True
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(options.build.resolve(), options.plugins or Path(scratch))
        for part in options.parts:
            for name in options.thieves:
                disturbance = None if name == "none" else name
                results = [trials.ratio(disturbance) if part == "ratio" else trials.speed(part, disturbance)
                           for _ in range(options.count)]
                errors = [result.error for result in results]
                met = meets_target(part, results)
                print(f"| {part} | {name} | {statistics.median(errors):+.1%} | {max(errors, key=abs):+.1%} "
                      f"| {sum(result.unreliable for result in results)} of {len(results)} "
                      f"| {'met' if met else 'missed'} |", flush=True)
                all_met &= met
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
