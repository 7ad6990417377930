"""Lists a file's hypotheses, each with the file as it would be without it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import Position


@dataclass(frozen=True)
class Droppable:
    """One comparison or other part of what is assumed, which can be dropped on its own.

    `name` is that of its `assume`. `owner` is the result that assumes it, or None for the file.
    """

    statement: ex.Expr
    name: str | None
    owner: str | None
    position: Position
    without: tree.Document = field(repr=False, compare=False)


def hypotheses_in(document: tree.Document) -> Iterator[Droppable]:
    """In the file's order: conditions of `given`, `assume` lines, and premises before `->`."""
    for item in document.items:
        if isinstance(item, tree.Given | tree.Assume):
            for part, rest in _item_parts(item):
                without = document.replacing(item, rest)
                yield Droppable(part, _name(item), None, item.position, without)
        elif isinstance(item, tree.Lemma):
            yield from _own_hypotheses(document, item)


def _own_hypotheses(document: tree.Document, lemma: tree.Lemma) -> Iterator[Droppable]:
    for item in lemma.context:
        for part, rest in () if isinstance(item, tree.Define) else _item_parts(item):
            context = tuple(rest if each is item else each for each in lemma.context)
            without = document.replacing(lemma, replace(lemma, context=context))
            yield Droppable(part, _name(item), lemma.name, item.position, without)
    for part, statement in _premise_parts(lemma.statement):
        without = document.replacing(lemma, replace(lemma, statement=statement))
        yield Droppable(part, None, lemma.name, lemma.position, without)


def _name(item: tree.Item) -> str | None:
    return item.name if isinstance(item, tree.Assume) else None


def _item_parts(
    item: tree.Given | tree.Assume,
) -> Iterator[tuple[ex.Expr, tree.Given | tree.Assume]]:
    if isinstance(item, tree.Assume):
        for part, rest in parts_of(item.statement):
            yield part, replace(item, statement=rest or _emptied(item.statement))
        return
    for place, condition in enumerate(item.conditions):
        before, after = item.conditions[:place], item.conditions[place + 1 :]
        for part, rest in parts_of(condition):
            yield part, replace(item, conditions=(*before, *([rest] if rest else []), *after))


def _emptied(statement: ex.Expr) -> ex.Expr:
    """It says nothing, but a line can still cite it, with values for its variables."""
    match statement:
        case ex.ForAll(body):
            return replace(statement, body=_emptied(body))
        case ex.Logic("->", _, right):
            return replace(statement, right=_emptied(right))
    return ex.Compare((ex.ZERO, ex.ZERO), ("=",))


def _premise_parts(statement: ex.Expr) -> Iterator[tuple[ex.Expr, ex.Expr]]:
    """Each part of a premise, with the statement that lacks it."""
    match statement:
        case ex.ForAll(body):
            for part, stronger in _premise_parts(body):
                yield part, replace(statement, body=stronger)
        case ex.Logic("->", premise, conclusion):
            for part, rest in parts_of(premise):
                yield part, replace(statement, left=rest) if rest else conclusion
            for part, stronger in _premise_parts(conclusion):
                yield part, replace(statement, right=stronger)


def parts_of(statement: ex.Expr) -> Iterator[tuple[ex.Expr, ex.Expr | None]]:
    """Each conjunct of the statement, with what the statement says besides, if anything."""
    match statement:
        case ex.Compare(operands, operators):
            for place in range(len(operators)):
                before = _chain(statement, 0, place)
                after = _chain(statement, place + 1, len(operators))
                link = ex.Compare(operands[place : place + 2], (operators[place],))
                yield link, _both(before, after)
        case ex.Logic("and", left, right):
            yield from ((part, _both(rest, right)) for part, rest in parts_of(left))
            yield from ((part, _both(left, rest)) for part, rest in parts_of(right))
        case ex.Logic("->", _, right):
            for part, rest in parts_of(right):
                yield replace(statement, right=part), rest and replace(statement, right=rest)
        case ex.ForAll(body):
            for part, rest in parts_of(body):
                yield replace(statement, body=part), rest and replace(statement, body=rest)
        case ex.Member(_, region) if size := ex.dimension_of(region):
            # The vector keeps its length, without which nothing could be said of it.
            if not ex.space_dimension(region):
                yield statement, replace(statement, region=ex.power(ex.Name("R"), size))
        case _:
            yield statement, None


def _chain(chain: ex.Compare, start: int, stop: int) -> ex.Expr | None:
    if start == stop:
        return None
    operands, operators = chain.operands[start : stop + 1], chain.operators[start:stop]
    return replace(chain, operands=operands, operators=operators)


def _both(left: ex.Expr | None, right: ex.Expr | None) -> ex.Expr | None:
    if left and right:
        return ex.Logic("and", left, right, position=left.position)
    return left or right
