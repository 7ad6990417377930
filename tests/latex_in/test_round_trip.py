"""Each statement, hypothesis and link of each shipped proof survives the way to LaTeX and back.

The converter is told what the declarations say: which names are functions, families and integers.
What it writes is parsed again, and must be *the same* as the original. That is, the trees are equal
once each name is replaced by what its look is read as, and `normal` has removed what print does not
show:

- how a product is bracketed, and which of its factors or numerators carries a minus sign;
- whether exp(x) is written e^x;
- whether two sums, or two quantifiers, are written as one with two ranges.

The foundation layer is included. The converter reads no inner product, norm or set of vectors, so a
statement with one must be refused, and never read as something else.
"""

from dataclasses import replace
from fractions import Fraction
from functools import reduce

import pytest
from sweeps import slow_except

from proofcheck.latex_in.formulas import read_statement, tokenized
from proofcheck.latex_in.names import Vocabulary
from proofcheck.program.loading import load
from proofcheck.program.looks import looks_of
from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import read_document, shipped_names
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.latex import Latex, plain
from proofcheck.syntax.operators import BUILT_IN, UNRESERVED, VECTOR_FUNCTIONS
from proofcheck.syntax.parser import parse_expression
from proofcheck.syntax.printer import show


def statements_in(item):
    for part in tree.parts_of(item):
        if isinstance(part, tree.Lemma | tree.Assume | tree.Have | tree.Link):
            yield part.statement
        elif isinstance(part, tree.Given):
            yield from part.conditions
        elif isinstance(part, tree.Case) and part.condition:
            yield part.condition


def signed_factors(expr):
    match expr:
        case ex.Negate(operand):
            signs, factors = signed_factors(operand)
            return signs + 1, factors
        case ex.Binary("*", left, right):
            (first, before), (second, after) = signed_factors(left), signed_factors(right)
            return first + second, before + after
        case ex.Binary("/", top, bottom):
            signs, factors = signed_factors(top)
            return signs, [ex.Binary("/", product(factors), bottom)]
    return 0, [expr]


def product(factors):
    return reduce(lambda left, right: ex.Binary("*", left, right), factors)


def normal(expr):
    match expr:
        case ex.Name("e"):
            return ex.Call("exp", (ex.Number(Fraction(1)),))
        case ex.Raised(ex.Name("e"), exponent):
            return ex.Call("exp", (normal(exponent),))
        case ex.Power(ex.Name("e"), exponent):
            return ex.Call("exp", (normal(parse_expression(str(exponent))),))
    expr = ex.map_children(expr, normal)
    if isinstance(expr, ex.Big | ex.ForAll):
        body = expr.body
        for binder in reversed(expr.binders):
            filtered = (
                {"filtered": expr.filtered and body is expr.body}
                if hasattr(expr, "filtered")
                else {}
            )
            body = replace(expr, body=body, binders=(binder,), **filtered)
        return body
    signs, factors = signed_factors(expr)
    return ex.Negate(product(factors)) if signs % 2 else product(factors)


def renamed(expr, names):
    expr = ex.map_children(expr, lambda child: renamed(child, names))
    if hasattr(expr, "binders"):
        binders = tuple(
            replace(each, name=names.get(each.name, each.name)) for each in expr.binders
        )
        return replace(expr, binders=binders)
    return replace(expr, name=names.get(expr.name, expr.name)) if hasattr(expr, "name") else expr


def vocabulary_of(item, names):
    vocabulary = Vocabulary()
    for part in tree.parts_of(item):
        name = names.get(getattr(part, "name", None))
        if name and isinstance(part, ex.Expr | ex.Binder | tree.Variable):
            vocabulary.declared.add(name)
            if isinstance(part, ex.Call):
                vocabulary.functions.add(name)
            elif isinstance(part, ex.Index):
                vocabulary.families.add(name)
            elif getattr(part, "sort", None) == "integer":
                vocabulary.integers.add(name)
    return vocabulary


def is_about_vectors(part):
    is_call = isinstance(part, ex.Call) and part.name in VECTOR_FUNCTIONS
    return (
        is_call or isinstance(part, ex.Member | ex.OverSet) or getattr(part, "name", "") == "exists"
    )


def name_of(look):
    vocabulary = Vocabulary()
    return read_statement(tokenized(look, vocabulary), vocabulary).name


@pytest.mark.parametrize("proof", slow_except(shipped_names(), "exp3", "lower-bound", "maximum"))
def test_each_statement_comes_back_the_same(proof):
    document = read_document(proof)
    looks = looks_of(load(document)).latex
    names = {name: name_of(look) for name, look in looks.items()}
    assert len(set(names.values())) == len(names)
    assert not set(names.values()) & {*BUILT_IN, *UNRESERVED}
    pairs = [(item, each) for item in document.items for each in statements_in(item)]
    assert pairs
    for item, statement in pairs:
        latex, vocabulary = plain(Latex(looks).show(statement)), vocabulary_of(item, names)
        if any(map(is_about_vectors, ex.walk(statement))):
            with pytest.raises(InputError):
                read_statement(tokenized(latex, vocabulary), vocabulary)
            continue
        text = show(read_statement(tokenized(latex, vocabulary), vocabulary))
        assert normal(parse_expression(text)) == normal(renamed(statement, names)), latex


@pytest.mark.parametrize(
    ("first", "second"),
    [("a/b*c", "a/(b*c)"), ("-a*b", "a*b"), ("a - (b - c)", "a - b - c"), ("-a^2", "(-a)^2")],
)
def test_the_normal_form_keeps_different_meanings_apart(first, second):
    assert normal(parse_expression(first)) != normal(parse_expression(second))
