import time

import psutil
import pytest

from curvework_grader.errors import Hold
from curvework_grader.running import executors
from curvework_grader.running.job import Job, Limits, Step
from curvework_grader.running.supervise import run_job


def test_ctrl_c_ends_a_run_and_it_is_not_tried_again(tmp_path):
    starts = tmp_path / "starts"
    code = f"import os, time\nwith open({str(starts)!r}, 'a') as file: print(os.getpid(), file=file)\ntime.sleep(20)"
    job = Job(((Step("cell", code),),), limits=Limits(), confined=False)
    with pytest.raises(KeyboardInterrupt), executors.local(1, confined=False) as workers:
        running = workers.executor.submit(run_job, job)
        while not running.done() and not (starts.exists() and starts.read_text()):
            time.sleep(0.05)
        raise KeyboardInterrupt
    with pytest.raises(Hold, match="grading was stopped"):
        running.result()
    assert not psutil.pid_exists(int(starts.read_text()))
