"""Turns a form into a kernel term and its definedness obligations. It simplifies nothing."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import assert_never

from proofcheck.certify.shapes import (
    ONE,
    OWN,
    START,
    ZERO,
    W,
    binding,
    closed,
    head_of,
    to_real,
    variable_of,
)
from proofcheck.kernel.terms import (
    INT,
    REAL,
    Const,
    Term,
    Var,
    app,
    define,
    lam,
    num,
    op,
    require,
    substitute,
)
from proofcheck.program import forms as fm
from proofcheck.program.loading import library_programs
from proofcheck.program.symbols import Definition, Process, Quantity, Symbol, Variable, lead_of
from proofcheck.program.transforms import chain_sides, has_terms, substituted
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import limits
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import BIG_OPERATORS, OPERATORS, Operation, library_name


@dataclass(frozen=True)
class Obligation:
    """`part` has a value only if `condition` holds.

    `term` is the condition under the binders and guards that stand around the part.
    """

    term: Term
    part: fm.Form
    condition: fm.Form


@dataclass(frozen=True)
class Meaning:
    term: Term
    obligations: tuple[Obligation, ...] = ()


@dataclass(frozen=True)
class Denotation:
    """`term` is a function of a symbol's written arguments, and mentions `W` if it is random.

    Each use raises the `obligations`, with its arguments for the `parameters`. A defined constant
    has `sides`: the right sides of the equations that its author wrote, if unfolding it does not
    give them.
    """

    term: Term
    parameters: tuple[Var, ...] = ()
    obligations: tuple[Obligation, ...] = ()
    sides: tuple[Term, ...] = ()


def guarded(obligations: Iterable[Obligation], *introduced: Term) -> tuple[Obligation, ...]:
    return tuple(replace(each, term=closed(each.term, introduced)) for each in obligations)


def merged(*groups: Iterable[Obligation]) -> tuple[Obligation, ...]:
    found: dict[Term, Obligation] = {}
    for group in groups:
        for each in group:
            found.setdefault(each.term, each)
    return tuple(found.values())


def _alike(*terms: Term) -> Iterable[Term]:
    return terms if all(each.type is terms[0].type for each in terms) else map(to_real, terms)


def _sign(part: fm.Form, operand: fm.Form, term: Term, relation: str) -> Obligation:
    return Obligation(
        op(relation, to_real(term), ZERO), part, fm.Compare(operand, relation, fm.ZERO)
    )


@dataclass(frozen=True)
class Translator:
    """`denotation` says what a symbol stands for, where it is used with those arguments.

    If that `is_final`, each form's meaning is worked out once, and is kept on the form.
    """

    denotation: Callable[[fm.Use], Denotation]
    is_final: bool = False

    def meaning(self, form: fm.Form, sort: ex.Sort | None = None) -> Meaning:
        """An integer is made real, if `sort` asks for that."""
        kept = vars(form) if self.is_final else {}
        found: Meaning = kept.get("meaning") or kept.setdefault("meaning", self._meaning(form))
        term, obligations = found.term, found.obligations
        if term.size > 10 * limits.EXPRESSION_NODES or len(obligations) > limits.OBLIGATIONS:
            raise InputError("with its definitions written out, this is too large.", form.position)
        # `program/` decides by these two what gets an obligation, and what is said of all outcomes.
        require(form.partial or not obligations, "an obligation was not foreseen")
        require(form.random or W not in term.free, "a random value was not foreseen")
        return Meaning(to_real(term), obligations) if sort == "real" else found

    def term(self, form: fm.Form, sort: ex.Sort | None = None) -> Term:
        return self.meaning(form, sort).term

    def library(self, name: str, *args: Term) -> Term:
        definition = library_programs()[-1].vocabulary[name]
        return app(head_of(self.denotation(fm.Use(definition)).term), *args)

    def constant(self, symbol: Definition | Quantity, body: Term) -> Const:
        """The library's constants are recognised by name, so no other may have one of theirs."""
        name, usual = symbol.name, define(symbol.name, body)
        original = library_programs()[-1].vocabulary.get(name, symbol)
        # With a given in place of a parameter, even the same body is another definition.
        is_alike = original.full_sort == symbol.full_sort
        is_free = original is symbol or (is_alike and self.library(name) is usual)
        return usual if is_free else define(name + OWN, body)

    def frame(self, process: Process) -> tuple[Term, Term, Term]:
        """n rounds, in each of which one of k actions is drawn with probabilities p(w, t, ·)."""
        chances = self.denotation(fm.Use(process.distribution)).term
        return self.term(process.rounds), self.term(process.actions), lam(W, chances)

    def any_outcome(self, process: Process | None) -> tuple[Term, ...]:
        """The outcome and, if there is a process, that it has positive probability."""
        if process is None:
            return (W,)
        n, k, p = self.frame(process)
        return W, self.library("is_possible", k, p, n, W)

    def within(self, part: fm.Form, low: fm.Form, index: fm.Form, high: fm.Form) -> Obligation:
        condition = fm.both([fm.Compare(low, "<=", index), fm.Compare(index, "<=", high)])
        return Obligation(self.term(condition), part, condition)

    def parameters(self, symbol: Symbol) -> tuple[tuple[Var, ...], tuple[Obligation, ...]]:
        """Its parameters, and what each use of them needs: to be in range."""
        obligations: list[Obligation] = []
        for binder in symbol.parameters:
            obligations += (each for end in binder.bounds for each in self.meaning(end).obligations)
            if binder.bounds:
                index = fm.Use(binder.variable)
                obligations.append(self.within(index, binder.bounds[0], index, binder.bounds[1]))
        return tuple(variable_of(each.variable) for each in symbol.parameters), tuple(obligations)

    def _meaning(self, form: fm.Form) -> Meaning:
        match form:
            case fm.Use():
                return self._use(form)
            case fm.Number(value, whole):
                return Meaning(num(value, INT if whole else REAL))
            case fm.Apply(operation, operands):
                parts = [self.meaning(each) for each in operands]
                own = self._in_domain(form, parts[-1].term)
                term = self._operation(operation, *(each.term for each in parts))
                return Meaning(term, merged(*(each.obligations for each in parts), own))
            case fm.Power(base, exponent):
                inner = self.meaning(base)
                power = op("^", inner.term, num(abs(exponent), INT))
                if exponent >= 0:
                    return Meaning(power, inner.obligations)
                nonzero = _sign(form, base, inner.term, "!=")
                return Meaning(op("inv", to_real(power)), merged(inner.obligations, [nonzero]))
            case fm.Compare(left, relation, right, as_reals):
                first, second = (
                    self.meaning(e, "real" if as_reals else None) for e in (left, right)
                )
                term = op(relation, *_alike(first.term, second.term))
                return Meaning(term, merged(first.obligations, second.obligations))
            case fm.Not(operand):
                inner = self.meaning(operand)
                return Meaning(op("not", inner.term), inner.obligations)
            case fm.Logic(connective, left, right):
                first, second = self.meaning(left), self.meaning(right)
                guard = op("not", first.term) if connective == "or" else first.term
                term = op(connective, first.term, second.term)
                return Meaning(term, merged(first.obligations, _provided(guard, second)))
            case fm.If():
                test, then, otherwise = map(self.meaning, fm.children(form))
                branches = _provided(test.term, then), _provided(op("not", test.term), otherwise)
                term = op("if", test.term, *_alike(then.term, otherwise.term))
                return Meaning(term, merged(test.obligations, *branches))
            case fm.Reduce() | fm.ForAll() | fm.Lambda():
                return self._binding(form)
            case fm.Expectation():
                return self._expectation(form)
            case fm.Under():
                return self._under(form)
            case fm.Known(body, after, process):
                inner, past = self.meaning(body, "real"), self.meaning(after)
                term = self.library(
                    "is_known", self.frame(process)[0], lam(W, inner.term), past.term
                )
                inside = guarded(inner.obligations, *self.any_outcome(process))
                return Meaning(term, merged(inside, past.obligations))
            case fm.Fixed(symbol):
                return Meaning(self._fixed(symbol))
            case fm.Always(body, process):
                inner, outcome = self.meaning(body), self.any_outcome(process)
                return Meaning(
                    closed(inner.term, outcome), on_any_outcome(inner.obligations, outcome)
                )
        assert_never(form)

    def _use(self, use: fm.Use) -> Meaning:
        denoted = self.denotation(use)
        term, values = denoted.term, list[Meaning]()
        for argument in use.arguments:
            values.append(self.meaning(argument, "real" if term.type.argument is REAL else None))
            term = app(term, values[-1].term)
        own = []
        # Only a citation passes a family whole although it has ranges, and it needs no obligation.
        if denoted.obligations and len(values) >= len(denoted.parameters):
            actual = dict(zip(denoted.parameters, (each.term for each in values), strict=False))
            variables = (each.variable for each in use.symbol.parameters)
            forms = dict(zip(variables, use.arguments, strict=False))
            own = [
                Obligation(substitute(each.term, actual), use, substituted(each.condition, forms))
                for each in denoted.obligations
            ]
            if lead := lead_of(use.symbol):
                sides = [fm.shifted(each, lead) for each in chain_sides(own[0].condition)]
                ends = (fm.Compare(low, "<=", high) for low, high in pairwise(sides))
                own[0] = replace(own[0], condition=fm.both(ends))
        if (bound := binding(term)) and bound.kind in ("max", "min"):
            # The library's function behind `max(f for i in a..b)`, which is how it will be shown.
            nonempty = fm.Compare(use.arguments[0], "<=", use.arguments[1])
            own.append(Obligation(self.term(nonempty), use, nonempty))
        return Meaning(term, merged(*(each.obligations for each in values), own))

    def _in_domain(self, form: fm.Apply, last: Term) -> list[Obligation]:
        domain, operands = OPERATORS[form.operation].domain, form.arguments
        if domain is None or not domain.of_base:
            return [_sign(form, operands[-1], last, domain.relation)] if domain else []
        base = fm.Compare(operands[0], domain.relation, fm.ZERO, as_reals=True)
        condition = fm.Logic("or", fm.Compare(operands[-1], ">=", fm.ZERO), base)
        return [Obligation(self.term(condition), form, condition)]

    def _operation(self, operation: Operation, *terms: Term) -> Term:
        match operation:
            case "+" | "-" | "*" | "neg":
                return op(operation, *_alike(*terms))
            case "exp" | "log" | "sqrt" | "floor":
                return op(operation, to_real(terms[0]))
            case "/":
                top, inverse = to_real(terms[0]), op("inv", to_real(terms[1]))
                return inverse if top is ONE else op("*", top, inverse)
            case "abs":
                (inner,) = terms
                return op("if", op(">=", inner, num(0, inner.type)), inner, op("neg", inner))
            case "max" | "min":
                pair = tuple(_alike(*terms))
                return op("if", op(">=" if operation == "max" else "<=", *pair), *pair)
            case "^":
                return self.library("integer_power_of", to_real(terms[0]), terms[1])
            case "whole^":
                return op("floor", self._operation("^", *terms))
        assert_never(operation)

    def _binding(self, form: fm.Binding) -> Meaning:
        bound = form.binder.variable
        others = (each for each in form.free if isinstance(each, Variable))
        require(all(each.name != bound.name for each in others), "a variable would be captured")
        variable, ends = variable_of(bound), [self.meaning(end) for end in form.binder.bounds]
        introduced = [variable, *map(self.term, fm.in_range(form.binder))]
        sort = "real" if isinstance(form, fm.Reduce) else form.sort
        body = self.meaning(form.body, form.result if isinstance(form, fm.Lambda) else sort)
        inside = guarded(body.obligations, *introduced)
        obligations = merged(*(each.obligations for each in ends), inside)
        if isinstance(form, fm.ForAll):
            return Meaning(closed(body.term, introduced), obligations)
        function = lam(variable, body.term)
        if isinstance(form, fm.Lambda):
            return Meaning(function, obligations)
        reduced = self._reduced(form, ends[0].term, ends[1].term, function)
        return Meaning(reduced.term, merged(obligations, reduced.obligations))

    def _reduced(self, form: fm.Reduce, low: Term, high: Term, function: Term) -> Meaning:
        big, name = BIG_OPERATORS[form.reduction], library_name(form.reduction, form.filtered)
        (value, only), nonempty = form.term_and_filter, op("<=", low, high)
        if only is None:
            own = [Obligation(nonempty, form, has_terms(form))] if big.empty is None else []
            return Meaning(self.library(name, low, high, function), tuple(own))
        variable = variable_of(form.binder.variable)
        passes, function = lam(variable, self.term(only)), lam(variable, self.term(value, "real"))
        best = self.library(name, low, high, passes, function)
        # The best index is in the range, so if it passes the filter then some index does.
        is_found = Obligation(op("and", nonempty, app(passes, best)), form, has_terms(form))
        return Meaning(best if big.gives_index else app(function, best), (is_found,))

    def _expectation(self, form: fm.Expectation) -> Meaning:
        process, given = form.process, form.given or fm.ZERO
        value, past = self.meaning(form.body, "real"), self.meaning(given)
        where = START if form.given is None else W
        term = self.library("expect", *self.frame(process), lam(W, value.term), past.term, where)
        is_round = self.within(form, fm.ZERO, given, process.rounds)
        inside = guarded(value.obligations, *self.any_outcome(process))
        return Meaning(term, merged(past.obligations, [is_round], inside))

    def new_values(self, form: fm.Under) -> dict[Var, Term]:
        pairs = zip(form.givens, form.values, strict=True)
        return {variable_of(given): self.term(value, given.full_sort) for given, value in pairs}

    def _under(self, form: fm.Under) -> Meaning:
        """A constant has each given that it depends on as an argument, so all are reached."""
        body, values = self.meaning(form.body), self.new_values(form)
        still_hold = (
            Obligation(self.term(each), form, replace(form, body=each, source=None))
            for each in form.hypotheses
        )
        inside = (
            replace(each, term=substitute(each.term, values))
            for each in (*still_hold, *body.obligations)
        )
        outside = (self.meaning(change).obligations for change in form.changes)
        return Meaning(substitute(body.term, values), merged(*outside, inside))

    def _fixed(self, symbol: Quantity) -> Term:
        """On every outcome, and wherever it is declared, its value is that before any draw."""
        denoted = self.denotation(fm.Use(symbol))
        value = app(denoted.term, *denoted.parameters)
        same = op("=", value, substitute(value, {W: START}))
        return closed(same, [W, *denoted.parameters, *(each.term for each in denoted.obligations)])


def on_any_outcome(
    obligations: Iterable[Obligation], outcome: Sequence[Term]
) -> tuple[Obligation, ...]:
    return tuple(guarded([e], *outcome)[0] if W in e.term.free else e for e in obligations)


def _provided(guard: Term, meaning: Meaning) -> list[Obligation]:
    return [replace(each, term=op("->", guard, each.term)) for each in meaning.obligations]


def ambient_of(givens: Iterable[Variable | Quantity], terms: Iterable[Term]) -> tuple[Var, ...]:
    """The givens that the terms mention. A constant takes them as its first arguments."""
    used = frozenset[Var]().union(*(term.free for term in terms))
    return tuple(each for each in map(variable_of, givens) if each in used)
