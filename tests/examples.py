"""Run one of the manual's examples, and check each result that it states.

A result is a comment that starts with an arrow, on or under its statement. After `print` it is the printed text.
Otherwise it is a Python value, whose numbers must be right to the last decimal shown.
"""

import ast
import contextlib
import io
import re

import numpy as np

ARROW = "# → "


def check_example(block, names):
    """Returns how many results it states."""
    lines, statements, checked = block.splitlines(), ast.parse(block).body, 0
    assert not re.search(r"# *(=>|->|[-−]?\d)", block), f"state a result after {ARROW!r}, so that it is checked"
    ends = [statement.lineno - 1 for statement in statements[1:]] + [len(lines)]
    for statement, end in zip(statements, ends, strict=True):
        source = ast.unparse(statement)
        stated = [line.partition(ARROW)[2] for line in lines[statement.lineno - 1 : end] if ARROW in line]
        if not stated:
            exec(source, names)
            continue
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            value = eval(source, names)
        if source.startswith("print("):
            assert printed.getvalue().split() == " ".join(stated).split(), source
        else:
            assert agrees(value, ast.parse(stated[0], mode="eval").body, stated[0]), f"{source} gives {value}"
        checked += 1
    return checked


def agrees(value, stated, text):
    if isinstance(stated, ast.List | ast.Tuple):
        values = list(value)
        return len(values) == len(stated.elts) and all(map(agrees, values, stated.elts, [text] * len(values)))
    expected = ast.literal_eval(stated)
    if not isinstance(expected, float):
        return np.ndim(value) == 0 and value == expected
    decimals = len(ast.get_source_segment(text, stated).partition(".")[2])
    return abs(value - expected) <= 0.5 * 10**-decimals
