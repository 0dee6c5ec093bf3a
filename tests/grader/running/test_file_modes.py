"""A confined notebook's `chmod` reads a mode as the system's does."""

import random
import stat
import subprocess
import sys

import pytest

from curvework_grader.running.file_modes import changed_mode


@pytest.mark.skipif(sys.platform != "linux", reason="it is compared with GNU chmod")
def test_a_change_of_mode_means_what_it_does_to_the_system(tmp_path):
    chance, file = random.Random(1), tmp_path / "file"
    file.touch()

    def some(letters):
        return "".join(chance.sample(letters, chance.randrange(3)))

    for _ in range(100):
        before = chance.randrange(0o1000)
        change = ",".join(some("ugoa") + chance.choice("+-=") + some("rwxX") for _ in range(chance.randint(1, 2)))
        file.chmod(before)
        subprocess.run(["chmod", "--", change, file], umask=0o022, capture_output=True)
        assert changed_mode(before, change) == stat.S_IMODE(file.stat().st_mode), (oct(before), change)
