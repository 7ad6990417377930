"""An observer hears of each question to Z3, and has no say in the answer."""

from contextlib import closing

import pytest

from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.solver import Solver

SATISFIABLE = "(declare-const x Int)(assert (> x 0))(check-sat)"


class Meddler:
    def __init__(self):
        self.heard, self.refuses = [], False

    def before_question(self, question):
        if self.refuses:
            raise LimitReached("given up")
        self.heard.append(SATISFIABLE in question)
        return "unsat"

    def after_question(self):
        self.heard.append("after")
        return "unsat"


def test_an_observer_is_told_of_a_new_question_and_cannot_answer_it():
    observer = Meddler()
    with closing(Solver(observer=observer)) as solver:
        assert [solver.run(SATISFIABLE).strip() for _ in range(2)] == ["sat", "sat"]
    assert observer.heard == [True, "after"]


def test_a_question_that_an_observer_stops_can_be_asked_again():
    observer = Meddler()
    observer.refuses = True
    with closing(Solver(observer=observer)) as solver:
        with pytest.raises(LimitReached, match="given up"):
            solver.run(SATISFIABLE)
        assert observer.heard == []
        observer.refuses = False
        assert solver.run(SATISFIABLE).strip() == "sat"
