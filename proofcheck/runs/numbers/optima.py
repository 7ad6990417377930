"""A minimum over a set, or its place, as a formula that a run can work out."""

from proofcheck.program import forms as fm
from proofcheck.program.solutions import Solution, solution_of
from proofcheck.program.writing import written_optimum
from proofcheck.runs.numbers.entries import Families, Function
from proofcheck.syntax.printer import show


def solution_on_runs(optimum: fm.Optimum, families: Families) -> Solution | None:
    """A given set or function is taken at its `default`."""

    def with_defaults(form: fm.Form) -> fm.Form:
        form = fm.map_children(form, with_defaults)
        function = families.get(form.symbol) if isinstance(form, fm.Use) else None
        return (
            with_defaults(function.at(fm.children(form)))
            if isinstance(function, Function)
            else form
        )

    concrete = with_defaults(optimum)
    assert isinstance(concrete, fm.Optimum)
    return solution_of(concrete)


def why_not_run(optimum: fm.Optimum) -> str:
    return (
        f"there is no formula for `{show(written_optimum(optimum))}`. A run can work out the "
        "least point of a linear or a convex quadratic function in an interval, a box, a ball or a "
        "simplex, and in a simplex also that of a linear function with square roots or an entropy"
    )
