"""The parts that a file's sizes and parameters play in running it."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import cached_property

from proofcheck.program import forms as fm
from proofcheck.program.claims import assumptions_in
from proofcheck.program.directives import Directives, arm_of, directives_of, is_table
from proofcheck.program.entries import Program
from proofcheck.program.forms import Algorithm, Binder, Definition, Quantity, Symbol, Variable
from proofcheck.program.reading.resolving import resolve, resolve_binders
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.roles import arms_of, drawn_from
from proofcheck.program.transforms import mentioned
from proofcheck.program.writing import written_binder
from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import Printer


@dataclass(frozen=True)
class Model:
    program: Program

    @cached_property
    def directives(self) -> Directives:
        return directives_of(self.program)

    @property
    def algorithm(self) -> Algorithm:
        if self.program.scope.algorithm is None:
            message = "this file has no `algorithm` block to run."
            raise InputError(message, Position(self.program.document.file))
        return self.program.scope.algorithm

    @cached_property
    def assumptions(self) -> tuple[fm.Form, ...]:
        """All that the file assumes outside its results."""
        return assumptions_in(self.program.scope)

    @property
    def arm(self) -> Binder | None:
        """The range that the arm is drawn from, or else that of the rewards."""
        payoff, played = self.directives.payoff, self.directives.played
        if payoff and not self.drawn_from:
            return arm_of(payoff, self.algorithm)
        return arms_of(self.algorithm, played) if played else None

    @cached_property
    def drawn_from(self) -> Quantity | None:
        return drawn_from(self.algorithm, self.directives.played)

    @property
    def policies(self) -> list[Quantity]:
        return self.algorithm.policies

    def range_text(self, binder: Binder) -> str:
        """Such as `t in 1..n`."""
        return Printer().binders([written_binder(binder)])

    @cached_property
    def families(self) -> tuple[Variable, ...]:
        """The families that the file takes as given outside its results."""
        givens = self.program.scope.givens
        return tuple(each for each in givens if isinstance(each, Variable) and is_table(each))

    @property
    def rounds_name(self) -> str | None:
        return size_name(self.algorithm.round)

    @property
    def arms_name(self) -> str | None:
        return size_name(self.arm) if self.arm else None

    @cached_property
    def rate_name(self) -> str | None:
        """The first tuned real parameter, or else the first real one that the algorithm needs."""
        names = (*self.directives.tuned, *self.needed)
        return next((name for name in names if self.sort_of(name) == "real"), None)

    def sort_of(self, name: str) -> ex.Sort | None:
        parameter = self.directives.parameters.get(name)
        return parameter.sort if parameter else None

    @cached_property
    def needed(self) -> tuple[str, ...]:
        """The givens that must be set for the algorithm to run, in the file's order."""
        if (algorithm := self.program.scope.algorithm) is None:
            return ()
        ranges = (*algorithm.ranges, *(e for each in algorithm.quantities for e in each.indices))
        used = mentioned([*algorithm.lines, fm.for_all(ranges, fm.TRUE)])
        givens = (each for each in algorithm.givens if each not in self.families)
        givens = (each for each in givens if each not in self.directives.default_functions)
        return tuple(each.name for each in givens if each in used)

    def read(
        self, expression: ex.Expr | str, at: Mapping[str, ex.Sort]
    ) -> tuple[fm.Form, list[Variable]]:
        """An expression in the file's names and those of `at`, with the variables for those."""
        text = parse_expression(expression) if isinstance(expression, str) else expression
        binders = (ex.Binder(name, sort=sort) for name, sort in at.items())
        scope, bound = resolve_binders(self.directives.scope, binders)
        with deep_recursion():
            return resolve(scope, text, lenient=True), [each.variable for each in bound]


def size_name(binder: Binder) -> str | None:
    match binder.bounds:
        case (fm.ONE, fm.Use(Variable(name), ())):
            return name
    return None


def reads_run(form: fm.Form, fixed: Container[Symbol] = ()) -> bool:
    """Whether the form reads a quantity of the algorithm other than the `fixed` ones."""
    return any(isinstance(each, Quantity) and each not in fixed for each in form.mentions)


def inputs_of(form: fm.Form) -> set[str]:
    """The names of the givens and the quantities that its value depends on."""
    return {each.name for each in form.mentions if not isinstance(each, Definition)}


def model_of(program: Program) -> Model:
    """Raises InputError if the file has no algorithm, or if one of its directives is wrong."""
    model = Model(program)
    _ = model.algorithm, model.directives
    return model
