"""Neither a pass nor a failure goes to code that has not earned it."""

import os
import resource

import pytest

BRIEF = ["--duration", "1ms", "--repetitions", "1"]


@pytest.fixture
def varying(plugins):
    return ["--plugin", plugins / "varying.so"]


def registers(what):
    return {**os.environ, "REGISTERS": what}


def limited(limit, value):
    return lambda: resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))


@pytest.mark.parametrize("command", ["run", "stress"])
@pytest.mark.parametrize("what, cause", [
    ("nothing", "registers nothing"),
    ("primitive", "registers no implementation"),
    ("exit", "exited with status 0"),
    ("crash", "SIGABRT"),
])
def test_a_plugin_with_nothing_to_check_is_refused(stressprim, varying, command, what, cause):
    error = stressprim(command, *varying, env=registers(what), exit=2).stderr
    assert cause in error and "varying.so" in error


def test_a_plugin_may_take_a_built_in_name(stressprim, varying):
    done = stressprim("run", "spsc-queue", "stream", *varying, *BRIEF, "-o", "-", env=registers("namesake"))
    [case] = stressprim.validated(done.stdout)["cases"]
    assert (case["implementation"], case["kind"], case["counters"]["from_plugin"]) == ("false-empty", "plugin", 2)
    assert done.stderr.count("not the built-in one") == 1


def test_a_plugin_with_another_sanitizer_gets_the_remedy(stressprim, plugins, unsanitized):
    assert "-DSTRESSPRIM_SANITIZE=address" in stressprim("run", "--plugin", plugins / "with_asan.so", exit=2).stderr


@pytest.mark.parametrize("command", [["run", *BRIEF], ["stress", "--duration", "1ms"]])
def test_too_little_memory_for_the_workers_is_no_failure_of_the_code(stressprim, unsanitized, command):
    [case] = stressprim.report(*command, "cache", "hit", "--impl", "core", "--threads", "1024",
                               preexec_fn=limited(resource.RLIMIT_AS, 500 << 20), exit=5)["cases"]
    assert "ulimit" in case["reason"]


def test_nor_is_reaching_a_limit_on_memory(stressprim, varying, unsanitized):
    [case] = stressprim.report("run", "spsc-queue", "stream", *varying, *BRIEF, env=registers("greedy"),
                               preexec_fn=limited(resource.RLIMIT_AS, 4 << 30), exit=5)["cases"]
    assert "memory ran out" in case["reason"]


def test_nor_is_reaching_a_limit_on_cpu_time(stressprim, toy, unsanitized):
    [case] = stressprim.report("run", *toy, "--impl", "empty", "--duration", "60s",
                               preexec_fn=limited(resource.RLIMIT_CPU, 1), exit=5)["cases"]
    assert "ulimit" in case["reason"]
