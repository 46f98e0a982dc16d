import os
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest
import yaml

# The target only copies a plugin that is already built: the recipe is under test, not the compiler.
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(theirs NONE)
add_custom_target(mine COMMAND ${{CMAKE_COMMAND}} -E copy "{plugin}" mine.so)
"""


def github_command(recipe):
    return next(step["run"] for step in recipe["jobs"]["gate"]["steps"] if step.get("name") == "Gate")


def gitlab_command(recipe):
    return recipe["gate"]["script"][0]


@pytest.mark.parametrize("file, command_of", [
    ("github-actions.yml", github_command), ("gitlab-ci.yml", gitlab_command),
])
def test_a_recipe_fails_on_a_slow_commit_and_still_leaves_its_files(stressprim, source, plugins, file, command_of):
    folder = stressprim.folder
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for side in "base", "head":
        (folder / "CMakeLists.txt").write_text(PROJECT.format(plugin=plugins / f"gate_{side}.so"))
        subprocess.run([*git, "add", "."], check=True)
        subprocess.run([*git, "commit", "-qm", side], check=True)
    (folder / "ci").symlink_to(source / "examples/ci")

    command = command_of(yaml.safe_load((source / "examples/ci" / file).read_text()))
    path = f"{stressprim.path.parent}:{os.environ['PATH']}"
    done = subprocess.run(f"{command} --impl slower --threads 1 --slice 1ms --budget 2m", shell=True, cwd=folder,
                          env={**os.environ, "PATH": path, "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD~"},
                          capture_output=True, text=True)
    assert done.returncode == 3, done.stderr
    assert "1 regressed" in (folder / "gate-results/gate.md").read_text()
    assert ElementTree.parse(folder / "gate-results/gate.xml").getroot().get("failures") == "1"
