"""lazy-config's scenarios on a user's own configs."""

import gzip
import json

import pytest

QUICK = ("--duration", "2ms", "--repetitions", "1")
STRICT = ['{"rows": 4, "name": "größe"}', "[1, 2]", "7"]
NOT_STRICT = ["{rows: 4}", '{"rows": 4,}', "ab,bc->ac", 'a stray " quote']


def configs(tmp_path, content, name="configs.jsonl"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else "\n".join(content).encode())
    return path


def passed_cases(stressprim, path, *selection):
    cases = stressprim.report("run", "lazy-config", *selection, "--input", path, *QUICK)["cases"]
    assert {case["status"] for case in cases} == {"passed"}
    return cases


def test_every_scenario_runs_on_strict_relaxed_and_opaque_text(stressprim, tmp_path):
    cases = passed_cases(stressprim, configs(tmp_path, STRICT + NOT_STRICT), "--set", "form=text,typed")
    assert {case["scenario"] for case in cases} == {"read", "first-read", "update", "compare"}


@pytest.mark.parametrize("lines, share", [(STRICT, 0), (NOT_STRICT, 1)])
def test_typed_reads_of_text_that_does_not_parse_are_counted(stressprim, tmp_path, lines, share):
    for case in passed_cases(stressprim, configs(tmp_path, lines), "first-read"):
        assert case["counters"]["parse_errors"] == share * case["repetitions"][0]["operations"]


def test_a_file_as_windows_saves_it_holds_the_same_configs(stressprim, tmp_path):
    saved = "\ufeff" + "\r\n\r\n".join(f" {line}\t" for line in STRICT) + "\r\n"
    path = configs(tmp_path, gzip.compress(saved.encode()), "configs.jsonl.gz")
    for case in passed_cases(stressprim, path, "first-read", "--impl", "core"):
        assert case["counters"]["parse_errors"] == 0


def test_joined_files_hold_the_same_configs(stressprim, tmp_path):
    joined, plain = (passed_cases(stressprim, configs(tmp_path, [mark + line for line in STRICT]), "read")
                     for mark in ("\ufeff", ""))
    assert joined[0]["id"] == plain[0]["id"]


@pytest.mark.parametrize("form", ["text", "typed"])
def test_a_round_of_first_reads_holds_few_copies_of_a_large_config(stressprim, tmp_path, form):
    large = configs(tmp_path, [json.dumps({"weights": "x" * (1 << 20)})])
    arguments = ("first-read", "--impl", "core", "--threads", 1, "--set", f"form={form}", "--input", large)
    case, = stressprim.report("run", "lazy-config", *arguments, "--duration", "1ms", "--repetitions", 1)["cases"]
    assert case["status"] == "passed" and case["repetitions"][0]["operations"] < 256


def test_updates_of_a_large_config_are_all_counted(stressprim, tmp_path):
    large = configs(tmp_path, [json.dumps({"weights": "x" * 20_000})])
    for case in passed_cases(stressprim, large, "update", "--set", "write_share=1"):
        assert case["counters"]["applies"] == case["repetitions"][0]["operations"] > 0


@pytest.mark.parametrize("content, cause", [
    (b"", "empty"),
    (b" \n\n", "empty"),
    (b"{}\n\x00\x01\x02", "line 2: binary"),
    ("{}".encode("utf-16"), "UTF-16"),
    ('{}\n"größe"'.encode("latin-1"), "line 2: not UTF-8"),
    (b"{}\n{}\n" + b"[" * 1_000_000, "line 3: nested deeper than the limit of 100"),
    (b'{\n  "rows": 4\n}\n', "line 1: a JSON value that spans lines"),
    (b'[{"rows": 4},\n {"rows": 8}]\n', "a JSON value that spans lines"),
    (b"{}\n// from the tuner\n{}", "line 2: a comment"),
    (b"1\n" * 100_001, "line 100001: over the limit"),
], ids=["empty", "blank", "binary", "utf-16", "latin-1", "deep", "indented", "wrapped", "comment", "long"])
def test_bad_input_is_refused_with_its_cause(stressprim, tmp_path, content, cause):
    refusal = stressprim("run", "lazy-config", "read", "--input", configs(tmp_path, content), exit=2).stderr
    assert "configs.jsonl" in refusal and cause in refusal


@pytest.mark.parametrize("name, share", [("backend_configs.jsonl", 0), ("relaxed_json.txt", 1), ("opaque.txt", 1)])
def test_xla_configs(stressprim, data, name, share):
    for case in passed_cases(stressprim, data / "xla" / name, "--impl", "core"):
        if case["scenario"] == "first-read":
            assert case["counters"]["parse_errors"] == share * case["repetitions"][0]["operations"]
