"""Output that would destroy an input, or that cannot be written."""

import json
import shutil
import subprocess

import pytest

QUICK = "--impl core --threads 1 --duration 1ms --repetitions 1"
MICRO = "micro cache --benchmark_filter=/core$ --benchmark_min_time=0.001"


def shell(stressprim, line, exit, before=""):
    done = subprocess.run(["sh", "-c", f'{before}exec "$0" {line}', stressprim.path], cwd=stressprim.folder, text=True,
                          capture_output=True, timeout=300)
    assert done.returncode == exit, done.stderr
    return done


@pytest.fixture
def files(stressprim, plugins):
    folder = stressprim.folder
    (folder / "keys.txt").write_text("1\n2\n1\n")
    (folder / "link").symlink_to("keys.txt")
    (folder / "suite.json").write_text(json.dumps([
        {"primitive": "cache", "scenario": "trace", "input": "keys.txt"}, {"primitive": "cache", "scenario": "hit"}]))
    for name in ("mine.so", "mine.explore.so"):
        shutil.copy(plugins / "misbehaving.so", folder / name)
    shell(stressprim, f"run cache hit {QUICK} -o run.json", 0)
    return folder


@pytest.mark.parametrize("line, victim", [
    (f"run --suite suite.json {QUICK} -o keys.txt", "keys.txt"),
    (f"run cache hit --suite suite.json {QUICK} -o link", "keys.txt"),
    (f"run --suite suite.json {QUICK} -o suite.json", "suite.json"),
    ("stress --suite suite.json --duration 1ms -o keys.txt", "keys.txt"),
    ('gate "$0" "$0" --suite suite.json --budget 10ms -o keys.txt', "keys.txt"),
    (f"run cache trace --input - {QUICK} -o keys.txt <keys.txt", "keys.txt"),
    ("export - --format csv -o run.json <run.json", "run.json"),
    (f"run cache hit {QUICK} --plugin mine.so -o mine.so", "mine.so"),
    (f"run cache hit {QUICK} --plugin mine.so -o mine.explore.so", "mine.explore.so"),
    (f"{MICRO} --plugin mine.so --benchmark_out=mine.so", "mine.so"),
])
def test_no_output_replaces_what_is_read(stressprim, files, line, victim):
    before = (files / victim).read_bytes()
    assert "would replace" in shell(stressprim, line, 2).stderr
    assert (files / victim).read_bytes() == before


def test_a_report_may_have_the_name_of_a_built_in_suite(stressprim):
    (stressprim.folder / "smoke").write_text("an older report")
    shell(stressprim, f"run cache hit --suite smoke {QUICK} -o smoke", 0)
    assert json.loads((stressprim.folder / "smoke").read_text())["complete"]


@pytest.mark.parametrize("streams", ["2>/dev/full", "2>&-", "<&- 2>&-"])
def test_commands_run_without_standard_error(stressprim, files, streams):
    for line in (f"run --suite suite.json {QUICK}", "stress cache hit --impl core --duration 20ms --allow-inconclusive",
                 "merge run.json", "compare run.json run.json --allow-inconclusive"):
        assert stressprim.validated(shell(stressprim, f"{line} -o - {streams}", 0).stdout)["complete"]
    shell(stressprim, f"run nothing {streams}", 2)


@pytest.mark.parametrize("streams", [">/dev/full", ">&-", "<&- >&- 2>&-"])
def test_lost_standard_output_exits_5(stressprim, files, streams):
    for line in ("--version", "run --help", "list", MICRO, "export run.json --format csv", "merge run.json",
                 "export run.json --format csv -o /dev/stdout", "compare run.json run.json",
                 f"run cache hit {QUICK} -o -", f"run --suite suite.json {QUICK} -o saved.json"):
        shell(stressprim, f"{line} {streams}", 5)
    saved = json.loads((files / "saved.json").read_text())
    assert saved["complete"] and saved["cases"][0]["counters"]["hits"] == 1


@pytest.mark.parametrize("line", ["run cache trace --input -", "export - --format csv"])
def test_closed_standard_input_is_named(stressprim, line):
    assert "standard input: Bad file descriptor" in shell(stressprim, f"{line} <&-", 2).stderr


def test_a_report_sent_to_descriptor_1_stands_alone(stressprim):
    assert stressprim.validated(shell(stressprim, f"run cache hit {QUICK} -o /dev/fd/1", 0).stdout)["complete"]


def test_micro_saves_its_file_or_exits_5(stressprim):
    shell(stressprim, f"{MICRO} --benchmark_out=micro.json", 0)
    assert json.loads((stressprim.folder / "micro.json").read_text())["benchmarks"][0]["real_time"] > 0
    shell(stressprim, f"{MICRO} --benchmark_out=micro.csv --benchmark_out_format=csv", 0)
    assert "name,iterations" in (stressprim.folder / "micro.csv").read_text()
    assert "No space" in shell(stressprim, f"{MICRO} --benchmark_out=/dev/full", 5).stderr
    assert "No space" in shell(stressprim, MICRO, 5, before="BENCHMARK_OUT=/dev/full ").stderr
    assert "No such file" in shell(stressprim, f"{MICRO} --benchmark_out=absent/micro.json", 5).stderr
    assert "too large" in shell(stressprim, f"{MICRO} --benchmark_out=micro.json", 5, before="ulimit -f 1; ").stderr
