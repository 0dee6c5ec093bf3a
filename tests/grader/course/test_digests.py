import random

import pytest

from curvework_grader.files import digest, file_digest


@pytest.mark.parametrize("size", [0, 1, 700_000])
def test_a_file_has_the_digest_of_its_bytes(tmp_path, size):
    """A course knows the exports that it wrote by this digest."""
    content = random.Random(size).randbytes(size)
    (tmp_path / "file").write_bytes(content)
    assert file_digest(tmp_path / "file") == digest(content)
