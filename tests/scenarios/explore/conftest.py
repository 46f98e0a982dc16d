import shutil
import subprocess

import pytest


@pytest.fixture
def built(build):
    """The folder of this one's plugins."""
    return build / "tests/scenarios/explore"


@pytest.fixture
def use_twin(built, tmp_path):
    """Copies the tally plugin to the scratch folder, as if it had been built with the given file as its twin."""

    def use(name):
        shutil.copy(built / name, tmp_path / "tally.explore.so")
        for arguments in (["-O", "binary", "--only-section=.note.gnu.build-id", built / name, "id"],
                          ["--update-section=.gnu.warning.stressprim_twin=id", built / "tally.so", "tally.so"]):
            subprocess.run(["objcopy", *arguments], cwd=tmp_path, check=True)

    return use
