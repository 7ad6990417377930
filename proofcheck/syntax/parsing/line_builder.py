"""Builds what one logical line says. parser.py then joins lines into items and proofs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from lark import Token, v_args

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.parsing.binders import (
    Entry,
    Sorted,
    distinct,
    is_range,
    not_a_vector,
    plain_binders,
)
from proofcheck.syntax.parsing.builder import (
    ExpressionBuilder,
    operator,
    plain_name,
    stem_of,
    with_span,
)
from proofcheck.syntax.parsing.subscripts import indexed_by
from proofcheck.syntax.printer import subject_of

Reasons = tuple[tree.Reason, ...]
Binders = tuple[ex.Binder, ...]


@dataclass(frozen=True)
class Header(tree.Line):
    """The first line of a result. The statement may come later, after `show`."""

    modifiers: tuple[str, ...]
    kind: str
    name: str
    statement: ex.Expr | None
    proof: tuple[tree.Step, ...]


@dataclass(frozen=True)
class Show(tree.Line):
    statement: ex.Expr
    proof: tuple[tree.Step, ...]


@dataclass(frozen=True)
class Links(tree.Line):
    """A line of a chain. Only a chain's first line has a left side."""

    left: ex.Expr | None
    rest: tuple[tuple[str, ex.Expr], ...]
    reasons: Reasons


def _proof(reasons: Reasons | None) -> tuple[tree.Step, ...]:
    if reasons is None:
        return ()
    return (tree.By(reasons, position=reasons[0].position, end_line=reasons[-1].position.line),)


@v_args(wrapper=with_span)
class LineBuilder(ExpressionBuilder):
    def module(self, token: Token) -> str:
        return str(token)

    def import_(self, *names: str) -> tree.Import:
        return tree.Import(names)

    def withhold(self, name: ex.Name) -> tree.Withhold:
        return tree.Withhold(name.name)

    def label(self, token: Token) -> str:
        return plain_name(token.rstrip(":").strip())

    def given(self, *parts: Entry | tuple[Entry, ...]) -> tree.Given:
        """The ranges after a `for` belong to the names since the last ranges."""
        variables, conditions, word = [], list[ex.Expr](), ""
        for entries, ranges in _groups(parts):
            by_name = {binder.name: binder for binder in ranges}
            # Where each range is that of an index in brackets, `L_t` is only a name.
            has_subscripts = not by_name.keys() <= _bracketed_indices(entries)
            declared = []
            for place, each in enumerate(entries):
                word, entry = (each.word, each.entry) if isinstance(each, Sorted) else (word, each)
                if isinstance(entry, ex.Binder):
                    raise InputError("a typed name needs a `given` of its own.", entry.position)
                if word == "vector":
                    member = _in_next_set(entry, entries[place:])
                    declared.append(_declared_vector(member, by_name, has_subscripts))
                    *rows, _ = declared[-1].indices
                    quantified = ex.ForAll(member, tuple(rows), position=entry.position)
                    if not ex.space_dimension(member.region):
                        conditions.append(quantified if rows else member)
                    continue
                if isinstance(entry, ex.Member):
                    raise not_a_vector(entry)
                declared.append(_declared(entry, word, by_name, has_subscripts))
                if isinstance(entry, ex.Compare):
                    indices = declared[-1].indices
                    quantified = ex.ForAll(entry, indices, position=entry.position)
                    conditions.append(quantified if indices else entry)
            _all_used(by_name, [index for variable in declared for index in variable.indices])
            variables += declared
        return tree.Given(tuple(variables), tuple(conditions))

    def given_typed(self, *binders: ex.Binder) -> tree.Given:
        variables = (tree.Variable(b.name, b.sort, position=b.position) for b in binders)
        return tree.Given(tuple(variables), ())

    def process(self, name: ex.Name, binders: Binders) -> tree.Process:
        return tree.Process(name.name, binders)

    def assume(self, label: str | None, statement: ex.Expr) -> tree.Assume:
        return tree.Assume(label, statement)

    def define(self, definition: tree.Define, ranges: Binders | None) -> tree.Define:
        by_name = {binder.name: binder for binder in ranges or ()}
        if by_name and not definition.parameters:
            head = ex.Name(definition.name, position=definition.position)
            entry = _declared(head, "real", by_name, has_subscripts=True)
            definition = replace(definition, name=entry.name, parameters=entry.indices)
        parameters = tuple(by_name.get(each.name, each) for each in definition.parameters)
        _all_used(by_name, list(parameters))
        return replace(definition, parameters=parameters)

    def plain_definition(self, name: ex.Name, sign: Token, body: ex.Expr) -> tree.Define:
        return self._definition(name, (), sign, body, indexed=True)

    def family_definition(self, name: ex.Name, *rest: Any) -> tree.Define:
        indices = tuple(ex.Binder(index.name, position=index.position) for index in rest[:-2])
        return self._definition(name, indices, rest[-2], rest[-1], indexed=True)

    def subscripted_definition(self, name: ex.Name, *rest: Any) -> tree.Define:
        return self.family_definition(replace(name, name=stem_of(name)), *rest)

    def function_definition(self, name: ex.Name, *rest: Any) -> tree.Define:
        return self._definition(name, rest[:-2], rest[-2], rest[-1], indexed=False)

    def _definition(
        self, name: ex.Name, parameters: Binders, sign: Token, body: ex.Expr, indexed: bool
    ) -> tree.Define:
        if operator(sign) != "=":
            raise InputError("a definition needs `=` here.", self.place(sign))
        return tree.Define(name.name, distinct(parameters), body, indexed, position=name.position)

    def parameter(self, name: ex.Name, sort: ex.Sort | None) -> ex.Binder:
        return ex.Binder(name.name, sort=sort or "real", position=name.position)

    def algorithm(self, name: ex.Name, binders: Binders) -> tree.Algorithm:
        return tree.Algorithm(name.name, binders, ())

    def lemma(
        self,
        modifier: Token | None,
        kind: Token,
        name: ex.Name,
        statement: ex.Expr | None,
        reasons: Reasons | None,
    ) -> Header:
        modifiers = tuple(modifier.split()) if modifier else ()
        return Header(modifiers, str(kind), name.name, statement, _proof(reasons))

    def show(self, statement: ex.Expr, reasons: Reasons | None) -> Show:
        return Show(statement, _proof(reasons))

    def have(self, label: str | None, statement: ex.Expr, reasons: Reasons | None) -> tree.Have:
        return tree.Have(label, statement, _proof(reasons))

    def case(self, condition: ex.Expr, reasons: Reasons | None) -> tree.Case:
        return tree.Case(condition, _proof(reasons))

    def otherwise(self, reasons: Reasons | None) -> tree.Case:
        return tree.Case(None, _proof(reasons))

    def induction(self, name: ex.Name, start: ex.Expr | None, down: Token | None) -> tree.Induction:
        return tree.Induction(name.name, start, down is not None)

    def closing(self, reasons: Reasons) -> tree.By:
        return tree.By(reasons)

    def more_links(self, *parts: Any) -> Links:
        rest = zip(map(operator, parts[:-1:2]), parts[1::2], strict=True)
        return Links(None, tuple(rest), parts[-1] or ())

    def bare(self, statement: ex.Expr, reasons: Reasons | None) -> Links | tree.Have | tree.By:
        match statement:
            case ex.Hole() if reasons is None:
                return tree.By((tree.Reason("?", position=statement.position),))
            case ex.Compare(operands, operators) if (
                "!=" not in operators and not statement.spelling
            ):
                rest = zip(operators, operands[1:], strict=True)
                return Links(operands[0], tuple(rest), reasons or ())
            case ex.Compare() | ex.Logic() | ex.Not() | ex.ForAll() | ex.Known():
                return tree.Have(None, statement, _proof(reasons))
        if reasons is not None:
            return tree.Have(None, statement, _proof(reasons))
        return Links(statement, (), ())

    def by(self, *reasons: tree.Reason) -> Reasons:
        return reasons

    def changed_entry(self, name: ex.Name, indices: tuple[ex.Expr, ...]) -> ex.Index:
        return ex.Index(name.name, indices, position=name.position)

    def changed_point(self, name: ex.Name, *arguments: ex.Expr | ex.Binder) -> ex.Expr:
        """An argument with a type, as in `f(m: integer)`, stands for all values of that type."""
        typed = tuple(each for each in arguments if isinstance(each, ex.Binder))
        plain = (ex.Name(each.name) if isinstance(each, ex.Binder) else each for each in arguments)
        return ex.ForAll(ex.Call(name.name, tuple(plain), position=name.position), typed)

    def change(self, target: ex.Expr, sign: Token, value: ex.Expr) -> ex.ForAll:
        if operator(sign) != "=":
            raise InputError("`with` needs `=` here.", self.place(sign))
        target, typed = (
            (target.body, target.binders) if isinstance(target, ex.ForAll) else (target, ())
        )
        return ex.ForAll(ex.Compare((target, value), ("=",), position=target.position), typed)

    def changes(self, *parts: Any) -> ex.With:
        """With a hole for its body."""
        *changes, ranges = parts
        listed = ex.changing(ex.Hole(), changes)
        return replace(listed, binders=distinct((*listed.binders, *(ranges or ()))))

    def grouped_with(self, _: Token, body: ex.Expr, changes: ex.With) -> ex.Expr:
        return _with(body, changes)

    def index_with(self, name: ex.Name, body: ex.Expr, changes: ex.With) -> ex.Expr:
        if name.name == "E":
            return _with(self.index(name, (body,), None), changes)
        return self.index(name, (_with(body, changes),), None)

    def call_with(self, name: ex.Name, body: ex.Expr, changes: ex.With) -> ex.Expr:
        if name.name == "Pr":
            return _with(self.call(name, (body,)), changes)
        return self.call(name, (_with(body, changes),))

    def citation(self, name: ex.Name, *instance: tree.Define | None) -> tree.Reason:
        bindings = tuple(binding for binding in instance if binding is not None)
        return tree.Reason(name.name, bindings, position=name.position)

    def unfolding(self, word: Token, name: ex.Name | None) -> tree.Reason:
        if name is None:
            return tree.Reason("definition", position=self.place(word))
        return tree.Reason(name.name, position=name.position)

    def derivative(self, word: Token, name: ex.Name | None, start: ex.Expr | None) -> tree.Reason:
        variable = name.name if name else None
        return tree.Reason("derivative", (), variable, start, position=self.place(word))

    def induction_reason(
        self, word: Token, name: ex.Name | None, start: ex.Expr | None, down: Token | None
    ) -> tree.Reason:
        variable = name.name if name else None
        position = self.place(word)
        return tree.Reason("induction", (), variable, start, down is not None, position=position)

    def numbered(self, number: Token) -> tree.Reason:
        return tree.Reason(str(number), position=self.place(number))

    def open_reason(self, mark: Token) -> tree.Reason:
        return tree.Reason("?", position=self.place(mark))

    def adversary(self, families: tuple[ex.Expr, ...]) -> tuple[str, tuple[ex.Expr, ...]]:
        return "adversary", families

    def policy(self, word: Token, families: tuple[ex.Expr, ...]) -> tuple[str, tuple[ex.Expr, ...]]:
        return "policy", families

    def table(self, chance: ex.Expr, binders: Binders) -> tuple[ex.Expr, ex.Binder]:
        if len(binders) > 1 or binders[0].low != ex.Number(Fraction(1)):
            message = "a table has one index, which counts from 1, as in `for r in 1..m`."
            raise InputError(message, binders[0].position)
        return chance, binders[0]

    def draw(
        self, action: ex.Expr, source: ex.Expr, table: tuple[ex.Expr, ex.Binder] | None
    ) -> tuple[str, tuple[ex.Node, ...]]:
        match source, table:
            case _, (chance, binder):
                return "draw", (action, tree.Table(source, chance, binder))
            case ex.Call("Bernoulli", (mean,)), _:
                return "draw", (action, tree.Bernoulli(mean))
        return "draw", (action, source)

    def assign(self, equation: ex.Expr) -> tuple[str, tuple[ex.Expr, ...]]:
        match ex.as_equation(equation):
            case ex.Compare(sides, ("=",)):
                return "assign", sides

        message = "a line of an algorithm is `adversary ...`, `draw ... from ...` or an equation."
        raise InputError(message, equation.position)


def _groups(
    parts: tuple[Entry | tuple[Entry, ...], ...],
) -> Iterator[tuple[list[Entry], Binders]]:
    """The entries of a `given` line, in groups, each with the ranges that follow it."""
    entries = [each for each in parts if not isinstance(each, tuple)]
    for listed in (each for each in parts if isinstance(each, tuple)):
        count = 1
        while count < len(listed) and _is_index(listed[count], entries):
            count += 1
        yield entries, plain_binders(listed[:count])
        entries = list(listed[count:])
    yield entries, ()


def _is_index(entry: Entry, declared: list[Entry]) -> bool:
    """`integer j` is one only if a family before it has that index. Otherwise it is a given."""
    if not isinstance(entry, Sorted):
        return isinstance(entry, ex.Binder) or is_range(entry)
    return any(entry.entry in ex.children(each) for each in _subjects(declared))


def _subjects(entries: list[Entry]) -> Iterator[ex.Expr]:
    texts = (each.entry if isinstance(each, Sorted) else each for each in entries)
    return (subject_of(each) for each in texts if isinstance(each, ex.Expr))


def _bracketed_indices(entries: list[Entry]) -> set[str]:
    families = (each for each in _subjects(entries) if not each.spelling)
    return set[str]().union(*(ex.free_names(e) for each in families for e in ex.children(each)))


_GIVEN_VECTOR = (
    "write `given vectors u, v in R^d`, `given vector p in simplex(k)` or "
    "`given vectors g[t] in R^d for t in 1..n`."
)


def _in_next_set(entry: ex.Expr, following: Sequence[Entry]) -> ex.Member:
    """In `vectors u, v in R^d`, both are in that set."""
    for each in following if isinstance(entry, ex.Name | ex.Index | ex.Member) else ():
        later = each.entry if isinstance(each, Sorted) else each
        if isinstance(later, ex.Member):
            return ex.Member(subject_of(entry), later.region, position=entry.position)
    raise InputError(_GIVEN_VECTOR, entry.position)


def _declared_vector(
    member: ex.Member, ranges: dict[str, ex.Binder], has_subscripts: bool
) -> tree.Variable:
    size = ex.dimension_of(member.region)
    if size is None or not isinstance(member.vector, ex.Name | ex.Index):
        raise InputError(_GIVEN_VECTOR, member.position)
    rows = _declared(member.vector, "real", ranges, has_subscripts)
    index = ex.fresh_name("i", {rows.name, *ranges, *ex.free_names(member)})
    entries = ex.Binder(index, ex.Number(Fraction(1)), size, position=member.position)
    return replace(rows, indices=(*rows.indices, entries))


def _declared(
    entry: ex.Expr, word: str, ranges: dict[str, ex.Binder], has_subscripts: bool
) -> tree.Variable:
    """The variable in `n`, `n >= 1`, `0 < gamma <= 1` or `p[i] >= 0`."""
    subject = subject_of(entry)
    if isinstance(subject, ex.Name) and has_subscripts:
        as_entry = indexed_by(subject, set(ranges))
        subject = as_entry if ex.free_names(as_entry) & ranges.keys() else subject
    sort = "integer" if word == "integer" else "real"
    match subject:
        case ex.Name(name):
            return tree.Variable(name, sort, (), word == "random", position=subject.position)
        case ex.Index(name, arguments) if all(isinstance(each, ex.Name) for each in arguments):
            names = [each for each in arguments if isinstance(each, ex.Name)]
            unbounded = (ex.Binder(each.name, position=each.position) for each in names)
            indices = distinct(tuple(ranges.get(each.name, each) for each in unbounded))
            return tree.Variable(name, sort, indices, word == "random", position=subject.position)
    message = "`given` declares names, as in `n >= 1`, `0 < gamma <= 1` or `p[i]`."
    raise InputError(message, entry.position)


def _all_used(ranges: dict[str, ex.Binder], indices: list[ex.Binder]) -> None:
    for binder in ranges.values():
        if binder not in indices:
            raise InputError(f"`{binder.name}` is not an index on this line.", binder.position)


def _with(body: ex.Expr, changes: ex.With) -> ex.With:
    return replace(changes, body=body, position=body.position)
