"""Finds the parts of a link's right side that are new, for highlighting."""

from proofcheck.syntax import expressions as ex

# A term or a factor, with the sign before it.
Operand = tuple[str, ex.Expr]


def changed_parts(old: ex.Expr, new: ex.Expr) -> tuple[ex.Expr, ...]:
    """Nodes of `new`. There are none if all of it is new, since then no part stands out."""
    parts = _changed(old, new)
    return () if any(part is new for part in parts) else tuple(parts)


def _changed(old: ex.Expr, new: ex.Expr) -> list[ex.Expr]:
    if old == new:
        return []
    for operators in ("+-", "*"):
        before, after = _operands(old, operators), _operands(new, operators)
        if len(before) > 1 or len(after) > 1:
            parts = _among(before, after)
            if not _is_all_of(parts, [operand for _, operand in after]):
                return parts
    if _same_head(old, new):
        pairs = zip(ex.children(old), ex.children(new), strict=True)
        parts = [part for pair in pairs for part in _changed(*pair)]
        if not (isinstance(new, ex.Binary) and _is_all_of(parts, list(ex.children(new)))):
            return parts
    return [new]


def _among(before: list[Operand], after: list[Operand]) -> list[ex.Expr]:
    """Each new operand is compared with an old one of its shape, if one is left over."""
    unused, fresh = list(before), []
    for signed in after:
        if signed in unused:
            unused.remove(signed)
        else:
            fresh.append(signed)
    parts = []
    for sign, operand in fresh:
        candidates = (each for each in unused if each[0] == sign and _same_head(each[1], operand))
        alike = next(candidates, None)
        if alike is None:
            parts.append(operand)
        else:
            unused.remove(alike)
            parts += _changed(alike[1], operand)
    return parts


def _is_all_of(parts: list[ex.Expr], operands: list[ex.Expr]) -> bool:
    return all(any(part is operand for part in parts) for operand in operands)


def _operands(expr: ex.Expr, operators: str) -> list[Operand]:
    if isinstance(expr, ex.Binary) and expr.operator in operators:
        return [*_operands(expr.left, operators), (expr.operator, expr.right)]
    return [(operators[0], expr)]


def _same_head(old: ex.Expr, new: ex.Expr) -> bool:
    """Whether they differ only inside. An entry such as x[t,i] changes as a whole."""
    if isinstance(new, ex.Index | ex.Name | ex.Number):
        return False
    if isinstance(old, ex.Big) and isinstance(new, ex.Big) and old.binders != new.binders:
        return False
    return ex.map_children(old, lambda _: ex.Hole()) == ex.map_children(new, lambda _: ex.Hole())
