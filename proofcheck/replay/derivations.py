"""Writes the kernel's theorems as Rocq proof terms, rule for rule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from proofcheck.certify.shapes import arguments
from proofcheck.kernel import Theorem
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import INT, Const, Term, Var
from proofcheck.program.translation.shapes import constants
from proofcheck.prover.subterms import order
from proofcheck.replay.definitions import Definitions
from proofcheck.replay.items import Fragment, Item, Shelf, applied, filled
from proofcheck.replay.notation import Notation, any_value
from proofcheck.replay.obligations import Obligations
from proofcheck.replay.slopes import mean_value_proof

# In characters: a longer proof term becomes a lemma of its own, and sooner if it is used twice.
LONGEST, LONGEST_SHARED = 4_000, 300
_PLAIN_RULES = {"symmetric": "eq_sym", "transitive": "eq_trans", "convert": "by_conversion"}


@dataclass(frozen=True)
class Lemma:
    """It takes values for its `variables`, and then proofs of its `hypotheses`."""

    item: Item
    variables: tuple[Var, ...]
    hypotheses: tuple[Term, ...]


class Derivations:
    """`results` has the lemma for each statement that is a result, and not a mere hypothesis."""

    def __init__(self, shelf: Shelf, definitions: Definitions, solver: Solver) -> None:
        self.results: dict[Term, Lemma] = {}
        self._shelf, self._definitions = shelf, definitions
        self._notation = Notation(definitions.names)
        self._obligations = Obligations(shelf, solver, self.term)
        self._lemmas: dict[tuple[Term, frozenset[Term]], Lemma] = {}
        self._hypotheses: dict[Term, str] = {}

    def term(self, term: Term) -> Fragment:
        needs = frozenset(map(self._definitions.item, sorted(constants(term), key=order)))
        return Fragment(self._notation.argument(term), term.free, needs)

    def lemma(self, theorem: Theorem) -> Lemma:
        key = (theorem.statement, theorem.hypotheses)
        if key not in self._lemmas:
            proof = self._proof(theorem)
            self._lemmas.setdefault(key, self._stated(theorem, proof))
        return self._lemmas[key]

    def use(self, lemma: Lemma) -> Fragment:
        values = map(self.term, lemma.variables)
        return applied(lemma.item, *values, *map(self._assumed, lemma.hypotheses))

    def _name(self, hypothesis: Term) -> str:
        return self._hypotheses.setdefault(hypothesis, f"H{len(self._hypotheses)}")

    def _assumed(self, statement: Term) -> Fragment:
        result = self.results.get(statement)
        return self.use(result) if result else Fragment(self._name(statement))

    def _proof(self, root: Theorem) -> Fragment:
        ordered = list(self._below(root))
        uses = Counter(premise for each in ordered for premise in each.premises)
        proofs: dict[Theorem, Fragment] = {}

        def proof(theorem: Theorem) -> Fragment:
            made = self._lemmas.get((theorem.statement, theorem.hypotheses))
            return proofs.get(theorem) or self.use(cast(Lemma, made))

        for theorem in ordered:
            found = self._by_rule(theorem, [proof(each) for each in theorem.premises])
            is_long = len(found.text) > (LONGEST_SHARED if uses[theorem] > 1 else LONGEST)
            if is_long and theorem is not root:
                key = (theorem.statement, theorem.hypotheses)
                self._lemmas[key] = self._lemmas.get(key) or self._stated(theorem, found)
                found = self.use(self._lemmas[key])
            proofs[theorem] = found
        return proofs[root]

    def _below(self, root: Theorem) -> Iterator[Theorem]:
        """Each after its premises, and without those that have a lemma already."""
        pending, seen = [(root, iter(root.premises))], {root}
        while pending:
            premise = next(pending[-1][1], None)
            if premise is None:
                yield pending.pop()[0]
            elif (
                premise not in seen and (premise.statement, premise.hypotheses) not in self._lemmas
            ):
                seen.add(premise)
                pending.append((premise, iter(premise.premises)))

    def _stated(self, theorem: Theorem, proof: Fragment) -> Lemma:
        assumed = (
            self.results[e].hypotheses if e in self.results else (e,) for e in theorem.hypotheses
        )
        hypotheses = sorted({each for group in assumed for each in group}, key=order)
        terms = [*map(self.term, hypotheses), self.term(theorem.statement)]
        whole = filled("", *terms)
        variables = sorted(whole.variables, key=order)
        binders = "".join(
            f"\n  ({self._name(e)} : {t.text})" for e, t in zip(hypotheses, terms, strict=False)
        )
        claim = f"{self._notation.binders(variables)}{binders} :\n  {terms[-1].text}"
        # A variable that only the proof mentions may have any value.
        spare = sorted(proof.variables - whole.variables, key=order)
        values = "".join(
            f"let {self._notation.variable(e)} := {any_value(e.type)} in " for e in spare
        )
        script = f"exact ({values}{proof.text})."
        item = self._shelf.lemma("Derivations", "step", claim, script, whole.needs | proof.needs)
        return Lemma(item, tuple(variables), tuple(hypotheses))

    def _by_rule(self, theorem: Theorem, proofs: list[Fragment]) -> Fragment:
        statement, values = theorem.statement, cast(Sequence[Term], theorem.arguments)
        match theorem.rule:
            case "assume":
                return self._assumed(statement)
            case "discharge":
                binder = f"(fun {self._name(values[0])} : {{}} => {{}})"
                return filled(binder, self.term(values[0]), *proofs)
            case "modus_ponens":
                return applied(*proofs)
            case "generalize":
                return self.for_any(cast(Var, values[0]), *proofs)
            case "specialize":
                return applied(*proofs, self.term(values[0]))
            case "reflexive":
                return applied("@eq_refl _", self.term(arguments(statement)[0]))
            case "congruence":
                return self._congruence(theorem, iter(proofs))
            case "extensionality":
                pointwise = self.for_any(cast(Var, values[0]), *proofs)
                return applied(
                    "by_extensionality", *map(self.term, arguments(statement)), pointwise
                )
            case "unfold":
                item = self._definitions.item(cast(Const, arguments(statement)[0]))
                return Fragment(f"{item.name}_unfolds", needs=frozenset([item]))
            case "recursion" | "induction":
                return applied(f"by_{theorem.rule}", *map(self.term, values))
            case "axiom":
                return Fragment(f"axiom_{min(theorem.trusts)}")
            case "polynomial":
                return self._polynomial(theorem, proofs)
            case "mean_value" | "strict_mean_value":
                return mean_value_proof(theorem, self.term, self.for_any, self._obligations)
            case "smt" if evidence := theorem.evidence:
                premises = [each.statement for each in theorem.premises]
                return applied(
                    self._obligations.consequence(premises, statement, evidence.kind), *proofs
                )
        return applied(_PLAIN_RULES[theorem.rule], *proofs)

    def for_any(self, variable: Var, proof: Fragment) -> Fragment:
        text = f"(fun{self._notation.binders([variable])} => {proof.text})"
        return Fragment(text, proof.variables - {variable}, proof.needs)

    def _congruence(self, theorem: Theorem, proofs: Iterator[Fragment]) -> Fragment:
        function, *parts = theorem.arguments
        pairs = [
            (arguments(each.statement)[0], next(proofs)) if isinstance(each, Theorem) else each
            for each in parts
        ]
        return self._obligations.congruence(cast(Term, function), pairs)

    def _polynomial(self, theorem: Theorem, proofs: list[Fragment]) -> Fragment:
        """The identity has a multiple of each equation added on its right, which is taken off."""
        assert theorem.evidence is not None
        is_whole = arguments(theorem.statement)[0].type is INT
        proof = self._obligations.identity(theorem.evidence.goal)
        for equation in reversed(proofs):
            proof = applied(f"less_{'integer' if is_whole else 'real'}_multiple", proof, equation)
        return proof
