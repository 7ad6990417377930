"""Tells whether two statements of different files say the same, however they are written.

Each is evaluated modulo a prime, with arbitrary numbers for its variables and arbitrary functions
for `exp`, `log` and the like. That is the usual test of an identity. It sees through other names,
definitions, swapped sides, moved terms, a common factor, and the linearity of sums and of E.
"""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from math import prod

from proofcheck.program import forms as fm
from proofcheck.program.claims import ResolvedClaim
from proofcheck.program.forms import Binder, Definition, Quantity, Symbol, Variable
from proofcheck.program.memoizing import memoize
from proofcheck.program.transforms import conjuncts

_PRIME = 2**61 - 1
# Two inequalities are one if they differ by a factor with a numerator and denominator below this.
_LARGEST_FACTOR = 10_000
_FLIPPED = {">": "<", ">=": "<="}

Labels = Mapping[Symbol, int]


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """A conclusion, with those of its hypotheses that are to count."""

    conclusion: fm.Form
    hypotheses: tuple[fm.Form, ...] = ()

    def matches(self, other: "Fingerprint") -> bool:
        """Whether some renaming of the variables makes them the same."""
        if self._is_identity != other._is_identity or len(self._variables) != len(other._variables):
            return False
        return self._agrees(self.value, other, other.value) and self._renames(other, {}, {})

    @cached_property
    def value(self) -> int:
        """With one number for all variables of a kind, so that it does not depend on names."""
        return self._value_at({})

    def _renames(self, other: "Fingerprint", ours: Labels, theirs: Labels) -> bool:
        """Pairs the variables off one at a time, and goes back as soon as the values differ."""
        if len(ours) == len(self._variables):
            return True
        variable, label = self._variables[len(ours)], len(ours) + 1
        ours = {**ours, variable: label}
        value = self._value_at(ours)
        for partner in other._variables:
            if partner in theirs or _kind(partner) != _kind(variable):
                continue
            paired = {**theirs, partner: label}
            if self._agrees(value, other, other._value_at(paired)) and self._renames(
                other, ours, paired
            ):
                return True
        return False

    def _agrees(self, value: int, other: "Fingerprint", other_value: int) -> bool:
        if value == 0 or other_value == 0:
            return value == other_value
        factor = _as_fraction(value * _inverse(other_value) % _PRIME)
        return factor is not None and (factor > 0 or not (self._is_order and other._is_order))

    @property
    def _is_order(self) -> bool:
        form = self.conclusion
        is_inequality = isinstance(form, fm.Compare) and form.relation not in ("=", "!=")
        return is_inequality and not self._is_identity

    @cached_property
    def _variables(self) -> list[Symbol]:
        point = _Point({})
        for form in (self.conclusion, *self.hypotheses):
            point.value(form)
        return list(point.variables)

    @cached_property
    def _is_identity(self) -> bool:
        """Its sides cancel, so it is known by what they both come to."""
        distinct = {variable: label for label, variable in enumerate(self._variables, start=1)}
        form = self.conclusion
        return isinstance(form, fm.Compare) and _Point(distinct).difference(form) == 0

    def _value_at(self, labels: Labels) -> int:
        point, form = _Point(labels), self.conclusion
        if not isinstance(form, fm.Compare):
            value = point.value(form)
        elif self._is_identity:
            value = point.value(form.left)
        else:
            value = point.difference(form)
        assumed = {point.value(part) for whole in self.hypotheses for part in conjuncts(whole)}
        return value * prod(assumed) % _PRIME


def fingerprints(claim: ResolvedClaim, with_hypotheses: bool = False) -> Iterator[Fingerprint]:
    """One for each part of the conclusion.

    The hypotheses are left out unless they are asked for, since a proof is much the same under
    slightly different ones. But `a <= c` is nothing without them.
    """
    for part, premises in _asserted(claim.statement, claim.premises):
        if with_hypotheses or _is_bare(part):
            alone = replace(claim, statement=part, premises=premises)
            yield Fingerprint(part, alone.restricted(()).hypotheses)
        else:
            yield Fingerprint(part)


@memoize
def meaning(symbol: Symbol) -> int:
    """Equal for symbols that are declared or defined alike, whatever their names."""
    return _meaning(symbol, ())


def _meaning(symbol: Symbol, inside: tuple[Symbol, ...]) -> int:
    """`inside` are the symbols whose lines have led to this one."""
    if _is_variable(symbol):
        return _arbitrary(_kind(symbol))
    if symbol in inside:
        return _arbitrary("recursion", inside.index(symbol))
    assert isinstance(symbol, Definition | Quantity)
    numbered = enumerate(symbol.parameters)
    bound = {binder.variable: _arbitrary("parameter", place) for place, binder in numbered}
    point = _Point({}, bound, inside=(*inside, symbol))
    lines: list[fm.Form | None] = [symbol.body]
    if isinstance(symbol, Quantity):
        lines.append(symbol.initial)
        if symbol.role == "draw" and symbol.algorithm.process:
            lines.append(fm.Use(symbol.algorithm.process.distribution))
    return _arbitrary(*(point.value(line) for line in lines if line))


@dataclass(frozen=True)
class _Point:
    """Values for all symbols. A range has two indices here, and an expectation two outcomes.

    Variables of one kind have one value, unless their `labels` differ. `variables` collects those
    that an evaluation meets.
    """

    labels: Labels
    bound: Mapping[Variable, int] = field(default_factory=dict)
    outcome: int = 0
    inside: tuple[Symbol, ...] = ()
    variables: dict[Symbol, None] = field(default_factory=dict)
    known: dict[Hashable, int] = field(default_factory=dict)

    def difference(self, comparison: fm.Compare) -> int:
        """The side that is said to be larger, less the other."""
        difference = self.value(comparison.right) - self.value(comparison.left)
        return (-difference if comparison.relation in _FLIPPED else difference) % _PRIME

    def value(self, form: fm.Form) -> int:
        return self._unreduced(form) % _PRIME

    def _unreduced(self, form: fm.Form) -> int:
        """A statement counts as 1 or 0 would, so that the connectives are arithmetic too."""
        if isinstance(form, fm.Binding):
            return self._over_range(form)
        if isinstance(form, fm.Expectation):
            return self._expectation(form)
        if isinstance(form, fm.Compare):
            relation, difference = _FLIPPED.get(form.relation, form.relation), self.difference(form)
            is_symmetric = relation in ("=", "!=")
            return _arbitrary(relation, difference**2 % _PRIME if is_symmetric else difference)
        parts = [self.value(child) for child in fm.children(form)]
        match form:
            case fm.Number(value):
                return value.numerator * _inverse(value.denominator)
            case fm.Use(symbol):
                return self._use(symbol, tuple(parts))
            case fm.Apply(operation):
                return _applied(operation, parts)
            case fm.Power(_, exponent):
                return pow(parts[0] if exponent >= 0 else _inverse(parts[0]), abs(exponent), _PRIME)
            case fm.Shorthand():
                return parts[0]
            case fm.If():
                return parts[0] * parts[1] + (1 - parts[0]) * parts[2]
            case fm.Not():
                return 1 - parts[0]
            case fm.Logic("and"):
                return parts[0] * parts[1]
            case fm.Logic("or"):
                return 1 - (1 - parts[0]) * (1 - parts[1])
            case fm.Logic("->"):
                return 1 - parts[0] * (1 - parts[1])
            case fm.Always():
                return parts[0]
        return _arbitrary(type(form).__name__, *parts)

    def _use(self, symbol: Symbol, arguments: tuple[int, ...]) -> int:
        if isinstance(symbol, Variable) and symbol in self.bound:
            return _arbitrary(self.bound[symbol], *arguments) if arguments else self.bound[symbol]
        outcome = self.outcome if symbol.random else 0
        if _is_variable(symbol):
            self.variables[symbol] = None
            return _arbitrary(_kind(symbol), self.labels.get(symbol, 0), outcome, *arguments)
        key = symbol, arguments, outcome
        if key not in self.known:
            if (body := _abbreviated(symbol)) and len(arguments) == len(symbol.parameters):
                variables = (binder.variable for binder in symbol.parameters)
                values = dict(zip(variables, arguments, strict=True))
                self.known[key] = replace(self, bound=values).value(body)
            else:
                self.known[key] = _arbitrary(self._meaning(symbol), outcome, *arguments)
        return self.known[key]

    def _meaning(self, symbol: Symbol) -> int:
        if not self.inside:
            return meaning(symbol)
        if symbol not in self.known:
            self.known[symbol] = _meaning(symbol, self.inside)
        return self.known[symbol]

    def _over_range(self, form: fm.Binding) -> int:
        ends = [self.value(end) for end in form.binder.bounds]
        first, second = (self._at(form.binder, ends, place).value(form.body) for place in (0, 1))
        if isinstance(form, fm.Optimum):
            return _arbitrary(form.reduction, first, second, *map(self.value, form.entry))
        if not isinstance(form, fm.Reduce):
            return _arbitrary(type(form).__name__, first, second, *ends)
        if form.reduction != "sum":
            return _arbitrary(form.reduction, first, second, *ends)
        weight = _arbitrary("weight", *ends)
        return weight * first + (ends[1] - ends[0] + 1 - weight) * second

    def _at(self, binder: Binder, ends: list[int], place: int) -> "_Point":
        index = _arbitrary("index", place, *ends)
        return replace(self, bound={**self.bound, binder.variable: index})

    def _expectation(self, form: fm.Expectation) -> int:
        past = (self.outcome, self.value(form.given)) if form.given else ()
        outcomes = (_arbitrary("outcome", place, *past) for place in (0, 1))
        first, second = (replace(self, outcome=outcome).value(form.body) for outcome in outcomes)
        chance = _arbitrary("chance", *past)
        return chance * first + (1 - chance) * second


def _applied(operation: str, arguments: list[int]) -> int:
    match operation, arguments:
        case "+", [left, right]:
            return left + right
        case "-", [left, right]:
            return left - right
        case "*", [left, right]:
            return left * right
        case "/", [left, right]:
            return left * _inverse(right)
        case "neg", [operand]:
            return -operand
        case "min" | "max", _:
            return _arbitrary(operation, *sorted(arguments))
    return _arbitrary(operation, *arguments)


def _abbreviated(symbol: Symbol) -> fm.Form | None:
    """What the symbol stands for, if it can simply be written out."""
    if isinstance(symbol, Definition):
        return None if symbol.counter else symbol.body
    return symbol.body if isinstance(symbol, Quantity) and symbol.role == "computed" else None


def _is_variable(symbol: Symbol) -> bool:
    return symbol.role == "adversary" if isinstance(symbol, Quantity) else type(symbol) is Variable


def _kind(symbol: Symbol) -> tuple[int, bool]:
    return len(symbol.parameters), symbol.random


def _asserted(
    statement: fm.Form, premises: tuple[fm.Form, ...]
) -> Iterator[tuple[fm.Form, tuple[fm.Form, ...]]]:
    """Each part of the statement, with the premises that it stands under."""
    for part in conjuncts(statement):
        match part:
            case fm.ForAll(_, body) | fm.Always(body):
                yield from _asserted(body, premises)
            case fm.Logic("->", premise, body):
                yield from _asserted(body, (*premises, premise))
            case _:
                yield part, premises


def _is_bare(form: fm.Form) -> bool:
    """Whether it only compares variables and numerals, or their sums, products or extremes."""
    match form:
        case fm.Use(symbol):
            return _is_variable(symbol)
        case fm.Number() | fm.Compare() | fm.Reduce() | fm.Apply("+" | "-" | "neg"):
            return all(map(_is_bare, fm.children(form)))
    return False


def _arbitrary(*parts: Hashable) -> int:
    return hash(parts) % _PRIME


def _inverse(value: int) -> int:
    return pow(value, -1, _PRIME) if value % _PRIME else 0


def _as_fraction(residue: int) -> Fraction | None:
    """The small fraction that has this residue, if there is one."""
    nearest = Fraction(residue, _PRIME).limit_denominator(_LARGEST_FACTOR)
    numerator = residue * nearest.denominator - nearest.numerator * _PRIME
    return Fraction(numerator, nearest.denominator) if abs(numerator) < _LARGEST_FACTOR else None
