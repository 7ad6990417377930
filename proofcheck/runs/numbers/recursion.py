"""Recognises the recursive definitions that can be evaluated without recursing."""

from proofcheck.runs.execution.model import ONE
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree

_NESTING = ex.Big | ex.ForAll | ex.Expectation | ex.Probability


def counter_of(definition: tree.Define) -> str | None:
    """The parameter that a recursion counts down, if it passes the others on unchanged."""
    match definition.body:
        case ex.Conditional(_, ex.Compare((ex.Name(counter), ex.Number(0)), ("<=",)), step):
            names = [ex.Name(parameter.name) for parameter in definition.parameters]
            earlier = tuple(ex.Binary("-", n, ONE) if n.name == counter else n for n in names)
            parts = list(ex.walk(step))
            uses = {ex.children(part) for part in parts if _is_use(part, definition)}
            # Under a binder the same name may mean something else, and under E another outcome.
            nested = (part for part in parts if isinstance(part, _NESTING))
            hidden = any(definition.name in ex.free_names(part) for part in nested)
            return counter if uses == {earlier} and not hidden else None
    return None


def closed_form(definition: tree.Define, counter: str) -> ex.Expr | None:
    """The recursion as a sum or a product, if each step adds a term or multiplies by one."""
    match definition.body:
        case ex.Conditional(base, _, ex.Binary("+" | "*" as operator, left, right)):
            earlier, term = (left, right) if _is_use(left, definition) else (right, left)
            plain = definition.name not in ex.free_names(term)
            if _is_use(earlier, definition) and plain and counter not in ex.free_names(base):
                steps = (ex.Binder(counter, ONE, ex.Name(counter)),)
                terms = ex.Big("sum" if operator == "+" else "prod", term, steps)
                return ex.Binary(operator, base, terms)
    return None


def _is_use(expr: ex.Expr, definition: tree.Define) -> bool:
    return isinstance(expr, ex.Index | ex.Call) and expr.name == definition.name
