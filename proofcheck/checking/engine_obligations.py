"""What Z3 and SymPy were trusted for in a theorem, as text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from proofcheck.certify.shapes import W, arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.smt import script
from proofcheck.kernel.terms import INT, Lam, Term, operator_of, substitute, var
from proofcheck.kernel.theorem import Evidence
from proofcheck.program.recursion_limit import deep_recursion
from proofcheck.program.scope import Scope
from proofcheck.program.translation.denotations import defined_constants
from proofcheck.program.translation.readback import read_back
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.tidying import tidied
from proofcheck.syntax import expressions as ex


@dataclass(frozen=True)
class EngineCall:
    """One obligation that Z3 or SymPy discharged, in the notation of a `scope`."""

    scope: Scope = field(compare=False, repr=False)
    evidence: Evidence

    @property
    def engine(self) -> str:
        return self.evidence.engine

    @property
    def kind(self) -> str:
        """It is "linear" or "nonlinear" for Z3, and "identity" or "derivative" for SymPy."""
        return "nonlinear" if self.evidence.kind == "real" else self.evidence.kind

    @property
    def script(self) -> str:
        """For Z3, the question in SMT-LIB."""
        with deep_recursion():
            problem = script(self.evidence.premises, self.evidence.goal, self.evidence.kind)
        return f"(set-logic ALL)\n{problem}\n(check-sat)\n"

    @cached_property
    def statements(self) -> tuple[ex.Expr, ...]:
        """Its premises and then its goal. There are none if they need the foundation's names."""
        with deep_recursion():
            statements = _read_back(self.scope, self.evidence)
            names = set[str]().union(*map(ex.free_names, statements))
            steps = self.scope.algorithm.steps if self.scope.algorithm else ()
            hidden = (step.name for step in steps if step.is_hidden)
            if names & {W.name, "expect", *self.scope.file.vocabulary, *hidden}:
                return ()
            return tuple(map(_readable, statements))


def engine_calls(scope: Scope, theorems: Iterable[Theorem]) -> tuple[EngineCall, ...]:
    """Each distinct obligation below the theorems, the last to be used first."""
    return tuple(EngineCall(scope, found) for found in dict.fromkeys(_evidence(list(theorems))))


def _evidence(pending: list[Theorem]) -> Iterator[Evidence]:
    seen = set()
    while pending:
        theorem = pending.pop()
        if theorem not in seen:
            seen.add(theorem)
            pending += theorem.premises
            if theorem.evidence:
                yield theorem.evidence


def _read_back(scope: Scope, evidence: Evidence) -> list[ex.Expr]:
    terms = _with_plain_variables(scope, (*evidence.premises, evidence.goal))
    named = defined_constants(scope.file).keys()
    is_written = all(_has_words(term) and constants(term) <= named for term in terms)
    return [read_back(scope, term) for term in terms] if is_written else []


def _readable(statement: ex.Expr) -> ex.Expr:
    """Tidied, unless the tidying is all that it says."""
    tidy = tidied(statement)
    return statement if isinstance(tidy, ex.Compare) and len(set(tidy.operands)) == 1 else tidy


def _has_words(term: Term) -> bool:
    """The proof language cannot write the kernel's recursion, or a choice between functions."""
    if isinstance(term, Lam):
        return _has_words(term.body)
    name, parts = operator_of(term), arguments(term)
    is_odd = name == "rec" or (name == "if" and (len(parts) > 3 or term.type.result is not None))
    return not is_odd and all(map(_has_words, parts))


def _with_plain_variables(scope: Scope, terms: Sequence[Term]) -> list[Term]:
    """The prover's own variables, such as the index of a sum that it has opened, get letters."""
    free = sorted({leaf for term in terms for leaf in term.free}, key=lambda leaf: leaf.name)
    made = [leaf for leaf in free if not leaf.name.split()[0].rstrip("'").isidentifier()]
    taken, renamed = {*scope.names, *(variable.name for variable in free)}, {}
    for variable in (variable for variable in made if variable is not W):
        letters = "jlm" if variable.type is INT else "uvz"
        unused = (letter for letter in letters if letter not in taken)
        name = next(unused, ex.fresh_name(letters[0], taken))
        taken.add(name)
        renamed[variable] = var(name, variable.type)
    return [substitute(term, renamed) for term in terms]
