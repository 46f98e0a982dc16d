#!/usr/bin/env python3
"""Measures how often `stressprim gate` is right, by gating pairs whose true difference is known.

Parts:
  identical  a plugin against itself
  noisy      the same beside a neighbour that takes a CPU and the caches in bursts
  layout     two builds that differ only in an unrelated function
  slowdown   a build that does a tenth more work
  builtin    stressprim against itself on one built-in case (--case)
  suite      stressprim against itself on the ci suite, once
  program    a Google Benchmark program against itself, at a threshold of 3%
  slower     the same against a build that does a twentieth more work

With --thief, another process takes a CPU for 40 ms in every 100 meanwhile. With --base, the old side of `builtin` and
`suite` is another executable, such as an earlier release.

Run it on an idle machine, with a release build. It exits 1 if a part misses its target.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from trials import (THIEVES, add_common_options, build_plugin, check_common_options, compile_once, neighbour,
                    take_cpu_and_caches, thief)

PARTS = ("identical", "noisy", "layout", "slowdown", "builtin", "suite", "program", "slower")
# Not multiples of a cache line or a page, so that alignment changes too.
PADDINGS = (16, 1000, 2600)
SLOWDOWN_SECONDS = 10


@dataclass
class Tally:
    disturbed: bool
    verdicts: Counter[str] = field(default_factory=Counter)
    seconds: list[float] = field(default_factory=list)
    changes: list[float] = field(default_factory=list)
    caught_in_time: int = 0

    def share(self, verdict: str) -> float:
        return self.verdicts[verdict] / self.verdicts.total()

    def meets_target(self, part: str) -> bool:
        if part == "slowdown":
            return self.caught_in_time >= 0.95 * len(self.seconds)
        if part == "slower":
            return self.share("regressed") >= 0.9
        if part == "suite":
            return not any(self.verdicts[verdict] for verdict in ("regressed", "missing", "inconclusive"))
        no_alarms = self.share("regressed") <= 0.01 and self.verdicts["missing"] == 0
        if part == "program":
            return no_alarms and self.share("unchanged") >= 0.95
        return no_alarms and (part == "noisy" or self.share("inconclusive") <= (0.05 if self.disturbed else 0.1))

    def row(self, part: str) -> str:
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in self.verdicts.most_common())
        change = f"{statistics.median(self.changes):+.1%}" if self.changes else "-"
        return (f"| {part} | {verdicts} | {change} | {statistics.median(self.seconds):.1f} s "
                f"| {max(self.seconds):.1f} s | {'met' if self.meets_target(part) else 'missed'} |")


class Trials:
    def __init__(self, build: Path, scratch: Path, case: list[str], base: Path | None) -> None:
        self.build = build
        self.program = build / "bin/stressprim"
        self.base = base or self.program
        self.scratch = scratch
        self.case = case

    def plugin(self, lookups: int = 100, padding: int = 0) -> Path:
        return build_plugin(self.build, "gate_plugin.cpp", self.scratch / f"trial-{lookups}-{padding}.so",
                            f"-DLOOKUPS={lookups}", f"-DPADDING={padding}")

    def benchmark(self, lookups: int) -> Path:
        return compile_once("gate_program.cpp", self.scratch / f"program-{lookups}", "-O2", f"-DLOOKUPS={lookups}",
                            "-lbenchmark")

    def arguments(self, part: str, trial: int) -> list[str | Path]:
        if part in ("program", "slower"):
            return [self.benchmark(100), self.benchmark(105 if part == "slower" else 100), "--threshold", "3%"]
        if part == "suite":
            return [self.base, self.program, "--suite", "ci"]
        if part == "builtin":
            return [self.base, self.program, *self.case]
        if part == "layout":
            return [self.plugin(), self.plugin(padding=PADDINGS[trial % len(PADDINGS)])]
        return [self.plugin(), self.plugin(lookups=110 if part == "slowdown" else 100)]

    def gate(self, arguments: list[str | Path], tally: Tally) -> None:
        start = time.monotonic()
        done = subprocess.run([self.program, "gate", *arguments, "-o", "-"], capture_output=True, text=True)
        tally.seconds.append(time.monotonic() - start)
        if done.returncode not in (0, 3, 4):
            sys.exit(f"gate exited with {done.returncode}:\n{done.stderr}")
        tally.caught_in_time += done.returncode == 3 and tally.seconds[-1] <= SLOWDOWN_SECONDS
        cases = json.loads(done.stdout)["cases"]
        tally.verdicts.update(case.get("verdict", case["status"]) for case in cases)
        tally.changes += [case["time_change"]["estimate"] for case in cases if "time_change" in case]
        if len(cases) > 1:
            print(done.stderr, file=sys.stderr)

    def run(self, part: str, count: int, disturbance: str | None) -> Tally:
        tally = Tally(disturbance is not None)
        gates = [self.arguments(part, trial) for trial in range(1 if part == "suite" else count)]
        with neighbour(take_cpu_and_caches) if part == "noisy" else thief(disturbance):
            for done, arguments in enumerate(gates, 1):
                self.gate(arguments, tally)
                print(f"{part} {done}/{len(gates)}: {dict(tally.verdicts)}", file=sys.stderr)
        return tally


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_common_options(parser)
    parser.add_argument("--thief", choices=THIEVES, help="which CPU is taken, and at which priority")
    parser.add_argument("--base", type=Path, help="the old side of builtin and suite (default: the same)")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help="default: all")
    parser.add_argument("--count", type=int, default=100, help="gates in each part (default: %(default)s)")
    parser.add_argument("--case", default="cache hit --impl core", help="for builtin (default: %(default)s)")
    options = parser.parse_args()
    check_common_options(parser, options)

    print("| Part | Verdicts | Median change | Median time | Longest | Target |\n|---|---|--:|--:|--:|---|", flush=True)
    all_met = True
    with tempfile.TemporaryDirectory() as scratch:
        trials = Trials(options.build.resolve(), options.plugins or Path(scratch), shlex.split(options.case),
                        options.base)
        for part in options.parts:
            tally = trials.run(part, options.count, options.thief)
            print(tally.row(part), flush=True)
            all_met &= tally.meets_target(part)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
