"""`gate`, `compare` and `merge` exit 0 only if they checked something, and what they were asked to."""

import json
import shutil

import pytest
from saved import case, compare, gbench, ours, rows, save

ALLOW = "--allow-inconclusive"
ONE_PAIR = ["--threads", "1", "--slice", "1ms", "--budget", "1ms"]


def skipped(id):
    return {"id": id, "status": "skipped", "reason": "needs two threads"}


def shard(index, cases, selected=2, **more):
    return ours(cases, shard={"index": index, "count": 2, "selection": "abc", "selected_cases": selected}, **more)


def complaint(stressprim, command, *reports, options=(), exit=2):
    files = [save(stressprim, f"{place}.json", report) for place, report in enumerate(reports)]
    return stressprim(command, *files, ALLOW, *options, exit=exit).stderr


@pytest.mark.parametrize("metric", ["counters.nope=-1%", "latency.nope.p99=20%"])
def test_a_metric_that_no_case_has(stressprim, plugins, metric):
    name = metric.split("=")[0]
    gate = ["gate", plugins / "gate_base.so", plugins / "gate_head.so", "--impl", "same", "--metric", metric, *ONE_PAIR]
    done = stressprim(*gate, ALLOW, "-o", "-", exit=2)
    assert f"no compared case has the metric {name}" in done.stderr and "counters.quality" in done.stderr
    assert stressprim.validated(done.stdout)["complete"]
    assert name in stressprim(*gate, exit=4).stderr
    assert name in complaint(stressprim, "compare", ours([case("a")]), ours([case("a")]), options=["--metric", metric])


def test_a_metric_that_only_some_cases_have_is_inconclusive(stressprim):
    both = ours([case("a", counters={"hits": 1}), case("b")])
    report = compare(stressprim, both, both, "--metric", "counters.hits=-1%", ALLOW, exit=0)
    assert [one["verdict"] for one in report["cases"]] == ["unchanged", "inconclusive"]


def test_shards_may_lack_a_metric_but_not_all_of_them(stressprim):
    parts = [shard(1, [case("a", counters={"hits": 1})]), shard(2, [case("b")])]
    for metric, exit in ("counters.hits=-1%", 0), ("counters.nope=-1%", 2):
        compared = [compare(stressprim, part, part, "--metric", metric, ALLOW, exit=0) for part in parts]
        complaint(stressprim, "merge", *compared, exit=exit)


@pytest.mark.parametrize("old, new, cause", [
    (gbench([]), gbench([]), "no cases"),
    (gbench([]), gbench(rows("a", 10)), "nothing was compared"),
    (ours([skipped("a")]), ours([case("a")]), "nothing was compared"),
    (ours([skipped("a")]), ours([skipped("a")]), "every case was skipped"),
    (ours([{"id": "a", "status": "passed"}]), ours([{"id": "a", "status": "passed"}]), "metric throughput"),
    (ours([case("a")], complete=False), ours([case("a"), case("b")]), "incomplete"),
    (shard(1, [case("a")]), ours([case("a"), case("b")]), "only shard 1/2"),
], ids=range(7))
def test_a_comparison_of_nothing(stressprim, old, new, cause):
    assert cause in complaint(stressprim, "compare", old, new)


@pytest.mark.parametrize("parts, cause", [
    ([ours([])], "no cases"),
    ([shard(1, [], 0), shard(2, [], 0)], "no cases"),
    ([shard(1, [skipped("a")]), shard(2, [skipped("b")])], "every case was skipped"),
    ([shard(1, [case("a")]), shard(2, [])], "only 1 of the 2 selected cases"),
    ([shard(1, [case("a")]), shard(2, [], complete=False)], "incomplete"),
    ([shard(k, [case(f"{k}", verdict="new")], command="gate") for k in (1, 2)], "nothing was compared"),
], ids=range(6))
def test_a_merge_of_nothing(stressprim, parts, cause):
    assert cause in complaint(stressprim, "merge", *parts)


def test_a_regression_keeps_its_exit_code(stressprim):
    complaint(stressprim, "compare", ours([case("a")]), ours([case("a", 5e5)]),
              options=["--metric", "counters.nope=-1%"], exit=3)


def test_a_gate_of_plugins_must_compare_a_case_of_theirs(stressprim, plugins):
    for base in plugins / "gate_base.so", stressprim.path:
        for selection in ["interner", "hit", "--impl", "core"], ["--impl", "core,added"]:
            done = stressprim("gate", base, plugins / "gate_head.so", *selection, *ONE_PAIR, ALLOW, exit=2)
            assert "none of the compared cases is this plugin's" in done.stderr


def test_the_same_code_or_report_on_both_sides_gets_a_warning(stressprim, plugins):
    def gate_warns(head):
        report = stressprim.report("gate", plugins / "gate_base.so", head, "--impl", "same", *ONE_PAIR, ALLOW)
        return any("same files" in warning for warning in report.get("warnings", []))

    (stressprim.folder / "link.so").symlink_to(plugins / "gate_base.so")
    assert gate_warns("link.so") and not gate_warns(shutil.copy(plugins / "gate_head.so", stressprim.folder))
    for speed, warns in (1e6, True), (1.01e6, False):
        report = compare(stressprim, ours([case("a")]), ours([case("a", speed)]), exit=0)
        assert ("same measurements" in json.dumps(report["warnings"])) == warns


def test_a_gate_at_a_rate_says_what_it_can_show(stressprim, plugins):
    gate = ["gate", plugins / "gate_base.so", plugins / "gate_head.so", "--impl", "slower", *ONE_PAIR, ALLOW]
    [overloaded] = stressprim.report(*gate, "--rate", "1M")["cases"]
    assert not overloaded["rate"]["sustained"]
    kept = ours([case("a", rate={"offered": 1e6, "sustained": True})])
    assert "--metric latency" in compare(stressprim, kept, kept, exit=0)["cases"][0]["warnings"][0]
    assert not compare(stressprim, kept, kept, "--metric", "latency.hit.p99=9%", exit=0)["cases"][0]["warnings"]
