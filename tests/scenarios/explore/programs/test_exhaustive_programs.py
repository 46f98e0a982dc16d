"""`stressprim explore --exhaustive -- PROGRAM`, and one search on several CPUs or machines."""

import json
import os
import subprocess

import pytest


@pytest.fixture
def search(stressprim, programs):
    def run(name, size, *options, exit=0, program="counted"):
        [case] = stressprim.report("explore", "--exhaustive", *options, "--", programs / program, name, size,
                                   exit=exit)["cases"]
        return case

    return run


@pytest.mark.parametrize("name, size, executions", [
    ("readers", 8, 256), ("ainc", 5, 120), ("binc", 4, 576), ("casrot", 4, 14), ("casrot", 6, 144),
    ("casrot", 8, 2048), ("lastzero", 5, 64), ("lastzero", 10, 3328), ("2+2W", 0, 4), ("2+2W+sc", 0, 3),
    ("locks", 5, 120)])
def test_the_published_numbers_of_executions(search, name, size, executions):
    case = search(name, size, "--jobs", "1")
    assert (case["status"], case["exhaustive"], case["counters"]["executions"]) == ("passed", True, executions)


def test_core_has_the_orders_that_its_rare_situations_need(stressprim, programs):
    names = subprocess.check_output([programs / "core_orders"], text=True).split()
    assert len(names) >= 6
    for name in names:
        [case] = stressprim.report("explore", "--exhaustive", "--", programs / "core_orders", name)["cases"]
        assert case["exhaustive"] and case["counters"]["executions"] > 1


def test_processes_share_one_search(search):
    case = search("lastzero", 10, "--jobs", "3")
    assert (case["exhaustive"], case["counters"]["executions"]) == (True, 3328) and "part" not in case


def explore_shards(stressprim, programs, *options):
    for index, jobs in (1, 1), (2, 2), (3, 1):
        stressprim("explore", *options, "--shard", f"{index}/3", "--jobs", jobs, "-o", f"{index}.json", "--",
                   programs / "counted", "lastzero", 8)
    return ["1.json", "2.json", "3.json"]


def test_shards_prove_it_only_once_they_are_merged(stressprim, programs):
    files = explore_shards(stressprim, programs, "--exhaustive")
    [part] = stressprim.validated((stressprim.folder / "2.json").read_text())["cases"]
    assert "exhaustive" not in part and part["part"]["index"] == 2 and 0 < part["counters"]["executions"] < 704
    [case] = stressprim.report("merge", *files)["cases"]
    assert (case["exhaustive"], case["counters"]["executions"]) == (True, 704) and "part" not in case

    report = json.loads((stressprim.folder / "2.json").read_text())
    report["cases"][0]["part"]["split"] = "0" * 16
    (stressprim.folder / "2.json").write_text(json.dumps(report))
    [case] = stressprim.report("merge", *files, exit=None)["cases"]
    assert case["status"] == "inconclusive" and "exhaustive" not in case


def test_shards_share_the_schedules_of_a_sample(stressprim, programs):
    [case] = stressprim.report("merge", *explore_shards(stressprim, programs, "--schedules", "100"))["cases"]
    assert (case["status"], case["counters"]["schedules"]) == ("passed", 100)


def test_a_search_that_runs_out_is_inconclusive_and_gives_its_size(search):
    case = search("ainc", 9, "--schedules", "8000", exit=4)
    assert "ran out of schedules" in case["reason"] and "exhaustive" not in case
    assert 362_880 / 10 < case["counters"]["estimated_schedules"] < 362_880 * 10


def test_it_tells_of_its_progress(stressprim, programs):
    done = stressprim("explore", "--exhaustive", "--duration", "4s", "--jobs", "1", "--", programs / "counted", "ainc",
                      12, exit=4)
    assert "schedules of program/schedules/counted" in done.stderr and "would take about" in done.stdout


def test_a_failure_that_samples_miss_replays(stressprim, programs):
    command = ["--", programs / "counted", "in-step", 4]
    stressprim("explore", "--exhaustive", "-o", "found.json", *command, exit=1)
    [found] = stressprim.validated((stressprim.folder / "found.json").read_text())["cases"]
    [again] = stressprim.report("replay", "found.json", exit=1)["cases"]
    assert again["failure"]["schedule_hash"] == found["failure"]["schedule_hash"] and not again["warnings"]


def test_a_script_does_not_force_mended_code_to_fail(stressprim, programs):
    stressprim("explore", "--exhaustive", "-o", "found.json", "--", programs / "counted", "flags", 0, exit=1)
    report = json.loads((stressprim.folder / "found.json").read_text())
    # Each thread stores, and reads the initial value.
    report["cases"][0]["failure"]["replay"]["schedule"] = (
        "quarantine unfenced guided=1 @4:4:0:0 @4:0:0:-1 @4:1:0:1 @0:3:0:0 @0:1:0:1 @0:0:0:-1 @1:3:0:0 @1:1:0:1 "
        "@1:0:0:-1")
    (stressprim.folder / "found.json").write_text(json.dumps(report))
    [again] = stressprim.report("replay", "found.json", exit=1)["cases"]
    assert "guided=1" in again["failure"]["replay"]["schedule"]
    stressprim("replay", "found.json", env={**os.environ, "MENDED": "1"})


def test_each_round_of_a_short_loop_counts_and_a_long_one_is_named(search):
    assert search("count", 10, exit=1)["failure"]["kind"] == "exit"
    case = search("count", 1000)
    assert case["exhaustive"] and any("the loop at counted.cpp:" in left for left in case["unchecked"])


@pytest.mark.parametrize("name, count", [("heartbeats-seen", 4), ("refills-of-a-local", 3), ("wake-ups", 2),
                                         ("spins", 10_000), ("rounds-in-a-key", 3),
                                         ("glimpses", 1), ("stale-glimpses", 1), ("sleeps-beside-a-watcher", 1)])
def test_a_round_that_only_looks_vain_is_not_cut(search, name, count):
    assert search(name, count, program="loops", exit=1)["failure"]["kind"] == "exit"


def test_a_weak_exchange_fails_spuriously_unless_the_compiler_hides_it(stressprim, programs):
    report = stressprim.report("explore", "--exhaustive", "--", programs / "loops", "weak-exchanges", 2, exit=None)
    [case] = report["cases"]
    if report["context"]["compiler"].startswith("Clang"):
        assert any("compare_exchange_weak" in left for left in case["unchecked"])
    else:
        assert case["failure"]["kind"] == "exit"


def test_a_round_that_frees_is_not_vain(search):
    assert search("frees", 1, program="loops", exit=1)["failure"]["kind"] == "double-free"


@pytest.mark.parametrize("name", ["heartbeats-awaited", "handshakes", "opposite-locks"])
def test_a_loop_that_writes_is_no_livelock(search, name):
    assert search(name, 3, program="loops")["exhaustive"]


@pytest.mark.parametrize("name, count, words", [
    ("spins", 100_000, "going on past two rounds"), ("random-exit", 1, "other random numbers"),
    ("clock-readings", 1, "time leaping"), ("mixed-sizes", 1, "used in two sizes"),
    ("heartbeats-awaited", 1, "writing in more rounds"), ("opposite-locks", 1, "undo their writes"),
    ("mixed-sizes", 1, "memory that another has freed")])
def test_a_proof_names_what_it_left_out(search, name, count, words):
    assert any(words in left for left in search(name, count, program="loops")["unchecked"])


def test_shards_with_no_execution_of_their_own_merge_into_a_proof(stressprim, programs):
    for index in range(1, 9):
        stressprim("explore", "--exhaustive", "--shard", f"{index}/8", "--jobs", 1, "-o", f"{index}.json", "--",
                   programs / "loops", "handshakes", 1)
    [case] = stressprim.report("merge", *(f"{index}.json" for index in range(1, 9)))["cases"]
    assert case["exhaustive"]


def test_ignored_races_are_explored_in_every_order(explore_test):
    case = explore_test("Broken.TwoRacesAndTheirResult", "--exhaustive", "--ignore-race", "*", exit=1)
    assert case["failure"]["kind"] == "exit"


@pytest.mark.parametrize("name, kind", [("LostUpdate", "exit"), ("StoreBuffering", "exit"),
                                        ("PublishedWithoutRelease", "data-race"),
                                        ("StopFlagWithoutTheLock", "lost-wakeup")])
def test_faults_of_tests(explore_test, name, kind):
    assert explore_test(f"Broken.{name}", "--exhaustive", exit=1)["failure"]["kind"] == kind
