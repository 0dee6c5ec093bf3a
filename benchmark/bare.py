"""The bare cost of a week's cells: one warm process, no fork, no confinement, no marking and no files.

Run in a course's folder. Prints CPU seconds a submission.
"""

import sys
import time

from curvework_grader.assignments import Assignment
from curvework_grader.course.folder import Course
from curvework_grader.pipeline.examine import job_for, read
from curvework_grader.running.figures.backend import show_open_figures
from curvework_grader.running.warm import warm_shell
from curvework_grader.submissions.files import read_files

SAMPLE = 20


def main(week: str) -> None:
    assignment = Assignment.load(Course.open(), week)
    students = assignment.course.submitters(week)[:SAMPLE]
    handed_in = [read_files(assignment.course.path("submitted", week, student)) for student in students]
    jobs = [job_for(assignment, read(assignment, files, {}), confined=False) for files in handed_in]
    shell = warm_shell(rehearse=True)
    started = time.process_time()
    for job in jobs:
        shell.user_ns.update(dict.fromkeys(step.code for step in job.notebooks[0] if step.kind == "capture"))
        for step in (step for step in job.notebooks[0] if step.kind == "cell"):
            shell.run_cell(step.code)
            show_open_figures()
            shell.recorder.collect()
    print((time.process_time() - started) / len(jobs), file=sys.__stdout__)


if __name__ == "__main__":
    main(sys.argv[1])
