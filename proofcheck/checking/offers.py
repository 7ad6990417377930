"""Hands the prover's theorems to `certify/`, which alone says whether an entry is proved."""

from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary

from proofcheck import kernel
from proofcheck.certify import records
from proofcheck.certify.certificates import Certificate, Certifier
from proofcheck.certify.demands import Demand
from proofcheck.certify.memory import Memory
from proofcheck.checking.dependencies import Dependencies
from proofcheck.kernel import Theorem
from proofcheck.kernel.terms import Var
from proofcheck.program.entries import Entry
from proofcheck.program.translation.duties import duties_of
from proofcheck.program.translation.records import result_of
from proofcheck.program.translation.statements import context_of, introduced_term, statement_term
from proofcheck.prover.algebra.side import prove_side_condition
from proofcheck.prover.context import Context
from proofcheck.prover.logic import apply, cut
from proofcheck.prover.proofs import defining_equations
from proofcheck.prover.proofs.attempts import Attempt
from proofcheck.syntax import tree


class Offers:
    """Offers theorems for each demand of a certificate.

    A result that is remembered stays a hypothesis, which the `memory` must then vouch for.
    """

    def __init__(self, dependencies: Dependencies, memory: Memory) -> None:
        self._attempt_of, self._noted = dependencies.attempt, dependencies.noted
        self._certifier = Certifier(memory)
        self._theorems: WeakKeyDictionary[Entry, Theorem] = WeakKeyDictionary()
        self._trusts: WeakKeyDictionary[Entry, frozenset[str]] = WeakKeyDictionary()

    def certify(self, entry: Entry) -> frozenset[str]:
        """The axioms and engines that it rests on. Raises `KernelError` if it is not proved."""
        if entry not in self._trusts:
            if isinstance(entry.source, tree.Lemma) and not entry.strengthens:
                self._trusts[entry] = self.certificate(entry).trusts
            else:
                offer = partial(self.theorems_for, entry)
                self._trusts[entry] = self._certifier.meet(_demands_of_part(entry), offer)
        return self._trusts[entry]

    def certificate(self, entry: Entry) -> Certificate:
        return self._certifier.certify(result_of(entry), partial(self.theorems_for, entry))

    def theorem(self, entry: Entry) -> Theorem | None:
        """Its statement, with the theorem of each result that it uses put in."""
        if entry not in self._theorems:
            attempt = self._attempt_of(entry)
            if attempt.theorem is None:
                return None
            self._theorems[entry] = self._closed(attempt.theorem, attempt)
        return self._theorems[entry]

    def theorems_for(self, entry: Entry, demand: Demand) -> Iterator[Theorem]:
        if demand.defines:
            yield self.equation(entry, demand)
        elif entry.opened and demand.goal is statement_term(entry):
            yield from filter(None, [self.theorem(entry)])
        for source in (entry, *entry.requires):
            attempt = self._attempt_of(source)
            for theorem in attempt.duty_theorems.get(demand.goal, ()):
                yield self._closed(theorem, attempt)
            if source.process and (distribution := self.theorem(source)):
                context = context_of(source)
                yield apply(
                    distribution,
                    *(item if isinstance(item, Var) else kernel.assume(item) for item in context),
                )
        # No line of the file asks for the ranges in what a `policy` line assumes.
        yield from filter(None, [prove_side_condition(self._without_facts(entry), demand.goal)])

    def _without_facts(self, entry: Entry) -> Context:
        prover = self._attempt_of(entry).checker.line_prover.prover
        prover.allow()
        return prover.without_facts(entry.program)

    def equation(self, entry: Entry, demand: Demand) -> Theorem:
        context = self._without_facts(entry)
        if isinstance(demand.defines, records.Definition):
            return defining_equations.of_definition(context, demand.defines, demand.goal)
        assert entry.scope.algorithm is not None
        return defining_equations.of_algorithm(context, entry.scope.algorithm, demand.goal)

    def _closed(self, theorem: Theorem, attempt: Attempt) -> Theorem:
        used = (used for used in attempt.results_behind(theorem) if not self._noted(used))
        return cut(theorem, filter(None, map(self.theorem, used)))


def _demands_of_part(entry: Entry) -> Iterator[Demand]:
    """For a declaration, or a lemma's stronger form. Neither has a statement that is printed."""
    if entry.opened:
        yield Demand(statement_term(entry))
    for duty in duties_of(entry):
        yield Demand(duty.obligation.term, frozenset(map(introduced_term, duty.scope.hypotheses)))
