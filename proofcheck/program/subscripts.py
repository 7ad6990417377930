"""How the undeclared names of a claim are read. One that could mean two things is refused."""

import re
from collections.abc import Iterator, Sequence, Set

from proofcheck.program.reading.names import factors_of, product_text
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import FUNCTIONS
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import greek

_CONSTANTS = ("pi", "inf", "infty", "infinity", "oo")


def with_indices(statements: Sequence[ex.Expr]) -> list[ex.Expr]:
    """A subscript that is a bound index is an index. So are all other subscripts of that name."""
    stems = {stem for text in statements for stem in _families(text, frozenset())}
    return [_indexed(text, stems, frozenset()) for text in statements]


def _inside(expr: ex.Expr, bound: frozenset[str]) -> frozenset[str]:
    binders = expr.binders if isinstance(expr, ex.Binding | ex.With) else ()
    return bound.union(binder.name for binder in binders)


def _subscripts(name: str, bound: frozenset[str]) -> tuple[str, list[str]]:
    """`x_t_i` has the subscripts t and i, as has `x_ti` where both are bound. `x1` has 1."""
    stem, *parts = re.sub(r"(?<=[^\W\d_])(?=\d+$)", "_", name).split("_")
    if not (stem and all(parts)):
        return name, []
    subscripts: list[str] = []
    for part in parts:
        subscripts += list(part) if part not in bound and bound.issuperset(part) else [part]
    return stem, subscripts


def _families(expr: ex.Expr, bound: frozenset[str]) -> Iterator[str]:
    if isinstance(expr, ex.Name | ex.Index) and expr.name not in bound:
        stem, subscripts = _subscripts(expr.name, bound)
        if bound.intersection(subscripts) or (isinstance(expr, ex.Index) and not subscripts):
            yield stem
    for child in ex.children(expr):
        yield from _families(child, _inside(expr, bound))


def _indexed(expr: ex.Expr, stems: set[str], bound: frozenset[str]) -> ex.Expr:
    inner = _inside(expr, bound)
    expr = ex.map_children(expr, lambda child: _indexed(child, stems, inner))
    if not isinstance(expr, ex.Name | ex.Index) or expr.name in bound:
        return expr
    stem, subscripts = _subscripts(expr.name, bound)
    # A word, as in `x_max`, makes another name.
    is_index = all(index in bound or index.isdigit() or len(index) == 1 for index in subscripts)
    if not subscripts or stem not in stems or not is_index:
        return expr
    indices = (parse_expression(index, expr.position) for index in subscripts)
    return ex.Index(stem, (*indices, *ex.children(expr)), position=expr.position)


def refuse_doubtful_names(
    variables: Sequence[tree.Variable],
    hypotheses: Sequence[ex.Expr],
    statement: ex.Expr,
    declared: Set[str],
) -> None:
    """Read as any real, `pi` or `nk` would get a true claim refuted, and `xi` a false one proved.

    A name that is `declared` with a sort, or is set equal to something, is meant as a name.
    """
    comparisons = (fact for fact in hypotheses if isinstance(fact, ex.Compare))
    sides = (side for fact in comparisons if fact.operators == ("=",) for side in fact.operands)
    defined = {side.name for side in sides if isinstance(side, ex.Name)}
    parts = [part for text in (*hypotheses, statement) for part in ex.walk(text)]
    bound = frozenset[str]().union(*(_inside(part, frozenset()) for part in parts))
    names = {*bound, *(variable.name for variable in variables)}
    families = {variable.name for variable in variables if variable.indices}
    for variable in variables:
        name = variable.name
        if name in defined or name in declared:
            continue
        if name in bound and variable.sort == "integer" and name not in ex.free_names(statement):
            _refuse_lone_index(variable, hypotheses)
        if name in _CONSTANTS and not variable.indices:
            advice = "Write a number for it, or use another name for a variable."
            raise InputError(f"`{name}` is no constant here. {advice}", variable.position)
        if "_" in name and name.replace("_", "") in names:
            _refuse(variable, name.replace("_", ""))
        factors = factors_of(name, (names | FUNCTIONS.keys()) - {name})
        if factors and not families.intersection(factors[:-1]):
            _refuse(variable, product_text(factors))
        is_two_letters = len(name) == 2 and name.isalpha() and greek(name) == name
        if is_two_letters and _has_coefficient(parts, name):
            _refuse(variable, "*".join(name))
        if len(name) == 2 and name[1] in bound and not variable.indices:
            _refuse(variable, f"{name[0]}[{name[1]}]")
        if factors:
            _refuse(variable, f"{factors[0]}[{','.join(factors[1:])}]")


def _has_coefficient(parts: Sequence[ex.Expr], name: str) -> bool:
    """Whoever leaves out the sign in `2nk` leaves out the one in `nk` too."""
    products = (part for part in parts if part.spelling == "juxtaposed")
    return any(name in ex.free_names(product) for product in products)


def _refuse_lone_index(variable: tree.Variable, hypotheses: Sequence[ex.Expr]) -> None:
    """`p[i] >= 0` is about one entry, but beside a sum over i it is surely meant of all."""
    name = variable.name
    for hypothesis in (fact for fact in hypotheses if name in ex.free_names(fact)):
        entries = (part for part in ex.walk(hypothesis) if isinstance(part, ex.Index))
        if any(name in ex.free_names(entry) for entry in entries):
            message = (
                f"is this meant for every `{name}`? Add its range, as in `for {name} in 1..n`. "
                "For one entry, use another name for its index."
            )
            raise InputError(message, hypothesis.position)


def _refuse(variable: tree.Variable, likely: str) -> None:
    message = (
        f"is `{variable.name}` meant as `{likely}`? Write that, or use another name for a variable."
    )
    raise InputError(message, variable.position)
