"""A site is refused if one thing on it gives another away, however that is spelt."""

import re
from functools import cache

import pytest
from sweeps import slow

from proofcheck.site.contents import contents_of
from proofcheck.site.leaks import public_tasks, require_unsolved
from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.seal import resealed
from proofcheck.teaching.setting.choosing import set_exercise
from proofcheck.teaching.setting.composing import Request

PRODUCT = """\
given reals a, b
lemma product: 6*a*b <= a^2 + 9*b^2
    have square: (a - 3*b)^2 >= 0
    6*a*b = a^2 + 9*b^2 - (a - 3*b)^2   by algebra
         <= a^2 + 9*b^2                 by square
"""
RATE = """\
given integers n >= 1, k >= 2
given real eta > 0
define best = sqrt(2*log(k)/(n*k))

lemma best_rate: best > 0 and log(k)/best + best*n*k/2 <= log(k)/eta + eta*n*k/2
    have best > 0 by definition of best
    log(k)/best + best*n*k/2 = 2*sqrt((log(k)/eta) * (eta*n*k/2))   by definition of best
                            <= log(k)/eta + eta*n*k/2               by means_inequality
"""
LOOSE = """\
given integer n >= 1
define most = 7*n
lemma bounded: sum(1/t for t in 1..n) <= most
    sum(1/t for t in 1..n) <= sum(1 for t in 1..n)   by algebra
                           <= most                   by definition of most
"""
CENTRED = """
## 7.1 Another estimate

```proof
define Z[t,i] = 1/2 + [A[t] = i] * (X[t] - 1/2) / P[t,i]

lemma centred: E[Z[t,i] | t-1] = x[t,i] for t in 1..n, i in 1..k
    E[Z[t,i] | t-1] = 1/2 + E[[A[t] = i] * (x[t,i] - 1/2) / P[t,i] | t-1]            by definition
                    = 1/2 + sum(P[t,a] * [a = i] * (x[t,i] - 1/2) / P[t,i] for a in 1..k)  by draw
                    = x[t,i]                                                            by algebra
```
"""
SIZES = "given integers n >= 1, k >= 2\n"


def fenced(lines):
    return lines if "```" in lines else f"```proof\n{lines}\n```\n"


def renamed(text, **names):
    return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), text)


@pytest.fixture(scope="module")
def blank(session):
    @cache
    def of(source, *results, **request):
        asked = Request(results, **request)
        return set_exercise(session, parse_document(fenced(source)), asked).blank

    return of


@pytest.fixture
def refusal(session):
    """Why a site with these files is refused, or nothing."""

    def of(*texts):
        documents = [parse_document(fenced(text), f"file{n}.md") for n, text in enumerate(texts)]
        try:
            require_unsolved(session, *contents_of(session, documents))
        except InputError as error:
            return error.message
        return ""

    return of


def restated(statement):
    return PRODUCT.replace("product: 6*a*b <= a^2 + 9*b^2", f"product: {statement}")


@pytest.mark.parametrize(
    "source",
    [
        restated("a^2 + 9*b^2 >= 6*a*b"),
        renamed(PRODUCT, product="young"),
        renamed(restated("9*b^2 + a^2 >= 6*b*a"), product="young", a="y", b="x"),
        "given reals u, v\nlemma other: u*v <= (u^2 + (3*v)^2)/6",
        "given reals u, v\ndefine gap = u^2 + 9*v^2 - 6*u*v\nlemma other: 0 <= gap by gap",
        "lemma other: 6*u*v <= u^2 + 9*v^2 for real u, real v",
        restated("6*a*b <= a^2 + 9*b^2 + 1") + "         <= a^2 + 9*b^2 + 1\n",
        restated("6*a*b <= a^2 + 9*b^2 and 1 < 2"),
    ],
)
def test_a_solution_is_known_by_what_it_proves(blank, refusal, source):
    assert "would publish a solution to `product`" in refusal(blank(PRODUCT, "product"), source)


@pytest.mark.parametrize(
    "page",
    [
        "given reals a, b\nlemma product: 4*a*b <= a^2 + 4*b^2",
        "given reals a, b\nassume a = 3*b\nlemma other: 6*a*b >= a^2 + 9*b^2",
        "given reals a, b\nlemma other: 6*a*a <= a^2 + 9*a^2",
        "given reals a, b\ngranted lemma known: 6*a*b <= a^2 + 9*b^2\n"
        "lemma use: 6*a*b <= a^2 + 9*b^2 + 1\n"
        "    6*a*b <= a^2 + 9*b^2 by known\n          <= a^2 + 9*b^2 + 1",
    ],
)
def test_a_page_that_proves_something_else_or_only_uses_it_is_published(blank, refusal, page):
    assert not refusal(blank(PRODUCT, "product"), page)


def test_a_bare_comparison_is_known_by_its_hypotheses(blank, refusal):
    asked = blank("given reals a, b\nassume a + 1 <= b\nlemma order: a <= b", "order")
    assert refusal(asked, "given reals u, v\nassume u + 1 <= v\nlemma other: v >= u")
    assert not refusal(asked, "given reals u, v\nassume u = v\nlemma other: v >= u")


def test_a_solution_in_an_imported_file_is_found(blank, session, tmp_path):
    files = {"facts": renamed(PRODUCT, product="young"), "page": "import facts\nlemma one: 1 = 1"}
    for name, text in {**files, "hw": blank(PRODUCT, "product")}.items():
        (tmp_path / f"{name}.md").write_text(fenced(text), encoding="utf-8")
    documents = [read_document(tmp_path / name) for name in ("page.md", "hw.md")]
    with pytest.raises(InputError, match=r"facts\.md.*`young` would publish a solution"):
        require_unsolved(session, *contents_of(session, documents))


@pytest.mark.slow
def test_a_private_variant_of_an_algorithm_is_known_under_other_names(blank, refusal):
    exp3 = read_document("exp3").source
    asked = blank(exp3 + CENTRED, "7.1")
    swapped = CENTRED.replace(": E[Z[t,i] | t-1] = x[t,i]", ": x[t,i] = E[Z[t,i] | t-1]")
    names = {"centred": "fair", "Z": "U", "P": "Q", "x": "r", "n": "T", "unbiased": "right"}
    assert "`fair` would publish" in refusal(asked, renamed(exp3 + swapped, **names))
    assert not refusal(asked, blank(exp3, "2.2", "3.1", level="links"), renamed(exp3, **names))


@pytest.mark.slow
def test_a_copy_of_a_shipped_proof_is_public_though_a_task_has_its_words(blank, refusal):
    asked = blank(read_document("exp3").source, "estimate_nonnegative")
    assert not refusal(asked, read_document("exp3-ix").source)


def test_the_counterexample_to_a_private_statement_is_not_published(blank, refusal):
    false = "given real z\nlemma cubic: z^3 <= z^2 + 5"
    asked = blank(false, refute=("cubic",))
    assert "would publish" in refusal(asked, "given real y\nlemma wrong: 5 + y^2 >= y^3")
    assert not refusal(asked, "given real y <= 0\nlemma right: 5 + y^2 >= y^3")


def test_an_easier_exercise_is_known_under_other_names(blank, refusal):
    other = renamed(restated("a^2 + 9*b^2 >= 6*a*b"), product="young", a="u", square="fact")
    asked = blank(PRODUCT, "product")
    assert "shows more of the proof" in refusal(asked, blank(other, "young", level="reasons"))
    assert not refusal(asked, blank(other, "young"))
    assert not refusal(*(blank(PRODUCT, "product", level="links") for _ in range(2)))


@pytest.mark.parametrize(
    ("fewer", "more"), [("lemma", "link"), slow(None, "link"), slow(None, "lemma")]
)
def test_one_exercise_does_not_hold_hints_that_another_withholds(blank, refusal, fewer, more):
    plain, hinted = (blank(PRODUCT, "product", hints=grade) for grade in (fewer, more))
    assert "has hints for `product` that `file0` does not give" in refusal(plain, hinted)
    assert not refusal(hinted, hinted)


@pytest.mark.slow
def test_hints_on_a_shipped_proof_are_no_secret(blank, refusal):
    exp3 = read_document("exp3").source
    assert not refusal(blank(exp3, "2.3"), blank(exp3, "2.3", hints="link"))


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize(
    "page",
    [
        SIZES + "define best = sqrt(2*log(k)/(n*k))\nlemma one: 1 = 1",
        SIZES + "define rate = sqrt(2/n) * sqrt(log(k)/k)\nlemma one: 1 = 1",
        SIZES + "define size = k*n\ndefine rate = sqrt(2*log(k)/size)\nlemma one: 1 = 1",
        "given integers T >= 1, K >= 2\nlemma one: 0 <= 1 + sqrt(2*log(K)/(T*K))",
        renamed(RATE, best="rate", best_rate="tuning"),
    ],
)
def test_a_value_to_be_found_is_known_wherever_it_stands(blank, refusal, page):
    assert "would publish the value of `best`" in refusal(
        blank(RATE, "best_rate", find=("best",)), page
    )


def test_a_value_to_be_found_is_not_given_in_another_exercise(blank, refusal):
    find = blank(RATE, "best_rate", find=("best",))
    assert "would publish the value of `best`" in refusal(find, blank(RATE, "best_rate"))
    assert not refusal(find, find)


def test_a_definition_that_only_shares_the_name_is_published(blank, refusal):
    page = SIZES + "define best = sqrt(log(k)/n)\nlemma one: 1 = 1"
    assert not refusal(blank(RATE, "best_rate", find=("best",)), page)


@pytest.mark.slow
def test_a_loose_bound_is_given_away_only_where_it_is_said_to_be_one(blank, refusal):
    find = blank(LOOSE, "bounded", find=("most",))
    assert refusal(find, "given integer m >= 1\ngranted lemma it: 7*m >= sum(1/s for s in 1..m)")
    assert not refusal(find, "given integer m >= 1\nlemma it: 0 <= 7*m + 2*m^2 + 3")


@pytest.mark.slow
def test_a_value_that_a_shipped_proof_shows_makes_the_exercise_one_for_practice(
    blank, refusal, session
):
    find, exp3 = blank(RATE, "best_rate", find=("best",)), read_document("exp3")
    assert not refusal(find, blank(exp3.source, "2.2", level="links"), exp3.source)
    proofs, (homework,) = contents_of(session, [exp3, parse_document(find, "hw.md")])
    assert public_tasks(session, homework, proofs) == ["best"]


@pytest.mark.slow
def test_a_renamed_shipped_result_is_for_practice(blank, session):
    exp3 = read_document("exp3").source
    asked = blank(renamed(exp3 + CENTRED, unbiased="right", x="r"), "right", "centred")
    (homework,) = contents_of(session, [parse_document(asked, "hw.md")])[1]
    assert public_tasks(session, homework, []) == ["right"]


def test_an_exercise_that_is_partly_filled_in_is_refused(blank, refusal):
    def sealed(text):
        return resealed(parse_document(text))

    find = blank(RATE, "best_rate", find=("best",))
    assert "`best` is filled in" in refusal(sealed(find.replace("best = ?", "best = 1/n")))
    sketch = blank(PRODUCT, "product").replace("    by ?", "    by algebra")
    assert "`product` is solved" in refusal(sealed(re.sub(r"steps \d", "steps 1", sketch)))
