"""Threads that share a session or a solver get their own answers, and leave no trace."""

import gc
import json
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from proof_texts import block

from proofcheck import Verdict
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.solver import Solver


def test_a_shared_session_proves_no_false_lemma(session):
    def is_proved(number):
        lemma = f"lemma l: x + y > {number + number % 2}"
        text = f"given reals x > {number}, y > 0\n{lemma}"
        return session.check(block(text)).verdict is Verdict.PROVED

    before = sys.getrecursionlimit(), gc.get_threshold()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(is_proved, range(24))) == [True, False] * 12
    assert (sys.getrecursionlimit(), gc.get_threshold()) == before


def test_a_shared_solver_gives_each_thread_its_own_answer(session):
    def echo(number):
        return int(session.solver.run(f"(simplify (+ {number} 0))"))

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(echo, range(200))) == list(range(200))


def test_the_pipe_refuses_an_answer_to_another_question():
    with closing(Solver()) as solver:
        pipe = solver._worker._process.stdin
        pipe.write(json.dumps(["stray", ["", "(assert false)(check-sat)", True, False]]) + "\n")
        pipe.flush()
        with pytest.raises(LimitReached, match="another question"):
            solver.run("(check-sat)")
        assert solver.run("(check-sat)").strip() == "sat"
