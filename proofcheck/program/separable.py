"""Recognises a function that is a sum over a vector's entries, and finds its coefficients."""

from dataclasses import dataclass
from functools import partial, reduce
from itertools import product
from typing import Literal

from proofcheck.program import forms as fm
from proofcheck.program.forms import Binder, Variable
from proofcheck.program.transforms import substituted

# A function of one entry x. "entropy" is x log x, with the value 0 at 0.
Shape = Literal["1", "x", "x^2", "sqrt x", "log x", "x log x", "entropy"]
# The coefficient of each shape.
Terms = dict[Shape, fm.Form]

_PRODUCTS: dict[frozenset[Shape], Shape] = {
    frozenset(["x"]): "x^2",
    frozenset(["x", "log x"]): "x log x",
}
_OF_AN_ENTRY: dict[str, Shape] = {"sqrt": "sqrt x", "log": "log x"}


class NotSeparable(Exception):
    """The form is no sum of the known shapes."""


@dataclass(frozen=True)
class Separator:
    """Takes apart functions of `point`, which is a number or else a vector over `index`."""

    point: Variable
    index: Binder | None

    @property
    def entry(self) -> fm.Form:
        return fm.Use(self.point, (fm.Use(self.index.variable),) if self.index else ())

    def at_index(self, binding: fm.Binding) -> fm.Form:
        """Its body at this index, if it runs over the same range."""
        if not self.index or binding.binder.bounds != self.index.bounds:
            raise NotSeparable
        return substituted(binding.body, {binding.binder.variable: fm.Use(self.index.variable)})

    def of_total(self, form: fm.Form) -> Terms:
        """The terms of each entry. The constant is for the whole, and not for each entry."""
        return self._terms(form, is_total=self.index is not None)

    def of_entry(self, form: fm.Form) -> Terms:
        return self._terms(form, is_total=False)

    def total_at(self, terms: Terms, entry: fm.Form) -> fm.Form:
        """The value of those terms at the point with that entry."""
        x_log_x = fm.apply("*", entry, fm.apply("log", entry))
        values: dict[Shape, fm.Form] = {
            "x": entry,
            "x^2": fm.Power(entry, 2),
            "sqrt x": fm.apply("sqrt", entry),
            "entropy": fm.If(fm.Compare(entry, ">", fm.ZERO), x_log_x, fm.ZERO),
        }
        parts = (fm.apply("*", terms[shape], values[shape]) for shape in values if shape in terms)
        each = reduce(partial(fm.apply, "+"), parts, fm.ZERO)
        return fm.apply(
            "+", terms.get("1", fm.ZERO), fm.Reduce("sum", self.index, each) if self.index else each
        )

    def _terms(self, form: fm.Form, is_total: bool) -> Terms:
        def of(part: fm.Form) -> Terms:
            return self._terms(part, is_total)

        match form:
            case _ if self.point not in form.free:
                return {"1": form}
            case fm.Apply("+", (left, right)):
                return _added(of(left), of(right))
            case fm.Apply("-", (left, right)):
                return _added(of(left), negated(of(right)))
            case fm.Apply("neg", (operand,)):
                return negated(of(operand))
            case fm.Apply("/", (top, bottom)) if self.point not in bottom.free:
                return {shape: fm.apply("/", factor, bottom) for shape, factor in of(top).items()}
            case fm.Apply("*", factors) if not (
                is_total and all(self.point in e.free for e in factors)
            ):
                return _multiplied(*map(of, factors))
            case fm.Reduce("sum"):
                return self._of_sum(form, is_total)
            case _ if is_total:
                raise NotSeparable
            case _ if form == self.entry:
                return {"x": fm.ONE}
            case fm.Power(base, 2):
                return _multiplied(of(base), of(base))
            case fm.Apply(name, (operand,)) if name in _OF_AN_ENTRY and self.is_entry(operand):
                return {_OF_AN_ENTRY[name]: fm.ONE}
            case fm.If():
                return self._of_conditional(form)
        raise NotSeparable

    def is_entry(self, form: fm.Form) -> bool:
        return self.point in form.free and self.of_entry(form) == {"x": fm.ONE}

    def _of_sum(self, total: fm.Reduce, is_total: bool) -> Terms:
        uses = (e for e in fm.walk(total.body) if isinstance(e, fm.Use) and e.symbol is self.point)
        is_over_entries = any(total.binder.variable in use.free for use in uses)
        if is_over_entries and is_total:
            terms = self.of_entry(self.at_index(total))
            if "1" in terms and self.index:
                terms["1"] = fm.Reduce("sum", self.index, terms["1"])
            return terms
        if is_over_entries or any(self.point in end.free for end in total.binder.bounds):
            raise NotSeparable
        terms = self._terms(total.body, is_total)
        return {shape: fm.Reduce("sum", total.binder, factor) for shape, factor in terms.items()}

    def _of_conditional(self, choice: fm.If) -> Terms:
        if self.index and choice.condition == fm.both(fm.in_range(self.index)):
            return self.of_entry(choice.then)
        match choice:
            case fm.If(fm.Compare(entry, ">" | "!=", fm.ZERO), value, fm.ZERO) | fm.If(
                fm.Compare(entry, "=" | "<=", fm.ZERO), fm.ZERO, value
            ) if self.is_entry(entry) and (terms := self.of_entry(value)).keys() == {"x log x"}:
                return {"entropy": terms["x log x"]}
        raise NotSeparable


def negated(terms: Terms) -> Terms:
    return {shape: fm.apply("neg", factor) for shape, factor in terms.items()}


def _added(first: Terms, second: Terms) -> Terms:
    shared = {
        shape: fm.apply("+", first[shape], second[shape]) for shape in first if shape in second
    }
    return first | second | shared


def _shape_of_product(one: Shape, other: Shape) -> Shape:
    if "1" in (one, other):
        return other if one == "1" else one
    if (shape := _PRODUCTS.get(frozenset([one, other]))) is None:
        raise NotSeparable
    return shape


def _times(left: fm.Form, right: fm.Form) -> fm.Form:
    if left == fm.ONE:
        return right
    return left if right == fm.ONE else fm.apply("*", left, right)


def _multiplied(first: Terms, second: Terms) -> Terms:
    total: Terms = {}
    for (one, left), (other, right) in product(first.items(), second.items()):
        total = _added(total, {_shape_of_product(one, other): _times(left, right)})
    return total
