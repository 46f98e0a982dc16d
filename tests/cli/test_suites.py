"""Suite files."""

import json

import pytest

HIT = {"primitive": "cache", "scenario": "hit", "impl": "core", "duration": "1ms", "repetitions": 1}


def cases_of(stressprim, text, *arguments):
    (stressprim.folder / "suite.json").write_bytes(text.encode())
    return stressprim.report("run", *arguments, "--suite", "suite.json")["cases"]


@pytest.mark.parametrize("text", [
    json.dumps({"schema_version": 1, "selections": [{**HIT, "threads": [1, 2], "set": {"capacity": [1000]}}]}),
    json.dumps([{**HIT, "threads": "1, 2", "set": {"capacity": "1k"}}]),
    "\ufeff" + json.dumps([{**HIT, "threads": ["1", 2], "set": {"capacity": 1e3}}], indent=2).replace("\n", "\r\n"),
])
def test_spellings_of_one_suite(stressprim, text):
    assert [case["id"] for case in cases_of(stressprim, text)] == [
        "cache/hit/core/threads:1/capacity:1000", "cache/hit/core/threads:2/capacity:1000"]


def test_the_command_line_narrows_and_overrides(stressprim):
    suite = json.dumps([{**HIT, "threads": 2}, {"primitive": "interner"}])
    case, = cases_of(stressprim, suite, "cache", "--threads", "1", "--repetitions", "2")
    assert (case["primitive"], case["threads"], len(case["repetitions"])) == ("cache", 1, 2)


def test_a_case_selected_twice_runs_once_as_the_later_selection_says(stressprim):
    cases = cases_of(stressprim, json.dumps([HIT, {**HIT, "impl": ["core", "reference"], "repetitions": 2}]))
    assert [(case["implementation"], len(case["repetitions"])) for case in cases] == [("core", 2), ("reference", 2)]


def test_an_input_is_found_beside_the_suite(stressprim):
    folder = stressprim.folder / "elsewhere"
    folder.mkdir()
    (folder / "keys.txt").write_text("a\nb\na\n")
    (folder / "suite.json").write_text(json.dumps([{**HIT, "scenario": "trace", "threads": 1, "input": "keys.txt"}]))
    case, = stressprim.report("run", "--suite", "elsewhere/suite.json")["cases"]
    assert (case["counters"]["hits"], case["counters"]["misses"]) == (1, 2)


@pytest.mark.parametrize("text, message", [
    ("", "empty"),
    ('[\n{"primitive": "cache"', "2"),
    ("[]", "no selections"),
    ('{"schema_version": 2, "selections": []}', "schema_version"),
    ('[{}, {"thread": 2}]', "unknown key 'thread'; did you mean 'threads'"),
    ('[{"primitive": "cash"}]', "selection 1: unknown primitive"),
    ('[{"threads": [0]}]', "selection 1: --threads"),
    ('[{"set": [1]}]', "set: expected"),
    ("[" * 100000, "nest"),
], ids=range(9))
def test_a_wrong_suite_names_the_place(stressprim, text, message):
    (stressprim.folder / "suite.json").write_text(text)
    error = stressprim("run", "--suite", "suite.json", exit=2).stderr
    assert "suite.json" in error and message in error
