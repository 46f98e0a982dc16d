"""What `contention` says when it has no figure, and what is held to its figures."""

import json
import os

import pytest


def test_a_deadlock_fails(known):
    case = known("deadlocks", exit=1)
    assert case["failure"]["kind"] == "deadlock" and case["counters"] == {}


def test_a_workloads_own_check_fails(stressprim, here):
    [case] = stressprim.report("contention", "--plugin", here / "known.so", "rounds", "--impl", "loses",
                               "--threads", 2, "--accesses", "10k", exit=1)["cases"]
    assert "a count was lost" in case["failure"]["message"]


def test_code_that_is_not_seen_is_not_called_free_of_contention(stressprim, here):
    [case] = stressprim.report("contention", "--plugin", here / "calls_library.so", "--threads", 2,
                               "--accesses", "10k", exit=4)["cases"]
    assert case["status"] == "inconclusive" and "libcounting_library.so" in case["reason"]


@pytest.mark.parametrize("arguments, words", [
    (["--threads", 257], "--threads"), (["--accesses", 5], "--accesses"), (["--transfer-ns", "fast"], "--transfer-ns"),
    (["build/mine.so"], "--plugin")])
def test_bad_input(stressprim, arguments, words):
    assert words in stressprim("contention", *arguments, exit=2).stderr


def test_the_figures_are_the_same_on_every_run(stressprim, here):
    def figures(jobs, padding):
        report = stressprim.report("contention", "--plugin", here / "known.so", "known", "--impl",
                                   "spin-lock,mutex,two-fields", "--threads", "3,17", "--accesses", "100k", "--jobs",
                                   jobs, env={**os.environ, "PADDING": "x" * padding})
        return [(case["id"], case["counters"], case["hot_lines"], case["ceiling"]) for case in report["cases"]]
    assert figures(1, 0) == figures(2, 1000)


def test_compare_needs_no_repetitions(stressprim, here):
    for name in ("known", "known_head"):
        stressprim("contention", "--plugin", here / f"{name}.so", "known", "--impl", "changed,shared", "--threads", 8,
                   "--accesses", "50k", "-o", f"{name}.json")

    def verdicts(base, head, exit):
        stressprim("compare", f"{base}.json", f"{head}.json", "-o", "verdicts.json", exit=exit)
        return [case["verdict"] for case in json.loads((stressprim.folder / "verdicts.json").read_text())["cases"]]
    assert verdicts("known", "known_head", 3) == ["regressed", "unchanged"]
    assert verdicts("known_head", "known", 0) == ["improved", "unchanged"]
    assert verdicts("known", "known", 0) == ["unchanged", "unchanged"]


def test_gate_holds_a_plugin_to_its_transfers(stressprim, here):
    arguments = ("known", "--contention", "--impl", "changed,shared", "--threads", 8)
    lost = stressprim("gate", here / "known.so", here / "known_head.so", *arguments, exit=3).stdout
    assert "1 regressed" in lost and "1 unchanged" in lost
    assert "2 unchanged" in stressprim("gate", here / "known.so", here / "known.so", *arguments).stdout
