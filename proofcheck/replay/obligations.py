"""Proves in Rocq what Z3 and SymPy were trusted for: a lemma for each, over plain variables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce

from proofcheck.certify.shapes import arguments, function_of
from proofcheck.kernel.limits import LimitReached
from proofcheck.kernel.solver import Solver
from proofcheck.kernel.terms import INT, Term, app, op, var
from proofcheck.prover.algebra.polynomials import Polynomial
from proofcheck.prover.budget import GaveUp
from proofcheck.prover.subterms import order
from proofcheck.replay.abstraction import Abstraction, SideFact, SideFacts, implication
from proofcheck.replay.arithmetic import Adviser, Reason, needed
from proofcheck.replay.cases import (
    Case,
    Formula,
    NoSplit,
    Splitter,
    Tree,
    atoms_in,
    formula_of,
    impossible,
    negated,
)
from proofcheck.replay.items import Fragment, Item, Part, Shelf, applied, filled
from proofcheck.replay.notation import ATOM, Notation, any_value
from proofcheck.replay.signs import Sign

_SIGNS = {"And": "/\\", "Or": "\\/", "Implies": "->"}


class Obligations:
    """`term` writes a term as an argument in a derivation."""

    def __init__(self, shelf: Shelf, solver: Solver, term: Callable[[Term], Fragment]) -> None:
        self._shelf, self._solver, self._term = shelf, solver, term

        self._notation = Notation({})
        self._made: dict[object, Item] = {}

    def identity(self, equation: Term) -> Fragment:
        abstraction = Abstraction(is_linear=False)
        abstract = abstraction.of(equation)
        if abstract not in self._made:
            self._made[abstract] = self._lemma("identity", abstract, "by_identity.")
        return applied(self._made[abstract], *map(self._term, abstraction.atoms))

    def consequence(self, premises: Sequence[Term], goal: Term, mode: str) -> Fragment:
        """A function from proofs of the premises to one of the goal."""
        facts = self._side_facts(premises, goal, mode)
        abstraction = Abstraction(mode == "linear")
        stated = [abstraction.of(each) for each in (*(e.statement for e in facts), *premises, goal)]
        key = tuple(stated)
        if key not in self._made:
            self._made[key] = self._by_cases(stated[:-1], stated[-1])
        atoms = map(self._term, abstraction.atoms)
        return applied(self._made[key], *atoms, *map(self._side_proof, facts))

    def congruence(self, function: Term, parts: Sequence[Term | tuple[Term, Fragment]]) -> Fragment:
        """Each part is an argument that stays, or one that changes with its equation's proof."""
        changing = {
            place: var(f"~changed{place}", part[0].type)
            for place, part in enumerate(parts)
            if isinstance(part, tuple)
        }
        values = (changing[place] if isinstance(e, tuple) else e for place, e in enumerate(parts))
        outline = self._term(function_of(list(changing.values()), app(function, *values)))
        if not changing:
            return applied("@eq_refl _", outline)
        first, *rest = (part[1] for part in parts if isinstance(part, tuple))
        return reduce(partial(applied, "by_congruence"), rest, applied("f_equal", outline, first))

    def _side_facts(self, premises: Sequence[Term], goal: Term, mode: str) -> list[SideFact]:
        candidates = SideFacts([*premises, goal], mode == "linear")
        for choose in (candidates.of_meanings, candidates.with_congruences):
            abstraction = Abstraction(mode == "linear")
            *own, target = (abstraction.of(each) for each in (*premises, goal))
            facts = {abstraction.of(each.statement): each for each in choose()}
            with suppress(LimitReached):
                if (core := needed(self._solver, [*own, *facts], target, mode)) is not None:
                    return [facts[each] for each in core if each in facts]
        return candidates.of_meanings()

    def _side_proof(self, fact: SideFact) -> Fragment:
        if fact.rule != "congruence":
            return applied(fact.rule, *map(self._term, fact.values))
        function, *sides = fact.values
        pairs = list(enumerate(zip(sides[::2], sides[1::2], strict=True)))
        parts = [a if a is b else (a, Fragment(f"same{place}")) for place, (a, b) in pairs]
        proof = self.congruence(function, parts)
        for place, (a, b) in reversed(pairs):
            if a is not b:
                proof = filled(
                    f"(fun same{place} : {{}} => {{}})", self._term(op("=", a, b)), proof
                )
        return proof

    def _lemma(self, kind: str, statement: Term, script: str, needs: Sequence[Item] = ()) -> Item:
        binders = self._notation.binders(sorted(statement.free, key=order))
        claim = f"{binders} : {self._notation.text(statement)}"
        part: Part = "Obligations" if kind == "obligation" else "Arithmetic"
        return self._shelf.lemma(part, kind, claim, script, needs)

    def _by_cases(self, premises: Sequence[Term], goal: Term) -> Item:
        """If no way is found, Rocq is left to try by itself, and to refuse."""
        statement, reasons = implication(premises, goal), dict[Formula, Reason]()
        adviser = Adviser(self._solver)

        def kept(reason: Reason) -> Formula:
            reasons[impossible(reason.case)] = reason
            return impossible(reason.case)

        def learn(case: Case) -> list[Formula]:
            if formulas := glance(case):
                return formulas
            # The signs that an earlier elimination split on would only lead this one astray.
            relevant = {atom: truth for atom, truth in case.items() if atom in asked}
            for found in adviser.reasons(relevant):
                if isinstance(found, Reason):
                    formulas.append(kept(found))
                elif found not in relevant:
                    asked.add(found)
                    atom = formula_of(found)
                    formulas.append(Formula("Or", (atom, negated(atom))))
            if not formulas:
                raise NoSplit
            return formulas

        def glance(case: Case) -> list[Formula]:
            found = adviser.plain_reason(case)
            return [kept(found)] if found else []

        formulas = [*map(formula_of, premises), negated(formula_of(goal))]
        asked = {atom for formula in formulas for atom in atoms_in(formula)}
        # Comparisons of numerals are settled first, since each would otherwise double the cases.
        fixed = dict.fromkeys(e for each in formulas for e in atoms_in(each) if not e.free)
        formulas += (e for atom in fixed for truth in (True, False) for e in glance({atom: truth}))
        splitter = Splitter(formulas, learn, glance)
        try:
            tree = splitter.tree({})
        except (NoSplit, GaveUp, LimitReached):
            return self._lemma("obligation", statement, "last_resort.")
        learned = [splitter.formulas[e] for e in sorted(tree.formulas) if e > len(premises)]
        whole = reduce(
            lambda rest, each: Formula("Implies", (each, rest)),
            learned[::-1],
            formula_of(statement),
        )
        atoms = list(dict.fromkeys(atoms_in(whole)))
        leaves = [self._impossible(reasons[each]) for each in learned]
        parts = [*map(self._abstract, atoms), *leaves]
        proof = applied(self._logic(whole, atoms, tree), *parts)
        return self._lemma("obligation", statement, f"exact {proof.text}.", list(proof.needs))

    def _abstract(self, term: Term) -> Fragment:
        return Fragment(self._notation.argument(term))

    def _logic(self, formula: Formula, atoms: list[Term], tree: Tree) -> Item:
        def meaning(part: Formula) -> str:
            if not part.parts:
                return f"p{atoms.index(part.atom)}" if part.atom else "False"
            return f"({meaning(part.parts[0])} {_SIGNS[part.kind]} {meaning(part.parts[1])})"

        def syntax(part: Formula) -> str:
            inside = [str(atoms.index(part.atom))] if part.atom else map(syntax, part.parts)
            return f"({' '.join([part.kind, *inside])})"

        def cases(part: Tree) -> str:
            if part.atom is None:
                return "Evident"
            return f"(Split {atoms.index(part.atom)} {' '.join(map(cases, part.branches))})"

        letters = [f"p{number}" for number in range(len(atoms))]
        claim = f" ({' '.join(letters)} : Prop) : {meaning(formula)}"
        if claim not in self._made:
            listed = " :: ".join([*letters, "nil"])
            rule = f"by_cases ({listed})%list {syntax(formula)} {cases(tree)}"
            script = f"refine ({rule} _). vm_compute. reflexivity."
            self._made[claim] = self._shelf.lemma("Arithmetic", "logic", claim, script)
        return self._made[claim]

    def _impossible(self, reason: Reason) -> Fragment:
        """The lemma has variables of its own, so that it serves wherever it is needed again."""
        abstraction = Abstraction(is_linear=False)
        literals = [
            abstraction.of(e if truth else op("not", e)) for e, truth in reason.case.items()
        ]
        if (key := ("impossible", *literals)) not in self._made:
            variables = list(abstraction.atoms.values())
            stated = "".join(f"{self._notation.text(each, 98)} -> " for each in literals)
            claim = f"{self._notation.binders(variables)} : {stated}False"
            script = self._script(reason, abstraction)
            self._made[key] = self._shelf.lemma("Arithmetic", "arithmetic", claim, script)
        return applied(self._made[key], *map(self._abstract, abstraction.atoms))

    def _script(self, reason: Reason, abstraction: Abstraction) -> str:
        def real(polynomial: Polynomial) -> str:
            return self._notation.text(abstraction.of(polynomial.term()), ATOM)

        def proof(sign: Sign) -> str:
            if sign.proof is None:
                claim = (
                    f"{real(sign.gap)} = 0"
                    if sign.kind == "="
                    else f"0 {sign.kind} {real(sign.gap)}"
                )
                return f"(ltac:(lra) : {claim})"
            return sign.proof.format(*map(proof, sign.uses), *map(real, sign.factors))

        types = {arguments(each)[0].type for each in reason.case}
        if types == {INT} and not reason.products:
            return "lia."
        # A product may have a variable that none of the comparisons has.
        count = len(abstraction.atoms)
        products = dict.fromkeys(f"pose proof {proof(sign)}. " for sign in reason.products)
        extra = list(abstraction.atoms.items())[count:]
        spare = "".join(
            f"pose ({self._notation.variable(v)} := {any_value(v.type)}). " for _, v in extra
        )
        for term, _ in extra:
            del abstraction.atoms[term]
        return f"all_real. {spare}{''.join(products)}lra."
