"""What a release wrote still opens, whole. Each folder here holds one release's files."""

import json
import subprocess
from pathlib import Path

import pytest

RELEASES = sorted(suite.parent for suite in Path(__file__).parent.glob("*/suite.json"))
REPORTS = [file for release in RELEASES for file in sorted(release.glob("*.json"))
           if file.name not in ("suite.json", "micro.json")]


def name_of(file):
    return f"{file.parent.name}/{file.name}"


each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
each_report = pytest.mark.parametrize("file", REPORTS, ids=name_of)


def lost(old, new, place=""):
    """Where `new` lacks or changes something that `old` has."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [where for key in old for where in lost(old[key], new.get(key), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [where for index, pair in enumerate(zip(old, new)) for where in lost(*pair, f"{place}[{index}]")]
    return [] if old == new else [place]


def ids(report):
    return [case["id"] for case in report["cases"]]


def saved(release, command):
    return json.loads((release / f"{command}.json").read_text())


def test_a_loss_is_seen():
    assert lost({"a": [{"b": 1, "c": 2}], "d": [1]}, {"a": [{"b": 1, "e": 3}], "d": []}) == [".a[0].c", ".d"]


@each_release
def test_every_command_is_there(release):
    commands = {json.loads(file.read_text())["command"] for file in REPORTS if file.parent == release}
    assert commands >= {"run", "stress", "explore", "replay", "compare", "gate"}


@pytest.mark.parametrize("file", [file for file in REPORTS if not file.name.startswith("shard-")], ids=name_of)
def test_a_report_is_read_whole(stressprim, file):
    assert not lost(json.loads(file.read_text()), stressprim.report("merge", file, exit=None))


@each_release
def test_shards_merge_as_they_did(stressprim, release):
    merged = stressprim.report("merge", *sorted(release.glob("shard-*.json")))
    assert not lost(saved(release, "merge")["cases"], merged["cases"])


@each_report
def test_a_report_exports_every_case(stressprim, file):
    table = stressprim("export", file, "--format", "csv").stdout
    assert all(name in table for name in ids(json.loads(file.read_text())))


@each_release
def test_reports_are_drawn(source, release, tmp_path, unsanitized):
    drawn = ("run", "stress", "explore", "gate", "contention", "program")
    files = [file for file in REPORTS if file.parent == release and file.stem in drawn]
    subprocess.run([source / "scripts/plot.py", *files, "-o", tmp_path / "page.html"], check=True)
    page = (tmp_path / "page.html").read_text()
    assert all(name in page for file in files for name in ids(json.loads(file.read_text())))


@each_release
def test_a_report_of_micro_compares(stressprim, release):
    report = stressprim.report("compare", release / "micro.json", release / "micro.json", "--allow-inconclusive")
    assert [(case["id"], case["time_change"]["estimate"]) for case in report["cases"]] == [
        ("spsc-queue/push-pop/core", 0)]


@each_release
def test_a_recorded_failure_is_found_again(stressprim, release, unsanitized):
    [case] = stressprim.report("replay", release / "explore.json", exit=1)["cases"]
    assert case["failure"]["kind"] == saved(release, "replay")["cases"][0]["failure"]["kind"]


@each_release
def test_the_suite_selects_the_same_cases(stressprim, release):
    """Ids include the digests of inputs."""
    assert ids(stressprim.report("run", "--suite", release / "suite.json")) == ids(saved(release, "run"))


@each_release
def test_each_scenario_keeps_its_id(stressprim, release, unsanitized):
    report = stressprim.report("run", "--suite", "smoke", "--impl", "core", "--duration", "1ms", "--repetitions", 1)
    assert set(ids(report)) >= set((release / "smoke-ids.txt").read_text().split())
