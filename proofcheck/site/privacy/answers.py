"""Finds the value that an exercise asks for among the expressions of another file.

A blank exercise does not hold its answer. So each expression is put in for the `?`, and tried.
"""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache
from itertools import permutations, product

from proofcheck.checking.session import Session
from proofcheck.program import forms as fm
from proofcheck.program.claims import claims_of
from proofcheck.program.directives import directives_of
from proofcheck.program.entries import Entry, Program
from proofcheck.program.forms import Variable
from proofcheck.program.loading import load
from proofcheck.program.memoizing import memoize
from proofcheck.program.reading.proofs import proof_of
from proofcheck.program.transforms import by_name, shape_of, substituted, unfolded
from proofcheck.program.writing import spelled_out
from proofcheck.refute.search import find_witness
from proofcheck.site.privacy.passages import (
    passages_of,
    results_of,
    shipped_programs,
    sides_of,
    whole_proof,
)
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.exercises import names_behind
from proofcheck.teaching.grading.standard import Standard

# A nameless expression with fewer parts, such as `n*k`, stands in too many places to tell anything.
_DISTINCTIVE_SIZE = 6
_NEARBY_FACTORS = (Fraction(9, 10), Fraction(11, 10))
_EFFORT = 0.25

Filling = tuple[tuple[str, ex.Expr], ...]


@dataclass(frozen=True)
class Expression:
    """A `form` of a file, which is a part of the line `whole`. It has a `name` if it is defined."""

    form: fm.Form
    whole: fm.Form
    owner: str = ""

    @property
    def name(self) -> str:
        return self.owner if self.form is self.whole else ""

    @property
    def is_shipped(self) -> bool:
        """Whether its line is taken from a shipped file, as in a copy or an exercise set on one."""
        return _line_key(self.owner, self.whole) in _shipped_lines()


@dataclass
class AnswerSearch:
    """Looks for the value of the `unknown` of an exercise."""

    session: Session
    standard: Standard
    unknown: str
    _tasks: dict[Filling, list[Entry]] = field(default_factory=dict)
    _refuted: dict[Filling, bool] = field(default_factory=dict)

    def answers_in(self, program: Program) -> Iterator[Expression]:
        """Those that would earn the mark, and that the file or the exercise singles out."""
        for expression in _expressions(program):
            for value in self._spellings(self.unknown, expression.form):
                fillings = self._fillings(program, value)
                if any(self._gives_away(program, expression, filling) for filling in fillings):
                    yield expression

    def _gives_away(self, program: Program, expression: Expression, filling: Filling) -> bool:
        if not self._filled_tasks(filling):
            return False
        if expression.name == self.unknown or self._is_stated(program, filling):
            return not self._is_refuted(filling)
        form = expression.form
        is_distinctive = form.size >= _DISTINCTIVE_SIZE or (expression.name and form.free)
        return bool(is_distinctive) and not self._is_refuted(filling) and self._is_tight(filling)

    def _spellings(self, unknown: str, form: fm.Form) -> Iterator[ex.Expr]:
        """The form in the names that the answer may use. The other file may have other names."""
        document = self.standard.exercise.document
        definition = next(
            item
            for item in document.items
            if isinstance(item, tree.Define) and item.name == unknown
        )
        parameters = {binder.name for binder in definition.parameters}
        offered = self.standard.exercise.unknowns[unknown] | parameters
        foreign = [symbol for symbol in form.free if symbol.name not in offered]
        variables = [
            symbol for symbol in foreign if isinstance(symbol, Variable) and symbol.is_scalar
        ]
        if len(variables) < len(foreign):
            return
        spare = sorted(offered - {symbol.name for symbol in form.free})
        for names in permutations(spare, len(variables)):
            pairs = zip(variables, names, strict=True)
            renamed = {old: fm.Use(Variable(name, old.sort)) for old, name in pairs}
            yield spelled_out(substituted(form, renamed))

    def _fillings(self, program: Program, value: ex.Expr) -> Iterator[Filling]:
        """Any other unknown is left open, or gets one of the file's definitions."""
        defined = [expression.form for expression in _expressions(program) if expression.name]
        choices: list[list[tuple[str, ex.Expr]]] = [[(self.unknown, value)]]
        for other in sorted(self.standard.exercise.unknowns.keys() - {self.unknown}):
            values = [text for form in defined for text in self._spellings(other, form)]
            choices.append([(other, text) for text in (ex.Hole(), *values)])
        yield from product(*choices)

    def _filled_tasks(self, filling: Filling) -> list[Entry]:
        """The tasks about the unknown, with the values put in. There are none if those misfit."""
        if filling not in self._tasks:
            self._tasks[filling] = []
            with suppress(InputError):
                program = load(_filled(self.standard.exercise.document, dict(filling)))
                entries = (program.by_name[task.name] for task in self.standard.exercise.tasks)
                self._tasks[filling] = [e for e in entries if self.unknown in names_behind(e)]
        return self._tasks[filling]

    def _is_stated(self, program: Program, filling: Filling) -> bool:
        """Whether the file says of the value all that some task says of the unknown."""
        passages = [passage for entry in results_of(program) for passage in passages_of(entry)]
        for task in self._filled_tasks(filling):
            parts = [
                part
                for part in whole_proof(task).conclusions
                if any(symbol.name == self.unknown for symbol in part.conclusion.mentions)
            ]
            if parts and all(any(p.establishes(part) for p in passages) for part in parts):
                return True
        return False

    def _is_refuted(self, filling: Filling) -> bool:
        if filling not in self._refuted:
            claims = (whole_proof(task).claim for task in self._filled_tasks(filling))
            closed = (claim for claim in claims if not _has_open_value(claim.statement))
            solver = self.session.solver
            self._refuted[filling] = any(find_witness(claim, solver, _EFFORT) for claim in closed)
        return self._refuted[filling]

    def _is_tight(self, filling: Filling) -> bool:
        """Whether a value near it fails. Many expressions may be a loose bound, by mere chance."""
        (name, value), *others = filling
        nearby = (ex.Binary("*", ex.Number(factor), value) for factor in _NEARBY_FACTORS)
        return any(self._is_refuted(((name, other), *others)) for other in nearby)


def _filled(blank: tree.Document, values: Mapping[str, ex.Expr]) -> tree.Document:
    def filled_in(item: tree.Item) -> list[tree.Item]:
        if isinstance(item, tree.Define) and item.name in values:
            return [replace(item, body=values[item.name])]
        return [replace(item, proof=()) if isinstance(item, tree.Lemma) else item]

    return blank.with_items(filled_in)


def _has_open_value(form: fm.Form) -> bool:
    return any(isinstance(symbol, Variable) and symbol.is_open for symbol in form.mentions)


@memoize
def _expressions(program: Program) -> list[Expression]:
    """Every number in the file, as it is written and with its definitions written out."""
    found = []
    for owner, line in _lines(program):
        numbers = [part for part in fm.walk(line) if part.sort in ("integer", "real")]
        found += [Expression(part, line, owner) for part in numbers]
        with suppress(InputError):
            if owner and (plain := unfolded(line)) != line:
                found.append(Expression(plain, plain, owner))
    return found


def _lines(program: Program) -> Iterator[tuple[str, fm.Form]]:
    """Each formula of the file, with the name that it gives a value to, if any."""
    for symbol in program.defined:
        if symbol.body and symbol.position.file == program.document.file:
            yield symbol.name, symbol.body
    yield from (("", hypothesis.form) for hypothesis in program.scope.hypotheses)
    for entry in results_of(program):
        yield from (("", form) for form in entry.stated)
        yield from (("", claim.statement) for claim in claims_of(entry).values())
        for line in proof_of(entry).block.lines():
            if line.kind == "link" and not line.form:
                yield from (("", side) for side in sides_of(line) if side)
    # A file need not say enough to be run.
    with suppress(InputError):
        directives = directives_of(program)
        yield from directives.tuned.items()
        if directives.bound:
            yield "bound", directives.bound


def _line_key(owner: str, line: fm.Form) -> Hashable:
    return owner, shape_of(line, by_name)


@cache
def _shipped_lines() -> set[Hashable]:
    found: set[Hashable] = set()
    for program in shipped_programs():
        lines = {(expression.owner, expression.whole) for expression in _expressions(program)}
        found |= {_line_key(owner, line) for owner, line in lines}
        # An exercise may show one side of a link, with a gap for the other.
        found |= {_line_key("", side) for _, line in lines for side in fm.children(line)}
    return found
