"""Ctrl-C ends `grade` quietly, at any stage."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from class_downloads import BLANK, SOLVED, write_files


def workers_of(process):
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]
    return []


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("seconds", [0.1, 0.5, 1.2])
def test_ctrl_c_prints_no_traceback(tmp_path, seconds):
    """It is pressed once a worker has had that much processor time, whatever the load."""
    write_files(str(tmp_path), {"hw.md": BLANK} | {f"in/s{n}.md": SOLVED for n in range(2000)})
    arguments = ["grade", "--against", "hw.md", "in", "--jobs", "2", "--csv", "marks.csv"]
    with subprocess.Popen(
        [sys.executable, "-m", "proofcheck", *arguments],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        # A test run that was started in the background has inherited that Ctrl-C is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not any(sum(worker.cpu_times()[:2]) >= seconds for worker in workers_of(process)):
            assert process.poll() is None
            time.sleep(0.01)
        workers = workers_of(process)
        os.killpg(process.pid, signal.SIGINT)
        output, _ = process.communicate(timeout=120)
    assert (process.returncode, output.decode()) == (130, "")
    assert not any(worker.is_running() for worker in workers)
    assert not (tmp_path / "marks.csv").exists()
