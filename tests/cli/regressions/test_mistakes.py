"""Mistakes that other tools have made. Those of locales and empty histograms are in tests/results."""

import csv
import html
import io
import json
import xml.etree.ElementTree as ElementTree

import pytest
from saved import case, compare, export, failed, gbench, ours, rows


def test_an_errored_row_is_not_infinitely_fast(stressprim):
    errored = rows("a", 0, count=1, error_occurred=True, error_message="no device")
    [one] = compare(stressprim, gbench(rows("a", 10)), gbench(errored), exit=3)["cases"]
    assert (one["status"], one["reason"]) == ("error", "no device") and "time_change" not in one


def test_a_vanished_benchmark_is_not_silent(stressprim):
    report = compare(stressprim, gbench(rows("a", 10) + rows("b", 10)), gbench(rows("a", 10)), exit=3)
    assert [one["verdict"] for one in report["cases"]] == ["unchanged", "missing"]


@pytest.mark.parametrize("old, new, change", [
    (rows("a", 10), rows("a", 100), 9),
    (rows("a", 990), rows("a", 1.1, unit="us"), 1 / 9),
    (rows("a", 1.8), rows("a", 2.2), 2 / 9),
    (rows("a", 10, count=1) * 1500, rows("a", 20, count=1) * 1500, 1),
], ids=["ten times slower", "mixed units", "fractions of a nanosecond", "a p-value of 0"])
def test_a_slowdown_is_measured_and_fails(stressprim, old, new, change):
    [one] = compare(stressprim, gbench(old), gbench(new), exit=3)["cases"]
    assert one["verdict"] == "regressed" and one["time_change"]["estimate"] == pytest.approx(change)


def test_higher_throughput_is_better(stressprim):
    [one] = compare(stressprim, ours([case("a", 1e6)]), ours([case("a", 2e6)]), exit=0)["cases"]
    assert one["verdict"] == "improved" and one["time_change"]["estimate"] == pytest.approx(-0.5)


def test_a_skipped_first_repetition_leaves_the_others(stressprim):
    skipped = rows("a", 0, count=1, skipped=True, skip_message="warming up")
    [one] = compare(stressprim, gbench(rows("a", 10)), gbench(skipped + rows("a", 10)), exit=0)["cases"]
    assert one["verdict"] == "unchanged" and "warming up" in one["warnings"][0]


def test_complexity_rows_are_left_out_and_said_to_be(stressprim):
    fits = [{"name": "a_BigO", "big_o": "N", "real_coefficient": 2}, {"name": "a_RMS", "rms": 0.1}]
    both = gbench(rows("a/8", 10) + fits)
    report = compare(stressprim, both, both, exit=0)
    assert [one["id"] for one in report["cases"]] == ["a/8"]
    assert any("BigO and RMS" in warning for warning in report["warnings"])


def test_a_counter_that_is_not_a_number_is_absent(stressprim):
    both = gbench(rows('NaN \\" -Infinity', 10, bad=float("nan"), huge=float("-inf"), good=3))
    [one] = compare(stressprim, both, both, exit=0)["cases"]
    assert (one["id"], one["counters"]) == ('NaN \\" -Infinity', {"good": 3})


@pytest.mark.parametrize("context, seconds, items", [
    ({}, 0.1, 10),
    ({"library_version": "v1.8.5"}, 0.1, 10),
    ({"library_version": "v1.9.0-8-g3fd1e6a7"}, 1, 1),
    ({"library_version": "1.9.4"}, 1, 1),
    ({"library_version": "v1.9.5"}, 1, 10),
    ({"library_version": "v1.10.0"}, 1, 10),
])
def test_ten_threads_at_one_a_second_do_ten(stressprim, context, seconds, items):
    both = gbench(rows("a/threads:10", seconds, unit="s", threads=10, items_per_second=items), **context)
    [one] = compare(stressprim, both, both, exit=0)["cases"]
    assert one["throughput"]["median"] == pytest.approx(10) and one["counters"]["items_per_second"] == 10


def test_three_repetitions_are_inconclusive_and_say_how_many_are_needed(stressprim):
    [one] = compare(stressprim, gbench(rows("a", 10, count=3)), gbench(rows("a", 20, count=3)), exit=4)["cases"]
    assert "needs 4 repetitions" in one["reason"] and one["time_change"] == {"estimate": pytest.approx(1)}
    compare(stressprim, gbench(rows("a", 10, count=4)), gbench(rows("a", 20, count=4)), exit=3)


def test_names_stay_text_in_every_format(stressprim):
    name = '=a|"b",\n<img>&`*c*`\\|名'
    report = ours([case(name), failed("]]>\x01\uffff", message=name)])
    assert json.loads(export(stressprim, report, "gbench"))["benchmarks"][0]["name"] == name
    assert list(json.loads(export(stressprim, report, "bencher"))) == [name]
    assert json.loads(export(stressprim, report, "github-benchmark"))[0]["name"] == name
    junit = ElementTree.fromstring(export(stressprim, report, "junit"))
    assert junit.find(".//testcase").get("name") == name and name in junit.find(".//failure").text
    assert next(csv.DictReader(io.StringIO(export(stressprim, report, "csv"))))["id"] == "'" + name

    table = [line for line in export(stressprim, report, "markdown").splitlines() if line.startswith("|")]
    assert len(table) == 4 and len({line.count("|") for line in table}) == 1
    cell = table[3].split("|")[1].strip().removeprefix("<code>").removesuffix("</code>")
    assert not set(cell) & set("<`*\\") and html.unescape(cell) == name.replace("\n", "\\n")

    hgrm = export(stressprim, ours([case(name), case("b")]), "hgrm")
    assert hgrm.splitlines()[0] == "# " + name.replace("\n", "\\n") + " hit"
