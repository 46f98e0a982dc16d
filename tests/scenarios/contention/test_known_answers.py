"""Classes whose transfers can be worked out by hand."""

import pytest


def per_op(case, counter="line_transfers"):
    return case["counters"][counter + "_per_op"]


@pytest.mark.parametrize("threads", [2, 8, 256])
def test_one_counter_moves_once_an_operation_by_true_sharing(known, threads):
    case = known("shared", threads)
    assert per_op(case) == pytest.approx(1, abs=0.03)
    assert per_op(case, "false_sharing_transfers") == 0
    [line] = case["hot_lines"]
    assert (line["kind"], line["share"], line["object"], line["offsets"]) == \
        ("true-sharing", 1, "the object under test", [0])
    [place] = line["places"]
    assert (place["access"], place["field"], place["function"]) == ("update", "count", "known::Shared::call")
    assert "keep one for each" in line["remedy"]


def test_the_ceiling_follows_the_transfer_time(known):
    assert known("shared")["ceiling"]["throughput"] == pytest.approx(20e6, rel=0.01)
    slow = known("shared", 8, "--transfer-ns", 200)["ceiling"]
    assert (slow["throughput"], slow["transfer_ns"]) == (pytest.approx(5e6, rel=0.01), 200)


@pytest.mark.parametrize("threads, lines", [(8, 1), (64, 8)])
def test_neighbouring_counters_move_as_often_by_false_sharing(known, threads, lines):
    case = known("neighbours", threads)
    assert per_op(case) == per_op(case, "false_sharing_transfers") == pytest.approx(1, abs=0.03)
    [line] = case["hot_lines"]
    assert (line["kind"], line["lines"], len(line["offsets"])) == ("false-sharing", lines, 8)
    assert "alignas(64)" in line["remedy"]
    assert case["ceiling"]["throughput"] == pytest.approx(20e6 * lines, rel=0.05)


@pytest.mark.parametrize("name", ["padded", "read-only"])
@pytest.mark.parametrize("threads", [2, 64])
def test_nothing_moves(known, name, threads):
    case = known(name, threads)
    assert (case["status"], per_op(case)) == ("passed", 0)
    assert per_op(case, "accesses") >= 1
    assert case["hot_lines"] == [] and "ceiling" not in case


def test_the_two_fields_to_part_are_named(known):
    [line] = known("two-fields")["hot_lines"]
    assert {(place["access"], place["field"], place["offset"]) for place in line["places"]} == \
        {("update", "hits", 0), ("read", "limit", 8)}
    assert line["remedy"].startswith("part hits (known.hpp:") and "from limit (known.hpp:" in line["remedy"]


def test_a_class_that_only_fits_the_block_gives_it_no_name(known):
    assert {line["offsets"][0]: line["places"][0].get("field", "") for line in known("decoy")["hot_lines"]
            if "512 bytes" in line["object"]} == {256: ""}
    assert "[16].total" in [line["places"][0].get("field") for line in known("decoy")["hot_lines"]]


def test_a_mutex_moves_for_the_attempt_the_acquisition_and_the_release_and_its_data_once(known):
    case = known("mutex")
    assert per_op(case) == pytest.approx(4, abs=0.05)
    assert [round(line["share"], 2) for line in case["hot_lines"]] == [0.75, 0.25]
    [lock] = case["hot_locks"]
    assert lock["place"]["field"] == "lock" and lock["waits"] > 0.95 * lock["acquisitions"]
    assert 0.2 < lock["work_share"] < 1
    assert case["ceiling"]["cause"] == "the lock lock"


def test_a_spin_lock_is_found_and_its_waiters_are_counted_apart(known):
    few, many = known("spin-lock", 8), known("spin-lock", 64)
    assert few["hot_locks"][0]["place"]["field"] == "lock.held"
    assert "split this lock" in few["hot_lines"][0]["remedy"]
    assert per_op(many, "spin_transfers") > 3 * per_op(few, "spin_transfers") > 3
    assert per_op(many) < 2 * per_op(few)


def test_readers_of_a_lock_write_it(known):
    case = known("shared-readers")
    assert 1 <= per_op(case) <= 2
    assert "even a reader writes this lock" in case["hot_lines"][0]["remedy"]
    assert case["hot_locks"] == []


def test_each_round_has_its_own_object(stressprim, here):
    [case] = stressprim.report("contention", "--plugin", here / "known.so", "rounds", "--impl", "right",
                               "--threads", 8, "--accesses", "100k")["cases"]
    assert per_op(case) == pytest.approx(1, abs=0.03)


def test_the_text_names_line_place_remedy_and_model(stressprim, here):
    text = stressprim("contention", "--plugin", here / "known.so", "known", "--impl", "two-fields,mutex", "--threads",
                      "2,8", "--accesses", "100k").stdout
    for words in ("100% of them, by false sharing: the object under test, offsets 0, 8", "limit at known.hpp:",
                  "remedy: part hits", "of its takers wait", "at most 20.0 M/s", "a model",
                  "Line transfers an operation, by threads"):
        assert words in text
