"""The build that `contention` makes when it first needs it."""

import subprocess

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(mine LANGUAGES CXX)
find_package(stressprim REQUIRED)
stressprim_add_plugin(mine mine.cpp NO_TWIN)
"""
PLUGIN = """#include <atomic>
#include <stressprim/describe.hpp>
STRESSPRIM_PLUGIN(registry) {
  using Count = std::atomic<long>;
  stressprim::describe("mine", stressprim::ops::op("add", [](Count& count) { ++count; })).add<Count>(registry, "it");
}
"""


def test_it_is_not_built_by_default_and_never_from_newer_sources(installed, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    (tmp_path / "mine.cpp").write_text(PLUGIN)
    assert run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={installed}").returncode == 0
    assert run("cmake", "--build", "build").returncode == 0
    assert [file.name for file in tmp_path.glob("build/*.so")] == ["mine.so"]

    built = (tmp_path / "build/mine.so").read_bytes()
    (tmp_path / "mine.cpp").write_text(PLUGIN.replace("++count", "count.load()"))
    refused = run(installed / "bin/stressprim", "contention", "--plugin", "build/mine.so", "--threads", "2")
    assert refused.returncode == 2 and "have changed since it was built" in refused.stderr
    assert (tmp_path / "build/mine.so").read_bytes() == built
