#!/usr/bin/env python3
"""Weakens each memory order and fence of core/ in turn, and reports which `stressprim explore` catches.

Each mutant gets a sample of its primitive's generated programs, and if it survives, both searches of the test program
`core_orders`. In a scratch copy every order becomes a call that an environment variable can weaken, so all is compiled
once and not once for each mutant. The build must be one of Ninja, with its tests.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
SITE = re.compile(r"std::memory_order_(acquire|release|acq_rel|seq_cst)\b|(?<=return )process_barrier\(\)")
LIST_SITES = -1
NO_MUTANT = 1_000_000

SWITCH = r"""
#include <cstdio>
#include <cstdlib>

inline const int chosen_mutant = std::atoi(std::getenv("WEAKEN"));

// The environment remembers what has been printed, since statics are put back before each schedule.
[[gnu::noinline, gnu::no_sanitize("thread")]] inline bool weakened(int mutant) {
  if (chosen_mutant >= 0) return mutant == chosen_mutant;
  char name[32];
  std::snprintf(name, sizeof name, "reached_%d", mutant);
  if (std::getenv(name) == nullptr && ::setenv(name, "", 0) == 0) std::fprintf(stderr, "%s\n", name);
  return false;
}
"""


@dataclass(frozen=True)
class Mutant:
    number: int
    place: str
    change: str
    code: str


@dataclass(frozen=True)
class Variant:
    """A primitive's twin in a tree of its own, and the mutants that its programs reach."""

    primitive: str
    root: Path
    label: str
    reached: frozenset[int] = frozenset()


def weaker_orders(order: str, statement: str) -> list[str]:
    if order == "acq_rel":
        return ["acquire", "release"]
    if order != "seq_cst" or "_fence(" in statement and "signal" in statement:
        return ["relaxed"]
    return ["acquire" if "load(" in statement else "release" if "store(" in statement else "acq_rel"]


def mutate_line(line: str, place: str, mutants: list[Mutant]) -> str:
    def switch(change: str) -> str:
        mutants.append(Mutant(len(mutants), place, change, line.strip()))
        return f"::weakened({len(mutants) - 1})"

    def replace(site: re.Match[str]) -> str:
        if site[1] is None:
            return f"{switch('no membarrier')} || {site[0]}"
        text = site[0]
        for weaker in weaker_orders(site[1], line[:site.start()]):
            text = f"({switch(f'{site[1]} -> {weaker}')} ? std::memory_order_{weaker} : {text})"
        return text

    return line if line.lstrip().startswith("//") else SITE.sub(replace, line)


def write_mutable_core(include: Path) -> list[Mutant]:
    core = Path(shutil.copytree(SOURCE / "core", include / "stressprim/core"))
    (include / "switch.hpp").write_text(SWITCH)
    mutants: list[Mutant] = []
    for header in sorted(core.rglob("*.hpp")):
        lines = enumerate(header.read_text().splitlines(keepends=True), start=1)
        name = header.relative_to(core.parent)
        header.write_text("".join(mutate_line(line, f"{name}:{number}", mutants) for number, line in lines))
    return mutants


def compile_target(build: Path, target: str, include: Path, folder: Path, extra_flags: list[str]) -> list[str]:
    """Repeats the build's own commands with the scratch headers first. Returns the start of a command to link."""
    listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands", target], text=True)
    *compiles, link = [shlex.split(line) for line in listing.splitlines() if f"{target}.dir" in line]
    objects = []
    for index, words in enumerate(compiles):
        objects.append(str(folder / f"{target}{index}.o"))
        words[words.index("-o") + 1] = objects[-1]
        words[words.index("-MF") + 1] = objects[-1] + ".d"
        first_flag = next(place for place, word in enumerate(words) if word.startswith("-"))
        words[first_flag:first_flag] = [f"-I{include}", "-include", "switch.hpp", "-w", *extra_flags]
        subprocess.run(words, cwd=build, check=True)
    return [link[link.index("&&") + 1], *(word for word in link if word.startswith("-Wl,")), *objects]


def build_twin(build: Path, include: Path, variant: Variant, extra_flags: list[str]) -> None:
    module = variant.primitive.replace("-", "_")
    modules = variant.root / "lib/stressprim"
    modules.mkdir(parents=True)
    (variant.root / "bin").mkdir()
    shutil.copy(build / "bin/stressprim", variant.root / "bin")
    for file in (build / "lib/stressprim").iterdir():
        if file.is_file() and not file.name.endswith(".explore.so"):
            shutil.copy(file, modules)

    link = compile_target(build, f"{module}_twin", include, variant.root, extra_flags)
    # With the real twin's build id, which the plugin expects.
    notes = subprocess.check_output(["readelf", "-n", build / f"lib/stressprim/{module}.explore.so"], text=True)
    link.append("-Wl,--build-id=0x" + notes.split("Build ID:")[1].split()[0])
    subprocess.run([*link, "-shared", "-o", modules / f"{module}.explore.so"], check=True)


def build_program(build: Path, scratch: Path) -> Path:
    link = compile_target(build, "core_orders", scratch / "include", scratch, [])
    subprocess.run([*link, "-fsanitize=thread", "-o", scratch / "core_orders"], check=True)
    return scratch / "core_orders"


def search_program(build: Path, program: Path, mutant: int) -> str | None:
    """Returns how the first failure was found, if there was one."""
    environment = {**os.environ, "WEAKEN": str(mutant)}
    names = subprocess.check_output([program], env=environment, text=True).split()
    for name, search in itertools.product(names, ("--schedules=1000", "--exhaustive")):
        done = subprocess.run([build / "bin/stressprim", "explore", search, "--jobs=1", "-o", "-", "--", program, name],
                              env=environment, capture_output=True, text=True)
        [case] = json.loads(done.stdout)["cases"]
        if "failure" in case:
            return f"{case['failure']['kind']} in {name}, with {search}"
    return None


def explore(variant: Variant, mutant: int, schedules: int) -> tuple[str | None, str]:
    """Returns how the first failure was found, if there was one, and the standard error."""
    program = variant.root / "bin/stressprim"
    listing = json.loads(subprocess.check_output([program, "list", variant.primitive, "--json"]))
    names = [one["name"] for one in listing["primitives"][0]["implementations"] if one["kind"] == "core"]
    done = subprocess.run(
        [program, "explore", variant.primitive, "--impl", ",".join(names), "--schedules", str(schedules), "-o", "-"],
        env={**os.environ, "WEAKEN": str(mutant)}, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"exploring {variant.label} gave neither a pass nor a failure:\n{done.stderr}")
    for case in json.loads(done.stdout)["cases"]:
        if "failure" in case:
            count = case.get("counters", {}).get("schedules", 0)
            return f"{case['failure']['kind']} in {variant.label} after {count:.0f} schedules", done.stderr
    return None, done.stderr


def prepare(build: Path, scratch: Path, primitive: str, portable: bool, schedules: int) -> Variant:
    label = primitive + ("-portable" if portable else "")
    variant = Variant(primitive, scratch / label, label)
    build_twin(build, scratch / "include", variant, ["-DSTRESSPRIM_PORTABLE"] if portable else [])
    failure, log = explore(variant, LIST_SITES, schedules)
    if failure:
        sys.exit(f"core fails with nothing weakened: {failure}\n{log}")
    return Variant(primitive, variant.root, label, frozenset(map(int, re.findall(r"reached_(\d+)", log))))


def judge(mutant: Mutant, variants: list[Variant], schedules: int, build: Path, program: Path) -> tuple[str, str]:
    """Every variant gets a short try before any gets a long one."""
    reaching = [variant for variant in variants if mutant.number in variant.reached]
    for budget in (schedules // 20 + 1, schedules):
        for variant in reaching:
            if failure := explore(variant, mutant.number, budget)[0]:
                return "caught", failure
    if failure := search_program(build, program, mutant.number):
        return "caught", failure
    return ("survived", ", ".join(variant.label for variant in reaching)) if reaching else ("unreached", "")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="such as build/release")
    parser.add_argument("primitives", nargs="*", help="all if left out")
    parser.add_argument("--schedules", type=int, default=30_000, help="for each mutant and primitive")
    parser.add_argument("--portable", action="store_true", help="also explore the path without membarrier")
    parser.add_argument("--only", default="", metavar="REGEX", help="only mutants whose FILE:LINE matches")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    build = options.build.resolve()
    listing = json.loads(subprocess.check_output([build / "bin/stressprim", "list", "--json"]))
    primitives = options.primitives or [primitive["name"] for primitive in listing["primitives"]
                                        if any(one["kind"] == "core" for one in primitive["implementations"])]
    paths = [(name, portable) for portable in sorted({False, options.portable}) for name in primitives]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        scratch = Path(folder)
        mutants = [one for one in write_mutable_core(scratch / "include") if re.search(options.only, one.place)]
        variants = list(pool.map(lambda path: prepare(build, scratch, path[0], path[1], options.schedules), paths))
        program = build_program(build, scratch)
        if failure := search_program(build, program, NO_MUTANT):
            sys.exit(f"core fails with nothing weakened: {failure}")
        caught = 0
        verdicts = pool.map(lambda mutant: judge(mutant, variants, options.schedules, build, program), mutants)
        for mutant, (verdict, detail) in zip(mutants, verdicts):
            caught += verdict == "caught"
            print(f"{verdict:9} {mutant.place} {mutant.change}: {detail}", flush=True)
            if verdict != "caught":
                print(f"{'':11} {mutant.code}", flush=True)
    print(f"{caught} of {len(mutants)} caught")


if __name__ == "__main__":
    main()
