"""`contention -- PROGRAM`."""

import os

import pytest


@pytest.fixture
def program(stressprim, here):
    def simulate(name, *options, exit=0, **more):
        [case] = stressprim.report("contention", *options, "--", here / "contending", name, exit=exit, **more)["cases"]
        return case
    return simulate


def test_padding_removes_the_transfers(program):
    assert program("shared")["counters"]["line_transfers"] >= 8000
    assert program("padded")["counters"]["line_transfers"] < 200


def test_the_program_is_told_of_the_cores(program):
    case = program("shared", "--threads", 64)
    assert case["id"] == "program/contention/contending/threads:64" and case["counters"]["line_transfers"] >= 64000


def test_its_affinity_has_the_cores_too(program):
    assert program("counts-its-cpus", "--threads", 37)["threads"] == 38


def test_a_sleep_is_work_under_the_lock_or_outside_it(program):
    inside, outside = program("sleeps-inside"), program("sleeps-outside")
    assert inside["hot_locks"][0]["work_share"] > 0.99 and inside["ceiling"]["seconds"] == pytest.approx(8, rel=0.01)
    assert all(lock["work_share"] < 0.01 for lock in outside["hot_locks"]) and outside["ceiling"]["seconds"] < 0.01


def test_the_fields_of_a_global_are_named(program):
    line = program("global")["hot_lines"][0]
    assert line["kind"] == "false-sharing" and line["remedy"].startswith("part statistics.hits (known.hpp:")


def test_small_blocks_share_lines_as_under_a_real_allocator(program):
    line = program("small-blocks")["hot_lines"][0]
    assert line["kind"] == "false-sharing" and "separate blocks share the line" in line["remedy"]


def test_a_lock_bounds_the_time(program):
    case = program("mutex")
    assert case["hot_locks"][0]["acquisitions"] == 8000
    assert case["ceiling"]["seconds"] > 8000 * 100e-9 and "throughput" not in case["ceiling"]


def test_the_environment_does_not_move_the_stack(program):
    figures = [program("unaligned", env={**os.environ, "PADDING": "x" * size})["counters"] for size in (0, 16, 40, 999)]
    assert all(one == figures[0] for one in figures)


def test_an_endless_program_is_cut_short_and_says_so(program):
    case = program("endless", "--accesses", "100k")
    assert case["counters"]["accesses"] == pytest.approx(100e3, rel=0.01) and "--accesses" in case["warnings"][0]


def test_a_program_that_fails(program):
    assert "status 3" in program("fails", exit=1)["failure"]["message"]


def test_a_program_without_threads_is_skipped(program):
    assert program("no-thread", exit=None)["status"] == "skipped"


def test_a_program_that_is_not_instrumented_is_refused(stressprim):
    assert "-fsanitize=thread" in stressprim("contention", "--", stressprim.path, "list", exit=2).stderr
