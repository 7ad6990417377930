"""Finds values for a clause's variables by comparing its subterms with the goal's.

A match is only a guess at a useful instance, so it may be lenient: the kernel checks the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from proofcheck.certify.foundation import VECTOR
from proofcheck.certify.shapes import OUTCOME, arguments, head_of
from proofcheck.kernel.terms import (
    BOOL,
    INT,
    REAL,
    App,
    Term,
    Type,
    Var,
    app,
    lam,
    num,
    op,
    operator_of,
    substitute,
    var,
)
from proofcheck.program.translation.shapes import is_number
from proofcheck.prover.algebra.polynomials import Polynomial, expand
from proofcheck.prover.facts import Clause
from proofcheck.prover.subterms import all_subterms, is_arithmetic, order, subterms

Values = dict[Var, Term]
MOST_INSTANCES = 24
MOST_PARTIAL_MATCHES = 200
# A pattern's binder that is opened at this depth or beyond matches anything.
_WILD = 1_000


@lru_cache(maxsize=1 << 16)
def unknowns(term: Term) -> list[Var]:
    return sorted((variable for variable in term.free if variable.name[0] == "?"), key=order)


def _has_marker(term: Term) -> bool:
    """Whether the term mentions the variable of a binder that was opened for matching."""
    return any(variable.name[0] == "^" for variable in term.free)


def match(pattern: Term, target: Term, values: Values, depth: int = 0) -> Iterator[Values]:
    """Ways to extend `values` so that the pattern is, or is much like, the target."""
    if values and not pattern.free.isdisjoint(values):
        pattern = substitute(pattern, values)
    if pattern.type is not target.type:
        return
    missing = unknowns(pattern)
    head = head_of(pattern)
    if isinstance(pattern, Var) and _has_marker(pattern) and int(pattern.name[1:]) >= _WILD:
        yield values
    elif not missing:
        if pattern is target or (is_number(pattern) and expand(pattern) == expand(target)):
            yield values
    elif head in missing:
        yield _flexible(pattern, target, values)
    elif pattern.type.argument is not None and pattern.type is not OUTCOME:
        yield from _functions(pattern, target, values, depth)
    else:
        found = False
        if head is head_of(target) and len(arguments(pattern)) == len(arguments(target)):
            for extended in _arguments(pattern, target, values, depth):
                found = True
                yield extended
        if not found and is_arithmetic(pattern):
            yield from _solved(pattern, target, values)


def _flexible(pattern: Term, target: Term, values: Values) -> Values:
    """An unknown, or an unknown function of the opened variables. Anything else waits."""
    unknown = head_of(pattern)
    assert isinstance(unknown, Var)
    for argument in reversed(arguments(pattern)):
        if not isinstance(argument, Var) or not _has_marker(argument):
            return values
        target = lam(argument, target)
    return values if _has_marker(target) else {**values, unknown: target}


def _arguments(pattern: Term, target: Term, values: Values, depth: int) -> Iterator[Values]:
    targets = arguments(target)
    orders = (
        [targets, targets[::-1]] if operator_of(pattern) in ("+", "*", "=", "!=") else [targets]
    )
    for ordered in orders:
        partial = [values]
        for part, counterpart in zip(arguments(pattern), ordered, strict=True):
            extended = (new for old in partial for new in match(part, counterpart, old, depth))
            partial = list(islice(extended, MOST_INSTANCES))
        yield from partial


def _solved(pattern: Term, target: Term, values: Values) -> Iterator[Values]:
    """Solve `c*unknown + rest = target`, as in t-1 against m, or 1+x against y."""
    polynomial = expand(pattern)
    missing = unknowns(pattern)
    slope = polynomial.terms.get(((missing[0], 1),))
    if len(missing) > 1 or slope is None or missing[0].type is not pattern.type:
        return
    rest = polynomial - Polynomial.single(((missing[0], 1),), slope)
    if unknowns(rest.term()) or (pattern.type is INT and abs(slope) != 1):
        return
    value = ((expand(target) - rest) * Polynomial.single((), 1 / slope)).term(pattern.type)
    yield values if _has_marker(value) else {**values, missing[0]: value}


def _functions(pattern: Term, target: Term, values: Values, depth: int) -> Iterator[Values]:
    """Compare the bodies; if they differ, compare the families that stand in them."""
    assert pattern.type.argument is not None
    marker = var(f"^{depth}", pattern.type.argument)
    body, counterpart = app(pattern, marker), app(target, marker)
    found = list(match(body, counterpart, values, depth + 1))
    if not found:
        inner = _opened(counterpart, depth + 1)
        for part in _opened(body, _WILD):
            if _is_trigger(part):
                similar = (subterm for subterm in inner if head_of(subterm) is head_of(part))
                for candidate in similar:
                    found += match(part, candidate, values, depth + 1)
    yield from _distinct(found)


@lru_cache(maxsize=1 << 14)
def _opened(term: Term, depth: int) -> tuple[Term, ...]:
    """The applications in the term, those under binders too."""
    found: dict[Term, None] = {}
    for part in subterms(term):
        if part.type.result is REAL and not isinstance(part, Var):
            assert part.type.argument is not None
            body = app(part, var(f"^{depth}", part.type.argument))
            found.update(dict.fromkeys(_opened(body, depth + 1)))
        elif isinstance(part, App):
            found[part] = None
    return tuple(found)


def _distinct(matches: Iterable[Values]) -> Iterator[Values]:
    seen = set()
    for values in matches:
        if (key := frozenset(values.items())) not in seen:
            seen.add(key)
            yield values


def _is_trigger(term: Term) -> bool:
    missing = unknowns(term)
    if not missing or not isinstance(term, App) or term.head in missing:
        return False
    logical = term.type is BOOL and operator_of(term)
    return not logical and not is_arithmetic(term)


@lru_cache(maxsize=1 << 14)
def _triggers(statement: Term) -> tuple[Term, ...]:
    """The subterms worth matching, those with the most unknowns first."""
    found = filter(_is_trigger, subterms(statement))
    return tuple(sorted(found, key=lambda pattern: (-len(unknowns(pattern)), -pattern.size)))


@lru_cache(maxsize=1 << 14)
def _heads(statement: Term) -> frozenset[Term]:
    return frozenset(map(head_of, (*_triggers(statement), *_inner_triggers(statement))))


class Targets:
    """The terms that instances should be about."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self.terms = all_subterms(terms)
        self.by_head: dict[Term, list[Term]] = {}
        for term in self.terms:
            self.by_head.setdefault(head_of(term), []).append(term)

    def candidates(self, type: Type) -> list[Term]:
        """Values to try for a variable that no subterm determines."""
        plain = (
            term for term in self.terms if not is_arithmetic(term) or operator_of(term) == "real"
        )
        terms = [term for term in plain if term.type is type]
        return sorted(terms, key=lambda term: term.size)[:6]


def instances(clause: Clause, targets: Targets, guess: bool = False) -> list[tuple[Term, ...]]:
    """Values for all the variables. With `guess`, a clause that matches nowhere is tried too."""
    if clause.defines:
        defined, count = head_of(arguments(clause.conclusion)[0]), len(clause.variables)
        uses = (arguments(term) for term in targets.by_head.get(defined, ()))
        return [args[:count] for args in uses if len(args) >= count]
    if (
        clause.variables
        and not guess
        and targets.by_head.keys().isdisjoint(_heads(clause.conclusion))
    ):
        return []
    complete: dict[tuple[Term, ...], None] = {}
    seen: set[frozenset[tuple[Var, Term]]] = set()

    def extend(values: Values) -> None:
        key = frozenset(values.items())
        if key in seen or len(complete) >= MOST_INSTANCES or len(seen) >= MOST_PARTIAL_MATCHES:
            return
        seen.add(key)
        if len(values) == len(clause.variables):
            complete[tuple(values[variable] for variable in clause.variables)] = None
            return
        conclusion, *guards = (
            substitute(part, values) for part in (clause.conclusion, *clause.guards)
        )
        triggers = _triggers(conclusion)
        found = _matches(triggers[:1] if clause.is_narrow else triggers, targets, values)
        if not found and clause.cited and clause.only_indices:
            found = _matches(_inner_triggers(conclusion), targets, values)
        if not found and (values or guess):
            patterns = [trigger for guard in guards for trigger in _triggers(guard)]
            found = (
                _matches(patterns, targets, values)
                or _matches(_arithmetic_patterns(conclusion), targets, values)
                or _guesses(clause, conclusion, targets, values)
            )
        for extended in found:
            extend(extended)

    extend({})
    return list(complete)


def _inner_triggers(statement: Term) -> list[Term]:
    """The families under the statement's binders, such as V[t] in E[V[t] | t-1]."""
    return [part for part in _opened(statement, _WILD) if _is_trigger(part) and _has_marker(part)]


def _matches(patterns: Sequence[Term], targets: Targets, values: Values) -> list[Values]:
    """The patterns already have the values in them."""
    found = (
        new
        for pattern in patterns
        for target in targets.by_head.get(head_of(pattern), ())
        for new in all_matches(pattern, target)
    )
    return [{**values, **new} for new in _distinct(found) if new]


@lru_cache(maxsize=1 << 16)
def all_matches(pattern: Term, target: Term) -> tuple[Values, ...]:
    return tuple(match(pattern, target, {}))


def _arithmetic_patterns(conclusion: Term) -> list[Term]:
    parts = (part for part in subterms(conclusion) if is_arithmetic(part) and unknowns(part))
    return sorted(parts, key=lambda part: -part.size)[:4]


def _guesses(clause: Clause, conclusion: Term, targets: Targets, values: Values) -> list[Values]:
    unknown = next(variable for variable in clause.variables if variable not in values)
    options = targets.candidates(unknown.type)
    if unknown.type is INT:
        options += range_ends(clause, unknown, values)
    if unknown.type is VECTOR and not options:
        options = [
            head for head in targets.by_head if isinstance(head, Var) and head.type is VECTOR
        ]
    if (
        unknown not in conclusion.free and not any(unknown in guard.free for guard in clause.guards)
    ) or (not options and unknown.type in (REAL, OUTCOME)):
        options = [_anything(unknown.type)]
    return [{**values, unknown: option} for option in options]


def range_ends(clause: Clause, unknown: Var, values: Values) -> list[Term]:
    """The ends of the variable's range."""
    guards = [substitute(guard, values) for guard in clause.guards]
    sides = [arguments(guard) for guard in guards if operator_of(guard) in ("<=", ">=")]
    return [end for pair in sides if unknown in pair for end in pair if not unknowns(end)]


def _anything(type: Type) -> Term:
    if type.argument is not None and type.result is not None:
        return lam(var("unused", type.argument), _anything(type.result))
    return op("=", num(0), num(0)) if type is BOOL else num(1, type)
