"""`stressprim explore` and `replay`, as a user runs them."""

import json
import os
import shutil

import pytest

SANITIZED = bool(os.environ.get("STRESSPRIM_SANITIZE"))
needs_explorer = pytest.mark.skipif(SANITIZED, reason="a sanitizer build has no explorer")


@pytest.fixture
def use_twin(build, tmp_path):
    """Copies the tally plugin to the scratch folder, with the given file as its twin."""
    folder = build / "tests/scenarios/explore"

    def use(name):
        if not (folder / name).exists():
            pytest.skip(f"{name} is not built for this processor")
        shutil.copy(folder / "tally.so", tmp_path)
        shutil.copy(folder / name, tmp_path / "tally.explore.so")

    return use


def explore_tally(stressprim, implementation, *arguments, exit):
    stressprim("explore", "--plugin", "tally.so", "--impl", implementation, "-o", "found.json", *arguments, exit=exit)
    return stressprim.validated((stressprim.folder / "found.json").read_text())["cases"][0]


@pytest.fixture
def failure(stressprim, use_twin):
    use_twin("tally.explore.so")
    return explore_tally(stressprim, "two-steps", "--schedules", "1000", exit=1)["failure"]


@pytest.mark.skipif(not SANITIZED, reason="only a sanitizer build lacks the explorer")
def test_a_sanitizer_build_says_that_it_cannot_explore(stressprim):
    assert "sanitizer" in stressprim("explore", exit=2).stderr


@needs_explorer
def test_the_shipped_code_passes_and_its_slow_paths_are_reached(stressprim):
    cases = stressprim.report("explore", "--impl", "all", "--schedules", "3000")["cases"]
    explored = [case for case in cases if case["kind"] != "peer"]
    assert len(explored) >= 10
    for case in explored:
        assert (case["status"], case["counters"]["schedules"]) == ("passed", 3000), case["id"]
        assert case["counters"]["checked_histories"] > 1500
        assert "load buffering" in case["unchecked"]
    assert all(case["status"] == "skipped" for case in cases if case["kind"] == "peer")
    queue = next(case for case in explored if case["id"].startswith("spsc-queue/schedules/core/"))
    assert queue["counters"]["rollovers"] > 0 and queue["counters"]["stale_schedules"] > 0
    core = {case["primitive"]: case["counters"] for case in explored if case["implementation"] == "core"}
    assert all(core[name]["growths"] > 0 for name in ("cache", "interner", "state-vector"))
    assert all(core[name]["reclaimed_batches"] > 0 for name in ("cache", "lazy-config", "state-vector"))


@needs_explorer
def test_every_missing_release_is_found_with_both_places(stressprim):
    primitives = json.loads(stressprim("list", "--json").stdout)["primitives"]
    names = {one["name"] for primitive in primitives for one in primitive["implementations"]}
    faults = ",".join(name for name in names if name.startswith("relaxed-"))
    cases = stressprim.report("explore", "--impl", faults, "--schedules", "20000", exit=1)["cases"]
    assert len(cases) >= 3
    for case in cases:
        assert case["failure"]["kind"] == "data-race", case["id"]
        first, second = [step for step in case["failure"]["steps"] if "<--" in step["what"]]
        assert first["thread"] != second["thread"]
        assert os.path.exists(first["file"]) and first["line"] > 0 and second["line"] > 0


@needs_explorer
def test_a_wrong_result_is_shrunk_to_two_calls_and_one_departure(failure):
    assert failure["kind"] == "wrong-result"
    assert [(event["operation"], event["result"]) for event in failure["history"]] == [("take()", "0")] * 2
    assert len(failure["replay"]["schedule"].split()) == 3
    assert {os.path.basename(step["file"]) for step in failure["steps"] if "file" in step} == {"tally.cpp"}


@needs_explorer
def test_the_same_seed_gives_the_same_schedules(stressprim, use_twin):
    use_twin("tally.explore.so")
    steps = [explore_tally(stressprim, "atomic", "--schedules", "500", "--seed", seed, exit=0)["counters"]["steps"]
             for seed in (1, 1, 2)]
    assert steps[0] == steps[1] != steps[2]


@needs_explorer
def test_replay_repeats_every_step(stressprim, failure):
    for _ in range(3):
        repeated = stressprim.report("replay", "found.json", exit=1)["cases"][0]["failure"]
        assert {**repeated, "rerun": ""} == {**failure, "rerun": ""}


@needs_explorer
def test_replay_of_changed_code_says_so_and_explores_the_program(stressprim, failure, use_twin):
    use_twin("tally_mended.explore.so")
    case = stressprim.report("replay", "found.json")["cases"][0]
    assert case["status"] == "passed" and "no longer applies" in case["warnings"][0]
    assert case["counters"]["programs"] == 1 and case["counters"]["schedules"] > 1


@needs_explorer
@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_replay_under_gdb_stops_in_the_failing_code(stressprim):
    stressprim("explore", "spsc-queue", "--impl", "relaxed-publish", "-o", "race.json", exit=1)
    gdb = type(stressprim)(shutil.which("gdb"), stressprim.folder)
    done = gdb("-nx", "-batch", "-ex", "run", "-ex", "bt", "--args", stressprim.path, "replay", "race.json", exit=None)
    if "ptrace" in done.stderr:
        pytest.skip("this machine does not allow debugging")
    assert "SIGTRAP" in done.stdout and "faults/" in done.stdout


@needs_explorer
@pytest.mark.parametrize("key, value, cause", [
    ("schedule", "reuse", "schedule is damaged"),
    ("program", "1 2", "program is damaged"),
    ("plugin", "gone.so", "--plugin"),
])
def test_a_damaged_report_is_refused(stressprim, failure, key, value, cause):
    file = stressprim.folder / "found.json"
    report = json.loads(file.read_text())
    report["cases"][0]["failure"]["replay"][key] = value
    file.write_text(json.dumps(report))
    assert cause in stressprim("replay", file, exit=2).stderr


@needs_explorer
def test_running_out_of_steps_is_no_pass(stressprim, use_twin):
    use_twin("tally.explore.so")
    assert "limit on steps" in explore_tally(stressprim, "endless", "--schedules", "3", exit=4)["reason"]
    assert "no failure with a schedule" in stressprim("replay", "found.json", exit=2).stderr


@needs_explorer
def test_a_long_spin_is_told_from_a_livelock(stressprim, use_twin):
    use_twin("tally.explore.so")
    assert explore_tally(stressprim, "long-spin", "--schedules", "1", exit=4)["counters"]["unfinished_schedules"] == 1
    assert explore_tally(stressprim, "stuck", "--schedules", "1", exit=1)["failure"]["kind"] == "livelock"


@needs_explorer
@pytest.mark.parametrize("twin, implementation, reason", [
    ("tally.so", "atomic", "not compiled with -fsanitize=thread"),
    ("tally.explore.so", "own-thread", "threads of its own"),
    ("unseen_semaphore.explore.so", "atomic", "sem_wait"),
    ("unseen_assembly.explore.so", "atomic", "unseen.cpp:"),
    ("unseen_static.explore.so", "atomic", "links uninstrumented_function()"),
    ("unseen_shared.explore.so", "atomic", "libuninstrumented_shared.so"),
])
def test_code_that_cannot_be_seen_is_skipped_with_the_reason(stressprim, use_twin, twin, implementation, reason):
    use_twin(twin)
    case = explore_tally(stressprim, implementation, exit=2)
    assert case["status"] == "skipped" and reason in case["reason"]


@needs_explorer
def test_a_missing_twin_is_named(stressprim, use_twin):
    use_twin("tally.explore.so")
    (stressprim.folder / "tally.explore.so").unlink()
    assert "tally.explore.so is missing" in stressprim("explore", "--plugin", "tally.so", exit=2).stderr


@pytest.mark.parametrize("arguments, cause", [
    (["--threads", "5"], "--threads"),
    (["--schedules", "0"], "--schedules"),
    (["spsc-queue", "stream"], "runs no scenario"),
    (["--set", "capacity=1"], "do not apply"),
])
def test_bad_usage_names_its_cause(stressprim, arguments, cause):
    assert cause in stressprim("explore", *arguments, exit=2).stderr
