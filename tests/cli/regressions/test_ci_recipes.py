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


def github_command(recipe, name="Gate"):
    return next(step["run"] for step in recipe["jobs"]["gate"]["steps"] if step.get("name") == name)


def gitlab_command(recipe):
    return recipe["gate"]["script"][0]


def git(folder, *arguments):
    subprocess.run(["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments],
                   check=True, capture_output=True, env={**os.environ, **LOCAL_SUBMODULES})


def commit(folder, name, text):
    (folder / name).write_text(text)
    for arguments in (["init"], ["add", "."], ["commit", "-m", name]):
        git(folder, *arguments)


@pytest.fixture
def recipe(source):
    return lambda file: yaml.safe_load((source / "examples/ci" / file).read_text())


@pytest.fixture
def assert_regresses(stressprim, source, tmp_path_factory):
    """Runs a recipe's command on a commit that changes one plugin into another."""
    def run(command, variables, sides, results):
        library = tmp_path_factory.mktemp("library")
        commit(library, "copy.cmake", LIBRARY)
        folder = stressprim.folder
        git(folder, "init")
        git(folder, "submodule", "add", library, "library")
        for plugin in sides:
            commit(folder, "CMakeLists.txt", PROJECT.format(plugin=plugin))
        (folder / "ci").symlink_to(source / "examples/ci")

        path = f"{stressprim.path.parent}:{os.environ['PATH']}"
        done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True,
                              env={**os.environ, "PATH": path, **variables, **LOCAL_SUBMODULES})
        assert done.returncode == 3, done.stderr
        assert "1 regressed" in (folder / f"gate-results/{results}.md").read_text()
        assert ElementTree.parse(folder / f"gate-results/{results}.xml").getroot().get("failures") == "1"
    return run


@pytest.mark.parametrize("file, command_of, variables", [
    ("github-actions.yml", github_command, {}),
    ("gitlab-ci.yml", gitlab_command, {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~"}),
    ("gitlab-ci.yml", gitlab_command, {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD",
                                       "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "HEAD~"}),
])
def test_a_recipe_fails_on_a_slow_commit_and_still_leaves_its_files(recipe, assert_regresses, plugins, file, command_of,
                                                                    variables):
    command = command_of(recipe(file))
    command = command.replace("--threshold", "--impl slower --threads 1 --slice 1ms --budget 2m --threshold")
    assert_regresses(command, variables, [plugins / f"gate_{side}.so" for side in ("base", "head")], "gate")


@pytest.mark.parametrize("host", ["github", "gitlab"])
def test_a_recipe_fails_on_a_commit_that_brings_false_sharing(recipe, assert_regresses, build, unsanitized, host):
    gitlab = recipe("gitlab-ci.yml")
    command = github_command(recipe("github-actions.yml"), "Contention") if host == "github" else gitlab_command(gitlab)
    assert_regresses(command.replace("--threshold", "known --impl changed --threads 2 --threshold"),
                     {"CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~", **gitlab["contention"]["variables"]},
                     [build / f"tests/scenarios/contention/{name}.so" for name in ("known", "known_head")],
                     "contention")
