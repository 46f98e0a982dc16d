"""A peer or hook whose library has changed is left out with a reason, and does not stop the build."""

import json
import re
import shutil
import subprocess

import pytest

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(parts CXX)
find_package(tl-expected REQUIRED)
set(STRESSPRIM_MODULE_DIR lib/stressprim)
include("{source}/cmake/optional.cmake")
foreach(part sound renamed unlinked)
  stressprim_optional(${{part}} 8.1 ${{part}}.cpp EXECUTABLE)
  message(STATUS "${{part}} builds: ${{${{part}}_builds}}")
endforeach()
"""


@pytest.fixture
def copied(stressprim, build, unsanitized):
    """The folder of modules of a copy of the program, which `stressprim` then runs."""
    for folder in "bin", "lib/stressprim":
        shutil.copytree(build / folder, stressprim.folder / "copy" / folder)
    stressprim.path = stressprim.folder / "copy/bin/stressprim"
    return stressprim.folder / "copy/lib/stressprim"


def test_what_does_not_build_is_left_out_and_listed(stressprim, source, copied):
    folder = stressprim.folder
    (folder / "CMakeLists.txt").write_text(PROJECT.format(source=source))
    (folder / "sound.cpp").write_text("int sound() { return 1; }\n")
    (folder / "renamed.cpp").write_text("int renamed() { return old_name(); }\n")
    (folder / "unlinked.cpp").write_text("int removed();\nint unlinked() { return removed(); }\n")
    done = subprocess.run(["cmake", "-S", folder, "-B", folder / "out"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert re.findall(r"(\w+) builds: (\d)", done.stdout) == [("sound", "1"), ("renamed", "0"), ("unlinked", "0")]

    shutil.copy(folder / "out/lib/stressprim/optional-parts.txt", copied)
    renamed, unlinked = json.loads(stressprim("list", "--json").stdout)["left_out"]
    assert (renamed["name"], renamed["version"]) == ("renamed", "8.1") and "old_name" in renamed["reason"]
    assert unlinked["name"] == "unlinked" and "removed" in unlinked["reason"]
    assert "renamed 8.1 was left out, as it does not build" in stressprim("list").stdout


def test_a_peer_has_its_version_in_the_list_and_the_report(stressprim, copied):
    if not (copied / "peers/interner_tbb.so").exists():
        pytest.skip("built without peers")
    (copied / "optional-parts.txt").write_text("interner_tbb\t2021.77\t\n")
    assert "(version 2021.77)" in stressprim("list", "interner").stdout
    report = stressprim.report("run", "interner", "hit", "--impl", "core,tbb", "--duration", "1ms")
    assert {case["implementation"]: case.get("version") for case in report["cases"]} == {"core": None, "tbb": "2021.77"}
