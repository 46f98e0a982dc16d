"""A run survives the code under test, and leaves nothing behind when it is stopped."""

import signal
import subprocess
import time
from pathlib import Path

import pytest


def test_failed_cases_have_no_speed_and_the_others_still_run(stressprim, toy):
    report = stressprim.report("run", *toy, "--impl", "crashes,exits,hangs,lies,throws,empty", "--timeout", "2s",
                               "--duration", "2ms", "--repetitions", "2", exit=1)
    cases = {case["implementation"]: case for case in report["cases"]}
    assert len(cases.pop("empty")["repetitions"]) == 2
    assert {name: case["failure"]["kind"] for name, case in cases.items()} == {
        "crashes": "crash", "exits": "crash", "hangs": "hang", "lies": "invariant", "throws": "exception"}
    assert "SIGABRT" in cases["crashes"]["failure"]["message"]
    assert "does not match" in cases["lies"]["failure"]["message"]
    for case in cases.values():
        assert case["status"] == "failed"
        assert not (case.get("throughput") or case.get("latency_ns") or case.get("repetitions"))
    assert report["complete"]


def test_slow_is_not_hung(stressprim, toy):
    case, = stressprim.report("run", *toy, "--impl", "slow", "--threads", "1", "--timeout", "1s",
                              "--duration", "1200ms", "--repetitions", "1")["cases"]
    assert case["status"] == "passed" and case["throughput"]["median"] <= 50


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0] != "Z"
    except OSError:
        return False


def children_of(pid):
    found = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True)
    return found.stdout.split()


@pytest.mark.parametrize("stop, code", [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_stopped_run_keeps_finished_cases_and_no_child(stressprim, plugins, stop, code):
    suite = stressprim.folder / "suite.json"
    suite.write_text('[{"impl": "empty", "threads": 1}, {"impl": "hangs", "threads": 2}]')
    command = stressprim.command("run", "--suite", suite, "--plugin", plugins / "misbehaving.so", "--duration", "2ms",
                                 "-o", "out.json")
    with subprocess.Popen(command, cwd=stressprim.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        assert any(line.startswith(b"[2/2]") for line in run.stderr)
        children = eventually(lambda: children_of(run.pid))
        time.sleep(0.3)
        run.send_signal(stop)
        assert run.wait(60) == code
    eventually(lambda: not any(map(running, children)))
    report = stressprim.validated((stressprim.folder / "out.json").read_text())
    assert not report["complete"]
    assert [(case["implementation"], case["status"]) for case in report["cases"]] == [("empty", "passed")]
