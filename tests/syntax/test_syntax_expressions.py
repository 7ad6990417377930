"""Parsing, printing and substitution."""

from fractions import Fraction
from random import Random

import pytest

from proofcheck.syntax import expressions as ex
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.operators import BIG_OPERATORS, FUNCTIONS
from proofcheck.syntax.parser import parse_expression as parse
from proofcheck.syntax.printer import show

NAMES = ("i", "j", "x", "i'")


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a - b - c", "(a - b) - c"),
        ("a/b*c", "(a/b)*c"),
        ("-x^2", "-(x^2)"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("not a = b and c or d", "((not (a = b)) and c) or d"),
        ("a if p else b if q else c", "a if p else (b if q else c)"),
        ("p -> q for i in 1..k", "(p -> q) for i in 1..k"),
        ("η·x² − ln(k) ≤ √(y)**3", "eta*x^2 - log(k) <= sqrt(y)^3"),
        ("1e-3 + .5", "0.001 + 0.5"),
    ],
)
def test_precedence_and_spellings(text, meaning):
    assert parse(text) == parse(meaning)


def test_a_decimal_is_exact():
    assert parse("0.1") == ex.Number(Fraction(1, 10))


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("x^y", 3, "exponent"),
        ("9^9^9", 3, "exponent"),
        ("(x^40)^40", 2, "exponents may be at most"),
        ("2 x", 3, "`*` missing"),
        ("a $ b", 3, "no meaning"),
        ("exp(x", 5, "`)` is missing"),
        ("summ(i for i in 1..k)", 1, "Did you mean `sum`?"),
        ("sum(i for i in 1..k, i in 1..k)", 22, "twice"),
        ("1e999999999", 1, "digits"),
        ("1" * 101, 1, "digits"),
        ("(" * 2_000 + "x" + ")" * 2_000, 1, "nested"),
        ("(" * 5_000 + "x" + ")" * 5_000, 1, "characters"),
        ("-" * 4_000 + "x", 1, "nested"),
        ("+".join("x" * 2_000), 1, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_text_is_refused_at_its_place(text, column, words):
    with pytest.raises(InputError) as caught:
        parse(text)
    assert words in caught.value.message
    assert caught.value.position.column == column


def random_tree(random, depth):
    """Any tree that the parser can build, well typed or not."""
    name = random.choice(NAMES)
    if depth == 0:
        number = ex.Number(Fraction(random.randrange(200), random.choice((1, 8, 100))))
        return random.choice([ex.Name(name), ex.Name(name), number, ex.Hole(), ex.Fixed("r")])

    def part():
        return random_tree(random, random.randrange(depth))

    def ranges():
        return tuple(ex.Binder(each, part(), part()) for each in random.sample(NAMES, 2))

    sort = random.choice(
        ["real", "integer", ex.OUTCOME, ex.Arrow(ex.Arrow("real", "real"), "truth")]
    )
    relations = tuple(random.choices(["=", "!=", "<", "<=", ">", ">="], k=2))
    makers = [
        lambda: ex.Binary(random.choice("+-*/"), part(), part()),
        lambda: ex.Logic(random.choice(["and", "or", "->"]), part(), part()),
        lambda: ex.Compare((part(), part(), part()), relations),
        lambda: random.choice([ex.Negate, ex.Not, ex.Indicator, ex.Probability])(part()),
        lambda: ex.Power(part(), random.randrange(-3, 4)),
        lambda: ex.Index("p", (part(), part())),
        lambda: ex.Call(random.choice(list(FUNCTIONS)), (part(),)),
        lambda: ex.Conditional(part(), part(), part()),
        lambda: ex.Big(random.choice(list(BIG_OPERATORS)), part(), ranges()),
        lambda: random.choice([ex.ForAll, ex.Lambda])(part(), ranges()),
        lambda: random.choice([ex.ForAll, ex.Lambda])(part(), (ex.Binder(name, sort=sort),)),
        lambda: ex.Expectation(part(), random.choice([None, part()])),
        lambda: ex.Known(part(), part()),
    ]
    return random.choice(makers)()


def test_printing_then_parsing_gives_the_same_tree():
    random = Random(0)
    for _ in range(1_000):
        tree = random_tree(random, 4)
        assert parse(show(tree)) == tree, show(tree)
