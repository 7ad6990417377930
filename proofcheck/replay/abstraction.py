"""Takes an engine's obligation down to arithmetic and logic over plain variables.

Z3 knows that equal arguments give equal values, and what an `if` is. Once each such term is a
variable, whichever of those facts the obligation needs must be put in as premises.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import combinations, permutations
from typing import NamedTuple

from proofcheck.certify.shapes import arguments, function_of, head_of
from proofcheck.kernel.arithmetic import constant, literal_power
from proofcheck.kernel.terms import BOOL, App, Lam, Term, Type, Var, app, lam, op, operator_of, var
from proofcheck.program.translation.shapes import is_number

_ALWAYS = {"+", "-", "neg", "real", "<", "<=", ">", ">=", "!=", "and", "or", "not", "->"}
MOST_EQUATED = 14


def is_interpreted(term: Term, is_linear: bool) -> bool:
    name, args = operator_of(term), arguments(term)
    if name == "=":
        return is_number(args[0])
    if name == "*":
        return not is_linear or any(constant(each) is not None for each in args)
    return (
        name in _ALWAYS
        or constant(term) is not None
        or (not is_linear and bool(literal_power(term)))
    )


class Abstraction:
    """`atoms` has the variable that stands for each unknown term, numbered as they are met."""

    def __init__(self, is_linear: bool) -> None:
        self.atoms: dict[Term, Var] = {}
        self._is_linear = is_linear
        self._done: dict[Term, Term] = {}

    def of(self, term: Term) -> Term:
        if term not in self._done:
            if constant(term) is not None:
                self._done[term] = term
            elif is_interpreted(term, self._is_linear):
                self._done[term] = app(head_of(term), *map(self.of, arguments(term)))
            else:
                self._done[term] = self.atoms[term] = var(f"a{len(self.atoms):04}", term.type)
        return self._done[term]


class SideFact(NamedTuple):
    """It is the `rule` at the `values`. A congruence has its function, and then pairs of terms."""

    statement: Term
    rule: str
    values: tuple[Term, ...]


def implication(premises: Sequence[Term], conclusion: Term) -> Term:
    return reduce(lambda rest, premise: op("->", premise, rest), reversed(premises), conclusion)


@lru_cache(maxsize=1 << 14)
def parted(term: Term) -> tuple[Term, tuple[Term, ...]]:
    """The term as a function, which has no free variable, of its largest closed parts."""
    holes: list[tuple[Var, Term]] = []

    def cut(part: Term, bound: frozenset[Var]) -> Term:
        if not bound.isdisjoint(part.free):
            return outline(part, bound)
        holes.append((var(f"~hole{len(holes)}", part.type), part))
        return holes[-1][0]

    def outline(part: Term, bound: frozenset[Var]) -> Term:
        if isinstance(part, Lam) and part.type.argument:
            variable = var(f"~inner{len(bound)}", part.type.argument)
            return lam(variable, cut(app(part, variable), bound | {variable}))
        if power := literal_power(part):
            return op("^", cut(power[0], bound), arguments(part)[1])
        if isinstance(part, App):
            head = cut(part.head, bound) if part.head.free else part.head
            return app(head, *(cut(each, bound) for each in part.args))
        return part

    body = outline(term, frozenset())
    return function_of([each for each, _ in holes], body), tuple(each for _, each in holes)


class SideFacts:
    """All that might be needed, for statements that are read with `is_linear`."""

    def __init__(self, statements: Sequence[Term], is_linear: bool) -> None:
        self._is_linear = is_linear
        self._facts: dict[Term, SideFact] = {}
        self._seen: set[Term] = set()
        self._alike = defaultdict[tuple[Term, Type], list[Term]](list)
        self._functions = defaultdict[Type, list[Term]](list)
        # The types of functions that are said to be equal, or are chosen between.
        self._equated: dict[Type, None] = {}
        self._paired: dict[tuple[Term, Term], bool] = {}
        for each in statements:
            self._meet(each)

    def of_meanings(self) -> list[SideFact]:
        """What each `if` and each equation between statements means."""
        return [each for each in self._facts.values() if each.rule != "congruence"]

    def with_congruences(self) -> list[SideFact]:
        for type in self._equated:
            for fact in _equivalences(self._functions[type][:MOST_EQUATED]):
                self._facts[fact.statement] = fact
        for (_, type), group in list(self._alike.items()):
            if type in self._equated or not type.argument:
                pairs = permutations if type in self._equated else combinations
                for first, second in pairs(group, 2):
                    self._may_be_equal(first, second)
        return list(self._facts.values())

    def _meet(self, term: Term) -> None:
        if term in self._seen:
            return
        self._seen.add(term)
        name, parts = operator_of(term), arguments(term)
        if term.type.argument:
            self._functions[term.type].append(term)
        if name == "if":
            condition, then, otherwise = parts
            cases = ((condition, then), (op("not", condition), otherwise))
            both = op("and", *(op("->", when, op("=", term, value)) for when, value in cases))
            self._add(SideFact(both, "choose_cases", parts))
            self._equated |= {term.type: None} if term.type.argument else {}
        elif name == "=" and parts[0].type is BOOL:
            same = op("and", op("->", *parts), op("->", *parts[::-1]))
            self._add(
                SideFact(
                    op("and", op("->", term, same), op("->", same, term)), "equal_truths", parts
                )
            )
        elif name == "=" and parts[0].type.argument:
            self._equated[parts[0].type] = None
        elif isinstance(term, App | Lam) and not is_interpreted(term, self._is_linear):
            function, parts = parted(term)
            self._alike[function, term.type].append(term)
        for part in parts if constant(term) is None else ():
            self._meet(part)

    def _add(self, fact: SideFact) -> None:
        self._facts[fact.statement] = fact
        self._meet(fact.statement)

    def _may_be_equal(self, first: Term, second: Term) -> bool:
        """If so, the facts that could show it are put in."""
        if (first, second) not in self._paired:
            is_free = not first.type.argument or first.type in self._equated
            self._paired[first, second] = self._congruent(first, second) or is_free
        return self._paired[first, second]

    def _congruent(self, first: Term, second: Term) -> bool:
        if not all(
            isinstance(e, App | Lam) and e in self._alike.get((parted(e)[0], e.type), ())
            for e in (first, second)
        ):
            return False
        (function, ours), (other, theirs) = parted(first), parted(second)
        pairs = list(zip(ours, theirs, strict=False))
        differing = [(a, b) for a, b in pairs if a is not b]
        if function is not other or not all(self._may_be_equal(*each) for each in differing):
            return False
        statement = implication([op("=", *each) for each in differing], op("=", first, second))
        self._add(
            SideFact(statement, "congruence", (function, *(e for pair in pairs for e in pair)))
        )
        return True


def _equivalences(terms: Sequence[Term]) -> Iterator[SideFact]:
    for a in terms:
        yield SideFact(op("=", a, a), "@eq_refl _", (a,))
    for a, b in permutations(terms, 2):
        yield SideFact(op("->", op("=", a, b), op("=", b, a)), "@eq_sym _", (a, b))
    for a, b, c in permutations(terms, 3):
        chained = implication([op("=", a, b), op("=", b, c)], op("=", a, c))
        yield SideFact(chained, "@eq_trans _", (a, b, c))
