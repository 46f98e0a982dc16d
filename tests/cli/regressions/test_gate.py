"""A budget here is only a ceiling, and thresholds are far from the truth, so load changes no verdict."""

import shutil

import pytest
from saved import save

QUICK = ["--threads", "1", "--slice", "1ms", "--budget", "2m"]
ANY_SPEED = ["--threshold", "10000%"]


@pytest.fixture
def sides(plugins):
    return [plugins / "gate_base.so", plugins / "gate_head.so"]


def verdicts(report):
    return {one["implementation"]: one["verdict"] for one in report["cases"]}


def test_a_slowdown_fails_and_a_gain_passes(stressprim, sides):
    report = stressprim.report("gate", *sides, "--impl", "slower,faster", "--threshold", "50%", *QUICK, exit=3)
    assert verdicts(report) == {"slower": "regressed", "faster": "improved"}
    slower = report["cases"][0]
    assert 0.5 < slower["time_change"]["low"] <= slower["time_change"]["estimate"] <= slower["time_change"]["high"]
    assert slower["findings"][0]["samples"] == len(slower["repetitions"]) >= 8


def test_executables_serve_as_sides(stressprim, plugins):
    done = stressprim("gate", stressprim.path, stressprim.path, "--plugin", plugins / "gate_base.so", "--impl", "same",
                      *ANY_SPEED, *QUICK)
    assert "1 unchanged\n" in done.stdout
    [report] = stressprim.folder.glob("stressprim-reports/gate-*.json")
    assert "| unchanged | time |" in stressprim("export", report, "--format", "markdown").stdout


def test_a_spent_budget_is_inconclusive(stressprim, sides):
    arguments = ["gate", *sides, "--impl", "slower", "--budget", "1ms"]
    [one] = stressprim.report(*arguments, exit=4)["cases"]
    assert one["status"] == "inconclusive" and "raise --budget" in one["reason"] and "low" not in one["time_change"]
    stressprim(*arguments, "--allow-inconclusive")


def test_an_unoptimised_side_gets_a_warning(stressprim, plugins, unsanitized):
    base = plugins / "gate_unoptimised.so"
    report = stressprim.report("gate", base, plugins / "gate_head.so", "--impl", "same", "--budget", "1ms", exit=4)
    [warning] = [warning for warning in report["warnings"] if warning.startswith("BASE")]
    assert warning.startswith(f"BASE {base}: gate_unoptimised.so is not optimised")


def test_the_suite_sets_metrics_and_thresholds_by_case(stressprim, sides):
    suite = [
        {"impl": "worse", "threshold": "10000%", "gate": {"counters.quality": "-5%"}},
        {"impl": "slower", "threshold": "10000000%", "gate": {"latency.call.p50": "50%"}},
    ]
    report = stressprim.report("gate", *sides, "--suite", save(stressprim, "suite.json", suite), *QUICK, exit=3)
    assert [[finding["verdict"] for finding in one["findings"]] for one in report["cases"]] == [
        ["unchanged", "regressed"]] * 2
    assert report["cases"][0]["findings"][1]["change"]["estimate"] == pytest.approx(-0.1)


def test_entries_that_differ_only_in_implementation_keep_their_own_thresholds(stressprim, sides):
    suite = [{"impl": "same", "threshold": "10%"}, {"impl": "worse", "threshold": "20%"}]
    file = save(stressprim, "suite.json", suite)
    report = stressprim.report("gate", *sides, "--suite", file, "--budget", "1ms", exit=4)
    assert [one["findings"][0]["threshold"] for one in report["cases"]] == [0.1, 0.2]


@pytest.mark.parametrize("implementation, status, verdict, exit", [
    ("broken", "failed", "missing", 1), ("added-broken", "failed", "missing", 1),
    ("removed", "skipped", "missing", 3), ("mended", "inconclusive", "inconclusive", 4), ("added", "passed", "new", 4),
])
def test_a_case_that_one_side_cannot_run(stressprim, sides, implementation, status, verdict, exit):
    report = stressprim.report("gate", *sides, "--impl", f"{implementation},same", "--budget", "1ms", exit=exit)
    assert verdicts(report) == {implementation: verdict, "same": "inconclusive"}
    assert [one["status"] for one in report["cases"] if one["implementation"] == implementation] == [status]


def test_shards_of_a_gate_merge(stressprim, sides):
    for index in 1, 2:
        stressprim("gate", *sides, "--impl", "same", "--threads", "1,2", "--budget", "1ms", "--shard", f"{index}/2",
                   "-o", f"{index}.json", exit=4)
    merged = stressprim.report("merge", "1.json", "2.json", exit=4)
    assert [one["threads"] for one in merged["cases"]] == [1, 2]
    assert all("needs 8 pairs" in one["reason"] for one in merged["cases"]), "the error is divided over both shards"


def test_a_side_that_cannot_serve_is_refused(stressprim, sides, plugins):
    for base, cause in [
        ("absent", "No such file"), (".", "not a file"), (save(stressprim, "old.json", {}), "stressprim compare"),
        (shutil.which("true"), "does not answer"), (plugins / "other_version.so", "rebuild"),
    ]:
        message = stressprim("gate", base, sides[1], exit=2).stderr
        assert f"BASE {base}" in message and cause in message


@pytest.mark.parametrize("arguments, cause", [
    (["--impl", "same,slowr"], "slower"), (["--impl", "added"], "BASE"), (["--threshold", "5"], "percentage"),
    (["--budget", "soon"], "--budget"),
])
def test_a_selection_that_compares_nothing_is_refused(stressprim, sides, arguments, cause):
    assert cause in stressprim("gate", *sides, *arguments, exit=2).stderr
