"""What gate_trials.py and speed_trials.py share: neighbours that disturb a measurement, and building a plugin."""

import argparse
import multiprocessing
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Those of stressprim_add_plugin.
PLUGIN_FLAGS = ("-std=c++20", "-O2", "-DNDEBUG", "-fPIC", "-shared", "-fvisibility=hidden", "-Wl,-Bsymbolic",
                "-falign-functions=64", "-falign-loops=64", "--param=inline-unit-growth=200")
# Each takes a CPU for 40 ms in every 100: the first or last of ours, or any, at normal or real-time (rt) priority.
THIEVES = ("first", "last", "any", "first-rt", "last-rt", "any-rt")
THEFT_SECONDS = 0.04
PERIOD_SECONDS = 0.1


def compile_once(source: str, output: Path, *flags: str) -> Path:
    if not output.exists():
        subprocess.run([os.environ.get("CXX", "c++"), HERE / source, *flags, "-o", output], check=True)
    return output


def build_plugin(build: Path, source: str, output: Path, *flags: str) -> Path:
    return compile_once(source, output, *PLUGIN_FLAGS, f"-I{build}/include", *flags)


def add_common_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--build", type=Path, default=HERE.parent / "build/release", help="the build folder")
    parser.add_argument("--plugins", type=Path, help="a folder in which plugins are kept, instead of built each time")


def check_common_options(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    if options.count < 1:
        parser.error("--count must be at least 1")
    if not (options.build / "bin/stressprim").exists():
        parser.error(f"{options.build} has no bin/stressprim; build it first, or give --build")
    if options.plugins:
        options.plugins.mkdir(parents=True, exist_ok=True)


def parent_is_alive() -> bool:
    """A neighbour must not outlive a script that is killed."""
    parent = multiprocessing.parent_process()
    return parent is not None and parent.is_alive()


def take_cpu_and_caches() -> None:
    memory = bytearray(32 << 20)
    while parent_is_alive():
        end = time.monotonic() + random.expovariate(10)
        while time.monotonic() < end:
            bytes(memory)
        time.sleep(random.expovariate(10))


def take_cpu_periodically() -> None:
    while parent_is_alive():
        time.sleep(PERIOD_SECONDS - time.monotonic() % PERIOD_SECONDS)
        end = time.monotonic() + THEFT_SECONDS
        while time.monotonic() < end:
            pass


@contextmanager
def neighbour(work: Callable[[], None], cpu: int | None = None, real_time: bool = False) -> Iterator[None]:
    process = multiprocessing.Process(target=work, daemon=True)
    process.start()
    try:
        assert process.pid is not None
        if cpu is not None:
            os.sched_setaffinity(process.pid, {cpu})
        if real_time:
            try:
                os.sched_setscheduler(process.pid, os.SCHED_FIFO, os.sched_param(1))
            except PermissionError:
                sys.exit("real-time priority needs root, or `ulimit -r 1`")
        yield
    finally:
        process.terminate()
        process.join()


def thief(name: str | None) -> AbstractContextManager[None]:
    """One of THIEVES, or none. Two pinned workers use the first two CPUs, so on a larger machine use `taskset`."""
    if name is None:
        return nullcontext()
    cpus = os.sched_getaffinity(0)
    cpu = {"first": min(cpus), "last": max(cpus), "any": None}[name.removesuffix("-rt")]
    return neighbour(take_cpu_periodically, cpu, name.endswith("-rt"))
