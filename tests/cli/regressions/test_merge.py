import json
import os
import shutil
import subprocess

import pytest
from saved import case, failed, ours, save


def shard(index, count=3, selection="abc", cases=None, **more):
    return ours([case(f"case{index}")] if cases is None else cases, context={"cpu": f"cpu{index}"},
                shard={"index": index, "count": count, "selection": selection}, **more)


def files(stressprim, *reports):
    return [save(stressprim, f"{name}.json", report) for name, report in zip("abcd", reports)]


def test_each_case_keeps_its_own_context(stressprim):
    merged = stressprim.report("merge", *files(stressprim, shard(3), shard(1), shard(2, cases=[])))
    machines = {one["id"]: merged["sources"][one["source"]]["context"]["cpu"] for one in merged["cases"]}
    assert machines == {"case1": "cpu1", "case3": "cpu3"} and merged["complete"] and "shard" not in merged

    again = stressprim.report("merge", *files(stressprim, ours([case("other")]), merged))
    assert [again["sources"][one["source"]]["context"]["cpu"] for one in again["cases"]] == ["", "cpu1", "cpu3"]


@pytest.mark.parametrize("reports, cause", [
    ([shard(1), shard(3)], "shard 2/3 is missing"),
    ([shard(1)], "shards 2/3 to 3/3 are missing"),
    ([shard(1), shard(2), shard(2)], "shard 2/3 is given twice, in b.json and c.json; shard 3/3 is missing"),
    ([shard(1), shard(2, selection="other")], "different selections"),
    ([shard(1), shard(2, count=2)], "2/2 and 1/3"),
    ([shard(1), shard(2, command="stress")], "`stress`"),
    ([shard(1), ours([])], "only one of them is a shard"),
    ([ours([case("x")]), ours([case("x")])], "x is in both a.json and b.json"),
])
def test_parts_that_do_not_make_a_whole_are_named(stressprim, reports, cause):
    assert cause in stressprim("merge", *files(stressprim, *reports), "-o", "all.json", exit=2).stderr
    assert not (stressprim.folder / "all.json").exists()


def test_the_exit_speaks_for_all_shards(stressprim):
    stressprim.report("merge", *files(stressprim, shard(1, 2), shard(2, 2, cases=[failed("x")])), exit=1)
    merged = stressprim.report("merge", *files(stressprim, shard(1, 2), shard(2, 2, complete=False)), exit=4)
    assert not merged["complete"] and "b.json is incomplete" in merged["warnings"]


def test_a_suite_sharded_through_gnu_parallel_is_the_whole_suite(stressprim):
    if not shutil.which("parallel"):
        pytest.skip("GNU parallel is not installed")
    suite = [{"primitive": "interner", "scenario": "hit", "threads": [1, 2, 3]},
             {"primitive": "spsc-queue", "scenario": "stream"}]
    file = save(stressprim, "suite.json", suite)
    run = ["run", "--suite", file, "--duration", "1ms", "--repetitions", "1", "--no-pin"]
    command = ["parallel", "--will-cite", "--quote", "-j2", *stressprim.command(*run),
               "--shard", "{}/3", "-o", "shard-{}.json"]
    subprocess.run([*command, ":::", "1", "2", "3"], cwd=stressprim.folder, check=True, capture_output=True,
                   env={**os.environ, "PARALLEL_HOME": str(stressprim.folder)})

    merged = stressprim.report("merge", *sorted(stressprim.folder.glob("shard-*.json")))
    whole = json.loads(stressprim(*run, "-o", "-").stdout)
    assert sorted(one["id"] for one in merged["cases"]) == sorted(one["id"] for one in whole["cases"])
    homes = {(one["scenario"], one["threads"], str(one["params"]), one["source"]) for one in merged["cases"]}
    assert len(homes) == len(merged["cases"]) / 2 and {home[-1] for home in homes} == {0, 1, 2}
