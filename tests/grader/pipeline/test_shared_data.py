"""Students' code can read the data that the instructor's code names, and nothing else of the course."""

from pathlib import Path

import pytest

import plain
from beside_stock import automatic_marks, solution
from curvework_grader.assignments.basis import basis_of
from curvework_grader.assignments.named_paths import named_paths
from curvework_grader.errors import CourseError
from curvework_grader.running import sandboxes
from support import curvework, edit, load, marks

needs_confinement = pytest.mark.skipif(sandboxes.obstacle() is not None, reason="this machine cannot confine code")


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("1")


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ("pd.read_csv('../data/a.csv'); open('here.csv'); 'a/b'.split('\\n')", {"../data/a.csv"}),
        ("os.path.join(os.pardir, '..', 'data', name)", {"../../data"}),
        ("D = Path.cwd().parent / 'data'\nopen(D / 'a.csv')", {"../data", "../data/a.csv"}),
        ("open(f'/srv/data/week{n}.csv'); glob('/srv/more/*.csv')", {"/srv/data", "/srv/more"}),
        ("open(folder + '/a.csv'); open(f'{folder}/b.csv')", set()),
        ("Path.home().joinpath('shared', 'a.csv').read_text()", {"~/shared/a.csv"}),
        ("!head ../data/a.csv | grep a/b\nn = !wc -l </srv/b.csv", {"../data/a.csv", "/srv/b.csv"}),
        ("%run ../tools.py\nconnect('sqlite:///../b.db')", {"../tools.py", "../b.db"}),
        ("n = len(open('/srv/a.csv').read()) / 2", {"/srv/a.csv"}),
    ],
)
def test_paths_are_found_however_they_are_spelt(code, paths):
    assert named_paths([code]) == paths


@needs_confinement
def test_named_data_can_be_read_and_the_rest_of_the_course_cannot(tmp_path):
    course = tmp_path / "course"
    data = ("data/a.txt", "tables/b.txt", "source/ps0/c.txt", "source/common/d.txt", "listed/e.txt")
    secrets = ("grades.csv", "source/ps0/own.py", "tables/solved.ipynb", "source/common/solved.ipynb", "tables/.env")
    write(course, *data, *secrets)
    plain.write_source(course, notebook="ps0", assignment="ps0")
    peer = plain.hand_in(course, "peer", b"{")
    reading = f"""import glob
files = ['../../../data/a.txt', *glob.glob('{course}/tables/*.txt'), '../ps0/c.txt', '{course}/source/common/d.txt']
total = sum(int(open(file).read()) for file in [*files, {str(course / "listed/e.txt")[::-1]!r}[::-1]])"""
    mentioned = [course, course / "submitted", peer, course / "gradebook.db", course / "source/ps1/ps1.ipynb", "../ps0"]
    cells = [plain.given("paths", repr(list(map(str, mentioned)))), solution("t", reading)]
    cells.append(plain.check("t", 2, "assert total == 5"))
    config = f"""c.ExecutePreprocessor.timeout = 30
c.Autograde.exclude_overwriting = {{'ps0': ['own.py']}}
c.Curvework.shared_data = ['{course}/listed']"""
    plain.make(course, cells, config)
    kept_back = [*mentioned[2:5], *(course / name for name in secrets), "../ps0/own.py", "../ps0/ps0.ipynb"]
    trying = f"""opened = 0
for path, mode in {[(str(path), "r") for path in kept_back] + [(f"{course}/tables/b.txt", "w")]}:
    try: opened += bool(open(path, mode))
    except OSError: pass
print('opened', opened, 'files')
import os
os.symlink('{course}/tables/b.txt', 'link')
os.chmod('link', 0o700)
!chmod -R 700 . {course}/tables"""
    mode = (course / "tables/b.txt").stat().st_mode
    plain.hand_in(course, "s1", plain.solved(cells, t_answer=reading, last=trying))
    assert str(course / "tables") in curvework(course, "grade", plain.NAME).out
    assert automatic_marks(course)["s1"] == {"t": 2}
    assert "opened 0 files" in plain.feedback(course, "s1")
    assert (course / "tables/b.txt").stat().st_mode == mode

    (course / "tables/b.txt").write_text("22")
    assert "does not pass its own tests" in curvework(course, "grade", plain.NAME).out
    assert automatic_marks(course)["s1"] == {"t": 0}


@needs_confinement
def test_data_in_the_home_folder_and_paths_that_are_mere_text(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    write(tmp_path, "home/data/a.txt", "home/.keys/b.txt")
    texts = ["~", "~/.keys", "/", "/usr/share", "/etc/passwd", "/" + "x" * 5000, "../../.."]
    reading = "import pathlib\nn = int((pathlib.Path.home() / 'data' / 'a.txt').read_text())"
    cells = [plain.given("texts", repr(texts)), solution("t", reading), plain.check("t", 2, "assert n == 1")]
    course = plain.make(tmp_path / "course", cells, "c.ExecutePreprocessor.timeout = 30")
    assert load(course, plain.NAME).shared.places == [tmp_path / "home/data/a.txt"]
    plain.hand_in(course, "s1", plain.solved(cells, t_answer=reading))
    curvework(course, "grade", plain.NAME)
    assert automatic_marks(course) == {"s1": {"t": 2}}


def test_links_in_the_source_are_followed_to_data_alone(tmp_path):
    plain.make(tmp_path)
    write(tmp_path, "data/a.txt", "submitted/s1/ps1/b.txt", "source/ps1/.git/config", "source/ps1/.setting")
    for name, target in {"data": "data", "peers": "submitted", "all": ".", "loop": "source/ps1"}.items():
        (tmp_path / "source/ps1" / name).symlink_to(tmp_path / target)
    assert set(load(tmp_path, plain.NAME).files) == {"data/a.txt", ".setting"}


@pytest.mark.parametrize("changed", ["above/a.txt", "absolute/b.txt", "linked/c.txt", "source/header.ipynb"])
def test_marks_rest_on_what_lies_outside_the_assignments_folder(tmp_path, changed):
    write(tmp_path, "above/a.txt", "absolute/b.txt", "linked/c.txt")
    cells = [plain.given("data", f"open('../../../above/a.txt'), open('{tmp_path}/absolute/b.txt')"), *plain.CELLS]
    plain.make(tmp_path, cells, "c.IncludeHeaderFooter.header = 'source/header.ipynb'")
    plain.write_source(tmp_path, [plain.given("header", "n = 1")], "header", ".")
    (tmp_path / "source/ps1/c.txt").symlink_to(tmp_path / "linked/c.txt")
    before = load(tmp_path, plain.NAME)
    (tmp_path / changed).touch()
    assert basis_of(before.course, plain.NAME) == before.basis
    edit(tmp_path / changed, *(("n = 1", "n = 2") if changed.endswith(".ipynb") else "12"))
    assert basis_of(before.course, plain.NAME) != before.basis


@pytest.mark.parametrize("listed", ["submitted", ".", "absent"])
def test_a_listed_folder_must_hold_data(tmp_path, listed):
    plain.make(tmp_path, config=f"c.Curvework.shared_data = [{str(tmp_path / listed)!r}]")
    write(tmp_path, "submitted/s1/ps1/b.txt")
    with pytest.raises(CourseError, match="no data that students may read"):
        load(tmp_path, plain.NAME)


@needs_confinement
def test_code_that_only_our_sandbox_refused_is_held(tmp_path):
    write(tmp_path, "elsewhere/one.txt")
    answer = f"ONE = int(open('{tmp_path}/elsewhere/one.txt').read())\ndef shifted_log(x): return math.log(x + ONE)"
    notebook = plain.solved(log=answer)
    notebook.cells[8].execution_count = 5
    course = plain.make(tmp_path / "course")
    plain.hand_in(course, "s1", notebook)
    curvework(course, "grade", plain.NAME)
    row = marks(course, plain.NAME)["s1"]
    assert row["status"] == "held" and "one.txt" in row["reason"]
