"""The installed headers give no warning to a user who asks for them, and who does not name them as system headers."""

import re
import shutil
import subprocess

import pytest

STRICT = ["-std=c++20", "-Wall", "-Wextra", "-Werror"]


def compile_strictly(compiler, installed, *arguments):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    done = subprocess.run([compiler, *STRICT, "-I", installed / "include", *arguments], capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr


@pytest.fixture(scope="module")
def headers(installed):
    root = installed / "include/stressprim"
    names = {str(path.relative_to(root)) for path in root.rglob("*.hpp")}
    has_protobuf = subprocess.run(["pkg-config", "--exists", "protobuf"]).returncode == 0
    return names if has_protobuf else names - {"core/lazy_config_protobuf.hpp"}


def file_including(path, names):
    path.write_text("".join(f"#include <stressprim/{name}>\n" for name in sorted(names)))
    return path


# Other libraries' headers are parsed once beforehand, which saves most of the time. Users include nothing under
# detail/, and the next test has the other compiler and level.
def test_each_public_header_stands_alone(installed, headers, tmp_path):
    text = "".join((installed / "include/stressprim" / name).read_text() for name in headers)
    foreign = sorted(set(re.findall(r"#include <(?!stressprim/).+>\n", text)))
    (tmp_path / "foreign.hpp").write_text("".join(foreign))
    compile_strictly("clang++-19", installed, "-fpch-instantiate-templates", tmp_path / "foreign.hpp",
                     "-o", tmp_path / "foreign.pch")

    public = [name for name in headers if "/detail/" not in name]
    assert {"core/cache.hpp", "scenarios/cache/plugin.hpp"} <= set(public)
    files = [file_including(tmp_path / f"{number}.cpp", [name]) for number, name in enumerate(public)]
    compile_strictly("clang++-19", installed, "-include-pch", tmp_path / "foreign.pch", "-fsyntax-only", *files)


# Only GCC's optimiser adds warnings to those of the parser.
@pytest.mark.parametrize("compiler, options", [
    ("g++", "-O0 -fsyntax-only"), ("g++", "-O2 -S"),
    ("clang++-19", "-O0 -fsyntax-only"), ("clang++-19", "-O2 -fsyntax-only")])
def test_all_headers_with_the_primitives_in_use(installed, headers, source, tmp_path, compiler, options):
    everything = file_including(tmp_path / "everything.hpp", headers)
    compile_strictly(compiler, installed, *options.split(), "-include", everything, "-o", tmp_path / "out",
                     source / "tests/package/every_primitive.cpp")
