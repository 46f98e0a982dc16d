#!/usr/bin/python3
"""build_time.py BUILD BUILD...: the compiler's CPU time for each build folder, and its ratio to the first's.

Each folder must have been built, with compile_commands.json. All their sources are compiled again in one shuffled
order, on every CPU, so that a machine whose speed drifts slows them alike. Linking, 1% of a build, is left out.
"""

import json
import os
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def cpu_seconds(unit: dict[str, str]) -> float:
    compiler = subprocess.Popen(re.sub(r" -o \S+", " -o /dev/null", unit["command"]), shell=True, cwd=unit["directory"])
    _, status, usage = os.wait4(compiler.pid, 0)
    if status != 0:
        sys.exit(f"{unit['file']} does not compile")
    return float(usage.ru_utime + usage.ru_stime)


def default_units(build: str) -> list[dict[str, str]]:
    """Without those of targets that are built only on demand."""
    commands = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "all"], text=True)
    return [unit for unit in json.loads(Path(build, "compile_commands.json").read_text())
            if unit["command"].split(" -o ")[1].split()[0] in commands]


def main() -> None:
    builds = sys.argv[1:]
    if len(builds) < 2:
        sys.exit(__doc__)
    units = [(build, unit) for build in builds for unit in default_units(build)]
    random.Random(1).shuffle(units)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        times = list(pool.map(cpu_seconds, (unit for _, unit in units)))
    first = 0.0
    for build in builds:
        own = sorted(((time, unit["file"]) for time, (owner, unit) in zip(times, units) if owner == build),
                     reverse=True)
        total = sum(time for time, _ in own)
        first = first or total
        print(f"{build}: {total:.0f} s, {total / first:.2f}")
        for time, file in own:
            if time >= total / 100:
                print(f"  {time:5.1f} s  {os.path.relpath(file, build)}")


if __name__ == "__main__":
    main()
