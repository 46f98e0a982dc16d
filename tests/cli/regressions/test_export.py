import csv
import io
import json
import subprocess
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from saved import case, compare, export, failed, ours, save

COMPARE_PY = Path("/usr/share/benchmark/compare.py")
MIXED = ours([case("a"), failed("b"), {"id": "c", "status": "skipped", "reason": "needs two threads"}])


def test_gbench_is_read_by_the_real_compare_py(stressprim):
    if not COMPARE_PY.exists():
        pytest.skip("libbenchmark-tools is not installed")
    for name, throughput in ("old", 1e6), ("new", 8e5):
        export(stressprim, ours([case("a", throughput), failed("b")]), "gbench", "-o", f"{name}.json")
    command = [sys.executable, "-B", COMPARE_PY, "--no-color", "benchmarks", "old.json", "new.json"]
    lines = subprocess.check_output(command, cwd=stressprim.folder, text=True).splitlines()
    assert [line.split()[1] for line in lines if line.startswith("a ")] == ["+0.2500"] * 9
    assert any(line.startswith("a_pvalue") for line in lines)


def test_gbench_reads_back_as_the_same_speed(stressprim):
    exported = json.loads(export(stressprim, ours([case("a", counters={"real_time": 1})]), "gbench"))
    assert exported["context"]["caches"] == []
    [one] = compare(stressprim, ours([case("a")]), exported, exit=0)["cases"]
    assert one["time_change"]["estimate"] == pytest.approx(0, abs=1e-12)


def test_bencher_has_both_measures_with_ordered_bounds(stressprim):
    assert json.loads(export(stressprim, MIXED, "bencher")) == {"a": {
        "throughput": {"value": 1e6, "lower_value": 8e5, "upper_value": 1.25e6},
        "latency": {"value": 1000, "lower_value": 800, "upper_value": 1250},
    }}


def test_github_benchmark_has_times_and_says_what_it_left_out(stressprim):
    done = stressprim("export", "-", "--format", "github-benchmark", input=json.dumps(MIXED))
    assert json.loads(done.stdout) == [{"name": "a", "unit": "ns/op", "value": 1000, "range": "± 250"}]
    assert "b (failed)" in done.stderr


def test_junit_passes_only_what_passed(stressprim):
    old = ours([case("same"), case("slower"), case("gone"), case("unclear", count=2), case("broken")])
    new = ours([case("same"), case("slower", 5e5), case("unclear", count=2), failed("broken")], complete=False)
    suite = ElementTree.fromstring(export(stressprim, compare(stressprim, old, new, exit=1), "junit"))[0]
    outcomes = {test.get("name"): [child.tag for child in test if child.tag != "system-out"] for test in suite}
    assert outcomes == {"same": [], "slower": ["failure"], "gone": ["failure"], "broken": ["failure"],
                        "unclear": ["skipped"], "(whole report)": ["error"]}
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["6", "3", "1", "1"]
    slower = suite.find("testcase[@name='slower']/failure")
    assert "+100.0%" in slower.get("message") and "+100.0%" in slower.text
    assert "pop() -> 7" in suite.find("testcase[@name='broken']/failure").text


def test_markdown_puts_the_worst_first(stressprim):
    old = ours([case(name) for name in ("same", "slower", "slowest", "faster")])
    new = ours([case("same"), case("slower", 8e5), case("slowest", 5e5), case("faster", 2e6)])
    page = export(stressprim, compare(stressprim, old, new, exit=3), "markdown")
    assert page.startswith("### stressprim compare: 2 regressed, 1 improved, 1 unchanged")
    assert [line.split("`")[1] for line in page.splitlines() if line.startswith("| `")] == [
        "slowest", "slower", "same", "faster"]


def test_markdown_stays_under_a_mebibyte(stressprim):
    cases = [{"id": f"{i}" + "|" * 400, "status": "passed"} for i in range(600)] + [failed("last", "é" * 20_000)]
    page = export(stressprim, ours(cases), "markdown")
    assert len(page.encode()) < 1 << 20 and "more cases are left out" in page and "| `last` | **failed**" in page


def test_csv_has_a_measurement_a_row_and_a_row_for_every_case(stressprim):
    table = list(csv.DictReader(io.StringIO(export(stressprim, MIXED, "csv"))))
    assert all(None not in row and None not in row.values() for row in table)
    summary = {row["metric"]: row["value"] for row in table if row["id"] == "a" and not row["repetition"]}
    assert (float(summary["throughput"]), summary["latency.hit.p99"]) == (1e6, "20")
    assert [row["repetition"] for row in table if row["repetition"]] == list("123456789")
    assert [(row["status"], row["note"]) for row in table[-2:]] == [
        ("failed", "invariant: wrong value"), ("skipped", "needs two threads")]


def test_hgrm_has_the_layout_that_plotters_read(stressprim):
    text = export(stressprim, ours([case("a"), case("ab")]), "hgrm", "--case", "a", "--latency", "hit")
    assert text.splitlines() == [
        "       Value     Percentile TotalCount 1/(1-Percentile)",
        "",
        "      10.000 0.000000000000          1           1.00",
        "      10.000 0.500000000000         50           2.00",
        "      20.000 0.990000000000         99         100.00",
        "     200.000 1.000000000000        100",
        "#[Mean    =       16.800, StdDeviation   =       19.072]",
        "#[Max     =      200.000, Total count    =          100]",
        "#[Buckets =            1, SubBuckets     =          256]",
    ]


@pytest.mark.parametrize("arguments, cause", [
    (["--format", "junt"], "junit"), (["--format", "bencher"], "try junit"), (["--format", "hgrm"], "latency"),
    (["--format", "csv", "--case", "x"], "no id contains"), (["--format", "csv", "--latency", "x"], "--latency"),
])
def test_an_export_that_makes_no_sense_is_refused(stressprim, arguments, cause):
    file = save(stressprim, "stress.json", ours([failed("b")], command="stress"))
    assert cause in stressprim("export", file, *arguments, exit=2).stderr
