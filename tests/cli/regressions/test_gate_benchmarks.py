"""`gate` on Google Benchmark programs, whose times are given and not measured."""

import pytest

QUICK = ["--slice", "1ms", "--budget", "1m"]


@pytest.fixture
def sides(build):
    return [build / "tests/bin/benchmarks_base", build / "tests/bin/benchmarks_head"]


def verdicts(report):
    return {one["id"].replace("/manual_time", ""): one["verdict"] for one in report["cases"]}


def test_each_benchmark_gets_its_verdict(stressprim, sides):
    names = "^(same|slower|faster|threaded|repeated|twice)"
    report = stressprim.report("gate", *sides, "--filter", names, *QUICK, exit=3)
    assert verdicts(report) == {"same": "unchanged", "slower": "regressed", "faster": "improved",
                                "threaded/threads:2": "regressed", "repeated/repeats:3": "regressed",
                                "twice": "unchanged", "twice (2)": "regressed"}
    by_id = {one["id"]: one for one in report["cases"]}
    for name in "slower/manual_time", "threaded/manual_time/threads:2":
        assert by_id[name]["time_change"]["estimate"] == pytest.approx(0.5)
    assert by_id["slower/manual_time"]["throughput"]["median"] == pytest.approx(1000 / 1.5)
    assert by_id["threaded/manual_time/threads:2"]["throughput"]["median"] == pytest.approx(2000 / 1.5)


def test_odd_names_select_only_themselves(stressprim, sides):
    found = verdicts(stressprim.report("gate", *sides, "--filter", "odd", *QUICK, exit=3, errors="replace"))
    assert list(found.values()) == ["regressed"] * 5
    assert {"odd <T*>(a|b)[1]{2}+?^$.\\", 'odd "é"\t', "odd\nlines", "-odd_mean"} < set(found)


def test_a_counter_is_a_metric(stressprim, sides):
    report = stressprim.report("gate", *sides, "--filter", "same", "--metric", "counters.items=-5%", *QUICK, exit=3)
    assert [finding["verdict"] for finding in report["cases"][0]["findings"]] == ["unchanged", "regressed"]


@pytest.mark.parametrize("name, status, verdict, exit, says", [
    ("errs", "error", "missing", 3, "no device"), ("crashes", "failed", "missing", 1, "signal 6"),
    ("hangs", "failed", "missing", 1, "--timeout"), ("removed", "skipped", "missing", 3, ""),
    ("mended", "inconclusive", "inconclusive", 4, "old side"), ("added", "passed", "new", 0, "")])
def test_a_benchmark_that_one_side_cannot_run(stressprim, sides, name, status, verdict, exit, says):
    report = stressprim.report("gate", *sides, "--filter", f"same|{name}", "--timeout", "5s", *QUICK, exit=exit)
    assert verdicts(report) == {"same": "unchanged", name: verdict}
    [one] = [one for one in report["cases"] if one["id"].startswith(name)]
    assert one["status"] == status and says in one.get("failure", {}).get("message", one.get("reason", ""))


def test_shards_merge_and_export(stressprim, sides):
    for index in 1, 2:
        stressprim("gate", *sides, "--filter", "same|slower|faster", "--shard", f"{index}/2", "-o", f"{index}.json",
                   *QUICK, exit=None)
    stressprim("merge", "1.json", "2.json", "-o", "all.json", exit=3)
    assert "1 regressed" in stressprim("export", "all.json", "--format", "markdown").stdout


def test_a_script_may_start_the_program(stressprim, sides):
    script = stressprim.folder / "head.sh"
    script.write_text(f'#!/bin/sh\nexec "{sides[1]}" "$@"\n')
    script.chmod(0o755)
    assert verdicts(stressprim.report("gate", sides[0], script, "--filter", "slower", *QUICK, exit=3)) == {
        "slower": "regressed"}


def test_the_time_that_clear_cases_leave_goes_to_open_ones(stressprim, sides):
    """A pair of `set_up` sleeps for at least 0.2 s, and a verdict needs 8 pairs."""
    options = ["--slice", "1ms", "--budget", "1500ms"]
    assert verdicts(stressprim.report("gate", *sides, "--filter", "set_up", *options, exit=4)) == {
        "set_up": "inconclusive"}
    report = stressprim.report("gate", *sides, "--filter", "set_up|same|faster|slower|odd|twice", *options, exit=3,
                               errors="replace")
    assert verdicts(report)["set_up"] == "regressed"
    assert list(verdicts(report))[:4] == ["same", "slower", "faster", "set_up"]


@pytest.mark.parametrize("options, says", [
    (["--filter", "("], "--filter '('"), (["--filter", "nothing"], "none that the filter selects"),
    (["cache"], "select with --filter"), (["--threads", "2"], "--threads does not go with"),
    (["--filter", "same", "--contention"], "use `contention` on each side")])
def test_a_mistake_is_named(stressprim, sides, options, says):
    assert says in stressprim("gate", *sides, *options, exit=2).stderr


def test_the_sides_must_be_of_one_kind(stressprim, sides, plugins):
    assert "is a Google Benchmark program, and HEAD" in stressprim("gate", sides[0], stressprim.path, exit=2).stderr
    plugin = plugins / "gate_base.so"
    assert "--filter is for Google" in stressprim("gate", plugin, plugin, "--filter", "x", exit=2).stderr
