"""Writes a sum over a vector's entries as the inner product, norm or set that it was read from."""

from collections.abc import Callable

from proofcheck.program import forms as fm
from proofcheck.syntax import expressions as ex


def with_vectors(form: fm.Form, text: Callable[[fm.Form], ex.Expr]) -> ex.Expr | None:
    """None if it was not written with vectors, or if its entries are no longer a vector's."""

    def call(like: ex.Call, index: fm.Binder, *entries: fm.Form) -> ex.Expr | None:
        vectors = [_vector(text(entry), index.variable.name) for entry in entries]
        found = tuple(filter(None, vectors))
        return ex.Call(like.name, found, spelling=like.spelling) if all(vectors) else None

    match form.shorthand, form:
        case ex.Call("dot") as like, fm.Reduce("sum", index, fm.Apply("*", entries)):
            return call(like, index, *entries)
        case ex.Call("norm1" | "norminf") as like, fm.Reduce(_, index, fm.Apply("abs", entries)):
            return call(like, index, *entries)
        case ex.Call("norm") as like, fm.Reduce("sum", index, fm.Power(entry)):
            norm = call(like, index, entry)
            return norm and ex.Power(norm, 2)
        case ex.Call("norm") as like, fm.Apply("sqrt", (fm.Reduce("sum", index, fm.Power(entry)),)):
            return call(like, index, entry)
        case ex.Member(_, region), _:
            return _member(form, region, text)
        case ex.Expr(), fm.Lambda(index, fm.If(_, entry)):
            return _vector(text(entry), index.variable.name)
    return None


def _member(form: fm.Form, region: ex.Expr, text: Callable[[fm.Form], ex.Expr]) -> ex.Expr | None:
    match region, form:
        case ex.Call("simplex"), fm.Logic(_, fm.ForAll(index, fm.Compare(entry)), _):
            region = ex.Call("simplex", (text(index.high),))
        case ex.Call("ball"), fm.Compare(
            fm.Apply("sqrt", (fm.Reduce(_, index, fm.Power(entry)),)), _, radius
        ):
            region = ex.Call("ball", (text(radius),))
        case ex.Call("box"), fm.ForAll(
            index, fm.Logic(_, fm.Compare(low, _, entry), fm.Compare(_, _, high))
        ):
            region = ex.Call("box", (text(low), text(high)))
        case ex.Name(), fm.Use(fm.Variable(name), (fm.Lambda(index, fm.If(_, entry)),)):
            region = ex.Name(name)
        case _:
            return None
    vector = _vector(text(entry), index.variable.name)
    return vector and ex.Member(vector, region)


def _vector(entry: ex.Expr, index: str) -> ex.Expr | None:
    """The vector that has this entry at that index."""

    def is_scalar(part: ex.Expr) -> bool:
        return index not in ex.free_names(part)

    parts: tuple[ex.Expr, ...]
    match entry:
        case ex.Number(0):
            return entry
        case ex.Index(name, (*earlier, last)) | ex.Call(name, (*earlier, last)):
            is_entry = last == ex.Name(index) and all(map(is_scalar, earlier))
            if not is_entry or (earlier and isinstance(entry, ex.Call)):
                return None
            return ex.Index(name, tuple(earlier)) if earlier else ex.Name(name)
        case ex.EntryAt(vector, ex.Name(name)) if name == index and is_scalar(vector):
            return vector
        case ex.Binary("*", scalar, vector) if is_scalar(scalar):
            parts = (vector,)
        case ex.Binary("*" | "/", vector, scalar) if is_scalar(scalar):
            parts = (vector,)
        case ex.Binary("+" | "-", left, right) | ex.Conditional(left, _, right):
            parts = (left, right)
        case ex.Negate(vector) | ex.Expectation(vector) | ex.Big("sum", vector):
            parts = (vector,)
        case _:
            return None
    vectors = {id(part): _vector(part, index) for part in parts}
    whole = ex.map_children(entry, lambda part: vectors.get(id(part)) or part)
    return whole if all(vectors.values()) and is_scalar(whole) else None
