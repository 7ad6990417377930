import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from proofcheck.cli.background import meanwhile

WAITING = """
import pathlib, signal, time
from proofcheck.cli.background import meanwhile

def wait():
    pathlib.Path("started").touch()
    time.sleep(600)

if __name__ == "__main__":
    # A test run that was started in the background has inherited that Ctrl+C is ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with meanwhile(wait) as job:
            print(flush=True)
            job.result()
    except KeyboardInterrupt:
        pass
"""
posix_only = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX signals or folders")


def test_the_work_is_done_in_another_process():
    with meanwhile(os.getpid) as job:
        assert job.result() != os.getpid()


def test_arguments_may_be_larger_than_a_pipe_holds():
    large = bytes(5_000_000)
    with meanwhile(len, large) as job:
        assert job.result() == len(large)
    with meanwhile(len, large):
        pass  # It is stopped before it has read them, and that must not hang.


def test_an_error_is_raised_here_and_printed_nowhere(capfd):
    with meanwhile(int, "no number") as job, pytest.raises(ValueError, match="no number"):
        job.result()
    assert capfd.readouterr().err == ""


@posix_only
def test_the_work_is_done_here_if_no_process_can_start(tmp_path, monkeypatch):
    (gone := tmp_path / "gone").mkdir()
    monkeypatch.chdir(gone)
    gone.rmdir()
    with meanwhile(os.getpid) as job:
        assert job.result() == os.getpid() and job.done()


@pytest.fixture
def waiting(tmp_path):
    (tmp_path / "waiting.py").write_text(WAITING)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [sys.executable, "waiting.py"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        process.stdout.readline()
        family = psutil.Process(process.pid).children()
        yield process
        process.kill()
        for each in family:
            with suppress(psutil.NoSuchProcess):
                each.kill()


@posix_only
def test_an_interrupt_while_it_starts_prints_nothing(waiting):
    os.killpg(waiting.pid, signal.SIGINT)
    assert waiting.communicate(timeout=120) == (b"", b"")


@posix_only
def test_it_ends_when_its_parent_is_killed(waiting, tmp_path):
    while not (tmp_path / "started").exists():
        time.sleep(0.05)
    waiting.kill()
    # The pipes stay open for as long as the second process lives.
    assert waiting.communicate(timeout=120) == (b"", b"")
