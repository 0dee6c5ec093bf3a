import base64
import random

import numpy as np
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from pydantic import ValidationError

from curvework.answers.plain import PACKED, Contour
from curvework_grader.records.runs import RunStore
from curvework_grader.running.job import Job, Run
from curvework_grader.running.shell import _Transformer

PIECES = [
    "x",
    " = ",
    "f(",
    ")",
    "%time ",
    "!ls",
    "?",
    "\n",
    "\n  ",
    "\t",
    "\f",
    ",",
    ";",
    "/",
    "\\\n",
    "'''",
    "# ",
    "if x:",
]


def test_a_cell_is_transformed_as_ipython_would():
    chance, changed = random.Random(0), 0
    for cell in ("".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(1500)):
        try:
            usual = TransformerManager().transform_cell(cell)
        except IndentationError:
            with pytest.raises(SyntaxError):
                compile(_Transformer().transform_cell(cell), "", "exec")
            continue
        assert _Transformer().transform_cell(cell) == usual
        changed += usual.strip() != cell.strip()
    assert changed > 300


@pytest.mark.parametrize("rows", [0, 1, 50])
def test_packed_arrays_come_back_to_the_bit(rows):
    vertices = np.asfortranarray(np.random.default_rng(0).normal(size=(rows, 2)))
    sent = Contour(levels=[5e-324, -1e308], vertices=vertices)
    back = Contour.model_validate_json(sent.model_dump_json(context=PACKED))
    assert np.array_equal(back.vertices, vertices) and back.levels.tolist() == [5e-324, -1e308]


ONE, NAN = (base64.b64encode(np.float64(value).tobytes()).decode() for value in (1, np.nan))


@pytest.mark.parametrize(
    "packed",
    [
        {}, {"shape": [1]}, {"shape": [2], "data": ONE}, {"shape": [1, 1], "data": ONE}, {"shape": [1], "data": NAN},
        {"shape": "x", "data": ONE}, {"shape": [10**30], "data": ONE}, {"shape": [1], "data": "é"},
        {"shape": [1], "data": "AAAA"}, {"shape": [1], "data": 1}, {"shape": [1], "data": ONE, "more": 1},
    ],
)  # fmt: skip
def test_a_badly_packed_array_is_refused(packed):
    with pytest.raises(ValidationError):
        Contour(levels=packed, vertices=[[0, 0]])


def test_a_damaged_stored_run_is_not_used(tmp_path):
    store, job, run = RunStore(tmp_path), Job(()), Run(shown=[[]])
    store.save("a", job, run)
    assert store.load("a", job).run == run
    (stored,) = tmp_path.iterdir()
    whole = stored.read_bytes()
    for damaged in (whole[:-6], whole[:-9] + b"?" + whole[-8:], b""):
        stored.write_bytes(damaged)
        assert store.load("a", job) is None
