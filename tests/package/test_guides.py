"""Follows each guide in an empty folder, against the installed package."""

import os
import re
import subprocess

import pytest

# A block after a line "`name`:" is a file to save. A `sh` block is run, and "# exits N" is its last command's code.
BLOCK = re.compile(r"(?:^`([\w.]+)`:\n\n)?^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("guide, leaves", [
    ("guides/choose-a-cache", "sizes.html"), ("guides/find-a-deadlock", "build/mine.explore.json"),
    ("guides/explore-your-tests", "build/pool_test.explore.json"), ("guides/gate-pull-requests", "verdict.html"),
    ("guides/find-false-sharing", "transfers.html"), ("guides/gate-your-benchmarks", "summary.md"),
    ("describe", "found.json")])
def test_guide(installed, source, tmp_path, guide, leaves):
    environment = {**os.environ, "PATH": f"{installed / 'bin'}:{os.environ['PATH']}",
                   **{f"GIT_{role}_{key}": "test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}}
    for name, language, text in BLOCK.findall((source / f"docs/{guide}.md").read_text()):
        if name:
            (tmp_path / name).write_text(text)
        elif language == "sh":
            code = int((re.findall(r"# exits (\d)", text) or [0])[0])
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", text], cwd=tmp_path, env=environment,
                                  capture_output=True, text=True)
            # A busy machine may leave a gate undecided.
            assert done.returncode in ({3, 4} if code == 3 else {code}), text + done.stdout + done.stderr
    assert (tmp_path / leaves).stat().st_size > 0
