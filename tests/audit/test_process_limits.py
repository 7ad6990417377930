"""A check always ends, and leaves no process behind."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import closing

import psutil
import pytest

from proofcheck.cli.main import main
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.solver import Solver

pytestmark = pytest.mark.own_processes

# Z3 ignores its own limits on this, and works on it for minutes.
RUNAWAY = """lemma hard:
    given reals x, y, z
    assume 0 < x < 1 and 0 < y < 1
    show x^999*y + y^998*x^3 + z^997*x*y <= 2 + z^1000*x + (x*y*z)^330
lemma easy: x > 1 -> x > 0 for real x"""
# Pigeons into one hole too few, which keeps cvc5 busy for as long as it is allowed.
BUSY_CVC5 = """
from proofcheck.audit.obligations import Script
from proofcheck.audit.opinion import opinions
from proofcheck.syntax.errors import NOWHERE
names = [f"p{number}" for number in range(30)]
text = "".join(f"(declare-fun {name} () Int)(assert (< 0 {name} 30))" for name in names)
text = f"(set-logic ALL){text}(assert (distinct {' '.join(names)}))(check-sat)"
list(opinions([Script(text, "linear", "pigeons", NOWHERE)], seconds=600))
"""
PATIENCE_SECONDS = 120


def children():
    return set(psutil.Process().children(recursive=True))


def stopped_by(proof_file, capsys, *options):
    """Why the runaway line is undecided, the next one being proved and no process being left."""
    before = children()
    assert main(["check", str(proof_file(RUNAWAY)), "--json", *options]) == 3
    hard, easy = json.loads(capsys.readouterr().out)["results"]
    assert (hard["verdict"], easy["verdict"]) == ("undecided", "proved")
    assert children() <= before
    return hard["failures"][0]["message"]


def test_the_time_limit_stops_one_line(proof_file, capsys):
    assert "the time limit of 1 s" in stopped_by(proof_file, capsys, "--time-limit", "1")


@pytest.mark.slow
def test_the_memory_limit_stops_one_line(proof_file, capsys):
    before = children()
    with closing(Solver()) as solver:
        solver.solve("(declare-fun a () Real)(assert (< a a))(check-sat)", isolated=False)
        at_rest = sum(each.memory_info().rss for each in children() - before) // 10**6
    message = stopped_by(proof_file, capsys, "--memory-limit", str(at_rest + 15))
    assert f"the memory limit of {at_rest + 15} MB" in message


def test_a_query_that_keeps_growing_is_killed():
    words = "".join(f"(declare-fun {name} () (_ BitVec 4096))" for name in "abc")
    product = "(assert (= (bvmul a b) (bvadd (bvmul c c) (bvudiv a b))))(assert (distinct a b c))"
    with closing(Solver(megabytes=200)) as solver:
        with pytest.raises(LimitReached, match="memory limit of 200 MB"):
            solver.run(words + product + "(check-sat)")
        assert solver.run("(assert false)(check-sat)").strip() == "unsat"


def test_a_crashed_solver_is_reported_and_started_again():
    slow = f"(< (*{' (- 1 x)' * 1000}) (- 1 (* 1000 x)))"
    before = children()
    solver = Solver()
    assert solver.run("(check-sat)").strip() == "sat"
    for process in children() - before:
        threading.Timer(0.2, process.kill).start()
    with pytest.raises(LimitReached, match="crash"):
        solver.run(f"(declare-const x Real)(assert (< 0 x 1))(assert {slow})(check-sat)")
    assert solver.run("(assert false)(check-sat)").strip() == "unsat"
    solver.close()


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stopped_while_busy(arguments, stop):
    """The exit code and errors of a command that is stopped while its solver is at work."""
    parent = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    family = psutil.Process(parent.pid)
    workers = []
    try:
        assert eventually(lambda: any(e.cpu_times().user > 0.8 for e in family.children(True)))
        workers = family.children(recursive=True)
        stop(parent)
        assert eventually(lambda: all(map(is_gone, workers)))
        errors = parent.communicate(timeout=PATIENCE_SECONDS)[1]
        return parent.returncode, errors
    finally:
        parent.kill()
        for worker in workers:
            if not is_gone(worker):
                worker.kill()


def check_runaway(proof_file):
    return ["-m", "proofcheck", "check", str(proof_file(RUNAWAY)), "--time-limit", "600"]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C would go to the whole console")
def test_ctrl_c_leaves_no_process_behind(proof_file):
    # A shell starts a background job with Ctrl-C ignored, and children would inherit that.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        ending = stopped_while_busy(
            check_runaway(proof_file), lambda parent: parent.send_signal(signal.SIGINT)
        )
    finally:
        signal.signal(signal.SIGINT, usual)
    assert ending == (130, b"")


@pytest.mark.slow
def test_a_killed_check_leaves_no_process_behind(proof_file):
    code, _ = stopped_while_busy(check_runaway(proof_file), subprocess.Popen.kill)
    assert code != 0


def test_a_killed_audit_leaves_no_cvc5_behind():
    code, _ = stopped_while_busy(["-c", BUSY_CVC5], subprocess.Popen.kill)
    assert code != 0
