"""What instructors' notebooks do. Each habit is a locked cell, an answer, and a test that passes in a real kernel."""

import copy

from nbformat.v4 import new_code_cell

import plain

HABITS = {
    "timed": ("", "a = 1", "%%time\nassert a == 1"),
    "captured": ("", "def hello(): print('hi')", "%%capture said\nhello()"),
    "said": ("", "", "assert said.stdout == 'hi\\n'"),
    "history": ("", "for k in range(2): pass", "assert 'in range' in In[-2] and 'in range' in _i and 'In[' in In[-1]"),
    "underscore": ("", "6 * 7", "assert _ == 42 == Out[len(In) - 2]"),
    "getsource": ("import inspect", "def loop():\n    while 0: pass", "assert 'while' in inspect.getsource(loop)"),
    "mock_input": (
        "from unittest import mock",
        "def ask(): return input()",
        "with mock.patch('builtins.input', return_value='y'): assert ask() == 'y'",
    ),
    "given_builtin": ("import builtins\nbuiltins.hex = lambda n: 5", "def n(): return hex(1)", "assert n() == 5"),
    "deleted": (
        "",
        "def outer(): return inner()\ndef inner(): return 1",
        "kept = inner\ndel inner\ntry: outer()\nexcept NameError: pass\nelse: assert 0\nfinally: inner = kept",
    ),
    "warning": (
        "import warnings",
        "def old(): warnings.warn('x')",
        "with warnings.catch_warnings(record=True) as seen: old()\nassert seen",
    ),
    "pickled": ("import pickle", "class P: pass", "assert type(pickle.loads(pickle.dumps(P()))) is P"),
    "main": ("", "if __name__ == '__main__': ran = 1", "assert ran"),
    "written": ("%load_ext autoreload\n%autoreload 2", "%%writefile own.py\ndef f(): return 1", "import own\nown.f();"),
    "reloaded": (
        "import importlib",
        "open('own.py', 'w').write('def f(): return 222')\nimportlib.reload(own)",
        "assert own.f() == 222",
    ),
    "run": ("%autoreload 0", "open('script.py', 'w').write('z = 3')\n%run script.py", "assert z == 3"),
    "stored": ("", "s = 1\n%store s\nfinished = 1", "assert finished"),
    "kernel_magics": ("", "%autosave 0\n%clear\nsaved = 1", "assert saved"),
    "handle": (
        "from IPython.display import clear_output",
        "h = display(1, display_id=True)\nh.update(2)\nclear_output(wait=True)",
        "assert h.display_id",
    ),
    "threads": (
        "import threading, time",
        "ts = [threading.Thread(target=time.sleep, args=[0.1]) for _ in range(50)]\nfor t in ts: t.start()",
        "assert ts[-1].ident",
    ),
    "pool": (
        "import multiprocessing as mp, concurrent.futures as cf",
        "def sq(x): return x * x\nwith mp.Pool(2) as pool: squares = pool.map(sq, [2, 3])\nshared = mp.Value('i', 1)",
        "with cf.ProcessPoolExecutor(2) as ex: assert list(ex.map(sq, [2, 3])) == squares and shared.value",
    ),
    "sqlite": ("import sqlite3", "db = sqlite3.connect('a.db')\ndb.execute('create table t(x)')", "db.commit()"),
    "awaited": (
        "import asyncio",
        "task = asyncio.ensure_future(asyncio.sleep(0.05, 7))\nawait asyncio.sleep(0)",
        "assert await task == 7",
    ),
    "bash": ("", "%%bash\necho 1 > made", "assert open('made').read() == '1\\n'"),
    "script": ("", "lines = !./tool.sh", "assert lines == ['tool']"),
    "user": ("import getpass", "who = getpass.getuser()", "assert who"),
    "itself": ("", "", "assert 'cells' in open('ps1.ipynb').read()"),
    "shadowed": ("", "def max(a): return 'own'", "assert max(1) == 'own'\ndel max"),
    "overridden": ("def hook(): return 0", "def hook(): return 1", "assert hook() == 1"),
    "closed": ("import matplotlib.pyplot as plt", "plt.plot([1]);", "assert not plt.get_fignums()"),
    "left_open": ("%config InlineBackend.close_figures = False", "plt.plot([1]);", "assert plt.gca().lines"),
    "agg": (
        "plt.close('all')\n%config InlineBackend.close_figures = True\nplt.switch_backend('agg')",
        "plt.plot([1]);",
        "assert plt.gca().lines",
    ),
}


def make(folder):
    """A course with one question for each habit, and a student who gives the model answers."""
    cells = []
    for name, (locked, answer, test) in HABITS.items():
        cells += [plain.given(f"{name}_given", locked)] if locked else []
        cells += [new_code_cell(answer, id=f"{name}_answer", metadata=plain.marks(f"{name}_answer", solution=True))]
        cells += [plain.check(name, 1, test)]
    plain.make(folder, cells, "c.ExecutePreprocessor.timeout = 30")
    (folder / "source/ps1/tool.sh").write_text("#!/bin/sh\necho tool\n")
    (folder / "source/ps1/tool.sh").chmod(0o755)
    notebook = copy.deepcopy(plain.template(cells).released)
    for cell, model in zip(notebook.cells, cells, strict=True):
        cell.source = model.source
    plain.hand_in(folder, "honest", notebook)
    return folder
