"""Faults that need a past, how much a pass has seen, and `--exhaustive` on contracts."""

import pytest

pytestmark = pytest.mark.usefixtures("unsanitized")


@pytest.fixture
def explore_deep(stressprim, built):
    def explore(primitive, implementation, *options, exit=0):
        stressprim("explore", primitive, "--impl", implementation, "--plugin", built / "deep.so", *options, "-o",
                   "found.json", exit=exit)
        [case] = stressprim.validated((stressprim.folder / "found.json").read_text())["cases"]
        return case

    return explore


@pytest.mark.parametrize("primitive, kinds, words", [
    ("growth", {"data-race", "use-after-free"}, " more); "), ("stamp", {"wrong-result"}, " more); "),
    ("memo", {"wrong-result"}, "an earlier object"), ("roster", {"data-race", "use-after-free"}, "are ending")])
def test_a_fault_that_needs_a_past_is_found_and_replays(stressprim, explore_deep, primitive, kinds, words):
    failure = explore_deep(primitive, "broken", "--schedules", "200k", exit=1)["failure"]
    assert failure["kind"] in kinds
    assert words in failure["replay"]["program_text"] + " ".join(failure.get("notes", []))
    [again] = stressprim.report("replay", "found.json", exit=1)["cases"]
    assert again["failure"]["schedule_hash"] == failure["schedule_hash"]
    assert explore_deep(primitive, "sound", "--schedules", "10k")["status"] == "passed"


def test_a_parser_reads_its_own_config(stressprim, built):
    [case] = stressprim.report("explore", "--plugin", built / "locked_parser.so", exit=1)["cases"]
    assert case["failure"]["kind"] == "deadlock" and "its parser reads" in case["failure"]["replay"]["program_text"]


def test_a_class_for_few_keys_is_not_blamed_for_more(explore_deep):
    case = explore_deep("small", "sound", "--schedules", "10k")
    assert any("the object's limit" in warning for warning in case["warnings"])


@pytest.mark.parametrize("implementation, kind", [("overflows", "heap-overflow"), ("relocks", "deadlock")])
def test_a_class_that_grows_has_no_such_excuse(explore_deep, implementation, kind):
    assert explore_deep("bag", implementation, "--schedules", "10k", exit=1)["failure"]["kind"] == kind


def test_a_past_that_never_ends_is_named(explore_deep):
    case = explore_deep("bag", "retries", "--schedules", "2k")
    assert any("call 65 of push" in warning and "limit on steps" in warning for warning in case["warnings"])


def test_a_pass_names_the_lines_that_never_ran(stressprim, explore_deep, built, source):
    case = explore_deep("gated", "sound", "--schedules", "3k")
    lines = (source / "tests/scenarios/explore/plugins/deep.cpp").read_text().splitlines()
    assert [lines[int(place.rsplit(":", 1)[1]) - 1].endswith("// never runs") for place in case["unreached"]] == [True]
    assert case["counters"]["behaviours"] > 0 and case["counters"]["late_behaviours"] == 0
    shown = stressprim("explore", "growth", "--impl", "sound", "--plugin", built / "deep.so", "--schedules", "8").stdout
    assert "new behaviour was still turning up" in shown


@pytest.mark.parametrize("primitive", ["spsc-queue", "cache", "state-vector", "lazy-config", "interner", "mpmc-queue",
                                       "hash-map", "lock"])
def test_every_program_of_two_calls_is_right(stressprim, primitive):
    implementation = "core" if primitive in ("spsc-queue", "interner") else "reference"  # the others take too long
    [case] = stressprim.report("explore", primitive, "--impl", implementation, "--exhaustive", "--calls", "2")["cases"]
    assert case["exhaustive"] and case["counters"]["covered_calls"] == 2
    assert case["counters"]["executions"] > case["counters"]["programs"] > 0


@pytest.mark.parametrize("primitive, fault, kind", [
    ("spsc-queue", "relaxed-publish", "data-race"), ("spsc-queue", "false-empty", "wrong-result"),
    ("cache", "early-wake", "wrong-result"), ("interner", "no-recheck", "wrong-result"),
    ("lazy-config", "unlocked-equality", "data-race"), ("state-vector", "dangling-erase", "data-race"),
    ("mpmc-queue", "early-empty", "wrong-result"), ("hash-map", "check-then-insert", "wrong-result"),
    ("lock", "forgets-waiter", "lost-wakeup")])
def test_an_exhaustive_search_finds_shipped_faults(stressprim, primitive, fault, kind):
    [case] = stressprim.report("explore", primitive, "--impl", fault, "--exhaustive", exit=1)["cases"]
    assert case["failure"]["kind"] in (kind, "use-after-free") and "exhaustive" not in case


def test_the_verdict_says_what_was_covered(stressprim):
    command = "explore", "spsc-queue", "--impl", "core", "--exhaustive"
    assert "every program of up to 4 calls" in stressprim(*command, "--calls", "4").stdout
    [case] = stressprim.report(*command, "--calls", "20", "--schedules", "3000", exit=4)["cases"]
    assert "exhaustive" not in case and 2 <= case["counters"]["covered_calls"] < 20
    for option in "--calls=3", "--warm":
        assert "--exhaustive" in stressprim("explore", option, exit=2).stderr


def test_warm_threads_bring_a_proof_within_reach_and_still_show_faults(stressprim):
    command = "explore", "state-vector", "--exhaustive", "--warm", "--impl"
    [case] = stressprim.report(*command, "core", "--calls", "2")["cases"]
    assert case["exhaustive"] and any("first use" in left for left in case["unchecked"])
    stressprim(*command, "no-recheck", "-o", "found.json", exit=1)
    [again] = stressprim.report("replay", "found.json", exit=1)["cases"]
    assert not again["warnings"]


def test_a_model_without_an_alphabet_gives_the_programs_that_it_generates(stressprim, built):
    [case] = stressprim.report("explore", "--plugin", built / "tally.so", "--impl", "atomic", "--exhaustive", "--calls",
                               "3")["cases"]
    assert case["exhaustive"] and "programs that its model did not generate" in case["unchecked"]
