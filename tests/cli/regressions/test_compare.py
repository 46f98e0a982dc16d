import json

import pytest
from saved import case, compare, failed, gbench, ours, rows, save

BROKEN_FILES = {"microbench__ip-172-31-42-188.json": 219, "gb2gc__benchmark2.json": 4}
ONLY_PERCENTAGES = {"test4_run0.json", "test4_run1.json"}


@pytest.mark.parametrize("time, threshold, verdict, exit", [
    (103, "5%", "unchanged", 0), (103, "1.5%", "regressed", 3), (105, "5%", "inconclusive", 4),
    (90, "5%", "improved", 0),
])
def test_verdicts_follow_the_interval(stressprim, time, threshold, verdict, exit):
    report = compare(stressprim, gbench(rows("a", 100)), gbench(rows("a", time)), "--threshold", threshold, exit=exit)
    [one] = report["cases"]
    assert one["verdict"] == verdict
    assert one["time_change"]["low"] < time / 100 - 1 < one["time_change"]["high"]
    table = stressprim("compare", "old.json", "new.json", "--threshold", threshold, "--allow-inconclusive",
                       exit=exit % 4)
    assert f"1 {verdict}" in table.stdout and "not paired" in table.stderr


def test_a_difference_of_machine_or_build_is_a_warning(stressprim):
    old, new = (ours([case("a")], context={"cpu": x, "compiler": x, "flags": x}) for x in "xy")
    warnings = "\n".join(compare(stressprim, old, new, exit=0)["warnings"])
    assert all(f"{what} changed from 'x' to 'y'" in warnings for what in ("CPU", "compiler", "flags"))


@pytest.mark.parametrize("old, new, verdict, exit", [
    (case("a"), failed("a"), "missing", 1),
    (case("a"), {"id": "a", "status": "error"}, "missing", 3),
    (case("a"), {"id": "a", "status": "skipped"}, "missing", 3),
    (failed("a"), case("a"), "inconclusive", 4),
    ({"id": "a", "status": "skipped"}, case("a"), "new", 0),
])
def test_a_case_that_one_side_did_not_measure(stressprim, old, new, verdict, exit):
    report = compare(stressprim, ours([old, case("b")]), ours([new, case("b")]), exit=exit)
    assert report["cases"][0]["verdict"] == verdict


def test_a_time_of_zero_is_no_gain(stressprim):
    compare(stressprim, gbench(rows("a", 10)), gbench(rows("a", 0)), exit=3)


def test_an_incomplete_or_empty_report_does_not_pass(stressprim):
    compare(stressprim, ours([case("a")], complete=False), ours([case("a"), case("b")]), exit=4)
    compare(stressprim, gbench([]), gbench([]), exit=4)


@pytest.mark.parametrize("metric, verdict, exit", [
    ("counters.hits=-5%", "regressed", 3), ("counters.hits=+5%", "improved", 0), ("counters.hits=-20%", "unchanged", 0),
    ("counters.errors=+0%", "regressed", 3), ("counters.none=+0%", "unchanged", 0),
    ("latency.hit.p99=20%", "regressed", 3), ("counters.typo=-5%", "inconclusive", 4),
])
def test_each_metric_has_a_direction(stressprim, metric, verdict, exit):
    old = ours([case("a", counters={"hits": 100, "errors": 0, "none": 0}, p99=100)])
    new = ours([case("a", counters={"hits": 90, "errors": 2, "none": 0}, p99=150)])
    findings = compare(stressprim, old, new, "--metric", metric, exit=exit)["cases"][0]["findings"]
    assert [finding["verdict"] for finding in findings] == ["unchanged", verdict]


@pytest.mark.parametrize("option, cause", [
    ("--threshold=0.05", "not a percentage"), ("--threshold=-5%", "cannot be -5%"), ("--threshold=2,5%", "2.5%"),
    ("--metric=counters.hits=1%", "which way"), ("--metric=latency.p99=1%", "unknown metric"),
])
def test_an_ambiguous_threshold_is_refused(stressprim, option, cause):
    file = save(stressprim, "a.json", ours([case("a")]))
    assert cause in stressprim("compare", file, file, option, exit=2).stderr


@pytest.mark.parametrize("content, cause", [
    (b"", "bad.json:1: the file is empty"),
    (b'{"benchmarks": [\n{"name": "a",', "bad.json:2: not valid JSON: the file ends too early"),
    (b'{"benchmarks": [\n{"name": "a", "real_time": 1, "time_unit": "h"}]}', "bad.json:2: benchmarks[0].time_unit"),
    (b'{"benchmarks": [\n{"name": "a"}]}', 'bad.json:2: benchmarks[0]: "real_time" is missing'),
    (b"[1]", "not a report"),
    (b"[" * 100_000, "nested deeper than the limit of 32"),
    ("{}".encode("utf-16"), "UTF-16"),
    (b'{"schema_version": 2}', "format 2 is newer"),
    (json.dumps(ours([], command="stress")).encode(), "measures no speed"),
], ids=range(9))
def test_a_bad_file_is_named(stressprim, content, cause):
    (stressprim.folder / "bad.json").write_bytes(content)
    assert cause in stressprim("compare", save(stressprim, "a.json", ours([])), "bad.json", exit=2).stderr


def test_a_huge_file_is_refused(stressprim):
    with open(stressprim.folder / "huge.json", "wb") as file:
        file.truncate(1 << 30)
    assert "limit of 512 MiB" in stressprim("compare", "huge.json", "huge.json", exit=2).stderr


def test_a_file_saved_on_windows_reads_the_same(stressprim):
    file = save(stressprim, "a.json", gbench(rows("a", 10)))
    (stressprim.folder / "b.json").write_text((stressprim.folder / file).read_text(), "utf-8-sig", newline="\r\n")
    assert stressprim("compare", file, "b.json").stdout == stressprim("compare", file, file).stdout


def test_the_output_never_replaces_an_input(stressprim):
    file = save(stressprim, "a.json", ours([case("a")]))
    for command in ["compare", file, file], ["export", file, "--format", "csv"], ["merge", file]:
        assert "would replace" in stressprim(*command, "-o", "./a.json", exit=2).stderr


def test_every_public_report_is_read_or_refused_by_line(stressprim, data):
    files = sorted(data.glob("gbench/*/*.json"))
    assert len(files) > len(BROKEN_FILES)
    for file in files:
        if file.name in BROKEN_FILES:
            message = stressprim("compare", file, file, exit=2).stderr
            assert f"{file.name}:{BROKEN_FILES[file.name]}:" in message
        else:
            done = stressprim("compare", file, file, "--allow-inconclusive", "-o", "-", exit=None)
            report = json.loads(done.stdout)
            changes = {one.get("time_change", {}).get("estimate") for one in report["cases"]}
            assert changes <= ({None} if file.name in ONLY_PERCENTAGES else {0}), file
            assert done.returncode == (0 if changes == {0} else 2), file


def changes_between(stressprim, old, new):
    report = stressprim.report("compare", old, new, exit=4)
    return {one["id"]: one["time_change"]["estimate"] for one in report["cases"]}


def test_changes_match_the_published_ones(stressprim, data):
    expected = json.loads((data / "expected.json").read_text())
    pair = expected["real_report_pair"]
    changes = changes_between(stressprim, data / pair["baseline"], data / pair["contender"])
    assert changes == pytest.approx({name: both["real_time"] for name, both in pair["change"].items()}, abs=1e-6)

    test1 = expected["upstream_comparisons"][0]
    changes = changes_between(stressprim, *(data / file for file in test1["files"]))
    for row in test1["expected"]["test_json_diff_report_output.expected_output"]:
        if row.get("run_type") != "aggregate":
            assert changes[row["name"]] == pytest.approx(row["measurements"][0]["time"], abs=1e-4)
