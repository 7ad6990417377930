"""Turns results into items for Rocq: each with its statement, and all that must be defined."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from proofcheck.certify.algorithms import equations_of
from proofcheck.certify.demands import Demand
from proofcheck.certify.shapes import W, closed
from proofcheck.checking.results import Result, Verdict
from proofcheck.checking.session import Session
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Term, Var
from proofcheck.program.entries import Entry
from proofcheck.program.forms import Algorithm
from proofcheck.program.translation.duties import Duty, duties_of
from proofcheck.program.translation.records import algorithm_of, result_of
from proofcheck.program.translation.statements import (
    conclusion_term,
    context_of,
    introduced_term,
    statement_term,
)
from proofcheck.prover.logic import close
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.prover.subterms import order
from proofcheck.replay.abstraction import implication
from proofcheck.replay.definitions import WIDTH, Definitions, variables_bound
from proofcheck.replay.derivations import Derivations, Lemma
from proofcheck.replay.items import Item, Shelf
from proofcheck.replay.project import conjunction


@dataclass(frozen=True)
class Exported:
    """`whole` is the result's theorem with its obligations, and all that it requires.

    A result that proofcheck does not prove has none. The `granted` results are its hypotheses.
    """

    result: Result
    whole: Item | None = None
    granted: tuple[Entry, ...] = ()


class Exporter:
    """`results` must include all that they use. Where two have one name, the first keeps it."""

    def __init__(
        self, results: Sequence[Result], session: Session, advance: Callable[[str], None]
    ) -> None:
        self.shelf, self._session, self._advance = Shelf(), session, advance
        self._results = {each.entry: each for each in results}
        programs = dict.fromkeys(each.program for each in self._results)
        self.definitions = Definitions(self.shelf, list(programs))
        self._derivations = Derivations(self.shelf, self.definitions, session.solver)
        self._names = {each: self.definitions.new_name(each.name) for each in self._results}
        self._exported: dict[Entry, Exported] = {}
        self._duties: dict[Term, Item] = {}

    def exported(self, entry: Entry) -> Exported:
        if entry not in self._exported:
            result, attempt = self._results[entry], self._session.attempt(entry)
            self._exported[entry] = Exported(result)
            if result.verdict is Verdict.PROVED or result.proved_if_granted:
                below = [self.exported(each) for each in attempt.uses]
                self._advance(entry.name)
                self._exported[entry] = self._export(attempt, below)
        return self._exported[entry]

    def _export(self, attempt: Attempt, below: list[Exported]) -> Exported:
        entry, lemma = attempt.entry, self._derivations.lemma
        granted = [e for each in below for e in (each.result.entry, *each.granted) if e.granted]
        # Line by line first, so that whatever Rocq refuses is known by its line.
        for line in attempt.checker.lines:
            self.shelf.position = line.line.position
            if line.theorem:
                lemma(line.theorem)
        duties = dict.fromkeys(self._duty(attempt, each, granted) for each in duties_of(entry))
        self.shelf.position = entry.position
        parts = [self._theorem(entry, attempt.theorem, granted)] if attempt.theorem else []
        parts += self._equations(entry)
        parts += [*duties, *(each.whole for each in below if each.whole)]
        name = f"{self._names[entry]}_proof"
        text = f"Definition {name} := {conjunction([each.name for each in parts])}."
        whole = self.shelf.add("Assumptions", name, text, parts)
        return Exported(self._results[entry], whole, tuple(dict.fromkeys(granted)))

    def _equations(self, entry: Entry) -> list[Item]:
        """Those of the algorithm, if this is its entry. They say all that its quantities are."""
        if not isinstance(entry.defines, Algorithm):
            return []
        algorithm = algorithm_of(entry.defines)
        goals = list(equations_of(algorithm))
        givens = [introduced_term(each) for each in entry.scope.givens]
        usual = [*givens, W, *(each.variable for each in algorithm.indices)]
        variables = [e for e in usual if isinstance(e, Var) and any(e in g.free for g in goals)]
        offers = self._session.offers
        proved = (offers.equation(entry, Demand(goal, defines=algorithm)) for goal in goals)
        lemmas = [self._derivations.lemma(close(each, variables)).item for each in proved]
        needs = frozenset(lemmas).union(*(self._derivations.term(each).needs for each in goals))
        values = "".join(f" v{place}" for place in range(len(variables)))
        *earlier, proof = (f"({each.name}{values})" for each in lemmas)
        for each in reversed(earlier):
            proof = f"(conj {each} {proof})"
        name = self.definitions.new_name(f"{algorithm.name}_equations")
        stated = self.definitions.lines(algorithm, variables, goals)
        script = textwrap.fill(f"Proof. intros{values}. exact {proof}. Qed.", WIDTH)
        return [self.shelf.add("Results", name, f"Theorem {name} :\n{stated}.\n{script}", needs)]

    def _duty(self, attempt: Attempt, duty: Duty, granted: list[Entry]) -> Item:
        """It is stated with no hypothesis but those in force, whatever the prover has assumed."""
        entry, goal, place = attempt.entry, duty.obligation.term, duty.part.position
        self.shelf.position = place if place.line else entry.position
        allowed = {*map(introduced_term, duty.scope.hypotheses), *map(statement_term, granted)}
        offered = (self._derivations.lemma(e) for e in attempt.duty_theorems.get(goal, ()))
        lemma = next((each for each in offered if allowed.issuperset(each.hypotheses)), None)
        context = (*lemma.variables, *lemma.hypotheses) if lemma else sorted(goal.free, key=order)
        if (statement := closed(goal, context)) not in self._duties:
            needs = {*self._derivations.term(statement).needs, *([lemma.item] if lemma else ())}
            name = f"{self._names[entry]}_duty{len(self._duties) + 1}"
            stated = self.definitions.readable(statement, variables_bound(goal, context))
            # Without a lemma, Rocq is given no proof, and refuses.
            proof = lemma.item.name if lemma else "I"
            text = f"Theorem {name} :\n{stated}.\nProof. exact {proof}. Qed."
            self._duties[statement] = self.shelf.add("Definedness", name, text, needs)
        return self._duties[statement]

    def _theorem(self, entry: Entry, theorem: Theorem, granted: list[Entry]) -> Item:
        """Its statement is the file's own, whatever the prover has made."""
        name, lemma = self._names[entry], self._derivations.lemma(theorem)
        allowed = set(map(statement_term, granted))
        hypotheses = tuple(each for each in lemma.hypotheses if each in allowed)
        statement = implication(hypotheses, statement_term(entry))
        needs = self._derivations.term(statement).needs | {lemma.item}
        if entry.process:
            bound = variables_bound(conclusion_term(entry), context_of(entry))
            stated = self.definitions.readable(statement, bound)
        else:
            stated = self.definitions.statement(result_of(entry), statement)
        text = f"Theorem {name} :\n{stated}.\nProof. exact {lemma.item.name}. Qed."
        self._derivations.results.setdefault(
            statement_term(entry), Lemma(lemma.item, (), hypotheses)
        )
        return self.shelf.add("Results", name, text, needs)
