import os
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
import yaml

# The target only copies a plugin that is already built: the recipe is under test, not the compiler. It is in a
# submodule, which a new worktree lacks.
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(theirs NONE)
include(library/copy.cmake)
copy_plugin("{plugin}")
"""
LIBRARY = """function(copy_plugin file)
  add_custom_target(mine COMMAND ${CMAKE_COMMAND} -E copy "${file}" mine.so)
endfunction()
"""
LOCAL_SUBMODULES = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "protocol.file.allow", "GIT_CONFIG_VALUE_0": "always"}


def github_command(recipe):
    return next(step["run"] for step in recipe["jobs"]["gate"]["steps"] if step.get("name") == "Gate")


def gitlab_command(recipe):
    return recipe["gate"]["script"][0]


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments],
                   check=True, capture_output=True, env={**os.environ, **LOCAL_SUBMODULES})


def commit(folder, name, text):
    (folder / name).write_text(text)
    for arguments in (["init"], ["add", "."], ["commit", "-m", name]):
        git(folder, *arguments)


@pytest.mark.parametrize("file, command_of, variables", [
    ("github-actions.yml", github_command, {}),
    ("gitlab-ci.yml", gitlab_command, {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~"}),
    ("gitlab-ci.yml", gitlab_command, {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD",
                                       "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "HEAD~"}),
])
def test_a_recipe_fails_on_a_slow_commit_and_still_leaves_its_files(stressprim, source, plugins, tmp_path_factory,
                                                                    file, command_of, variables):
    library = tmp_path_factory.mktemp("library")
    commit(library, "copy.cmake", LIBRARY)
    folder = stressprim.folder
    git(folder, "init")
    git(folder, "submodule", "add", library, "library")
    for side in "base", "head":
        commit(folder, "CMakeLists.txt", PROJECT.format(plugin=plugins / f"gate_{side}.so"))
    (folder / "ci").symlink_to(source / "examples/ci")

    command = command_of(yaml.safe_load((source / "examples/ci" / file).read_text()))
    command = command.replace("--threshold", "--impl slower --threads 1 --slice 1ms --budget 2m --threshold")
    path = f"{stressprim.path.parent}:{os.environ['PATH']}"
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True,
                          env={**os.environ, "PATH": path, **variables, **LOCAL_SUBMODULES})
    assert done.returncode == 3, done.stderr
    assert "1 regressed" in (folder / "gate-results/gate.md").read_text()
    assert ElementTree.parse(folder / "gate-results/gate.xml").getroot().get("failures") == "1"
