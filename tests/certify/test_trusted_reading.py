"""Files that try to get something false or undefined proved, or shown as something else."""

import pytest
from passes import checked_up_to

from proofcheck.certify.certificates import printed
from proofcheck.checking.results import Verdict
from proofcheck.program.translation.records import result_of
from proofcheck.prover.tiers import Tier
from proofcheck.syntax.documents import read_document
from proofcheck.syntax.errors import InputError
from proofcheck.syntax.printer import show

DRAW = """given integers n >= 1, k >= 2
algorithm U for t in 1..n, i in 1..k:
    adversary x[t,i]
    P[t,i] = 1/k
    draw A[t] from P[t]
    X[t] = x[t,A[t]]
"""
POLE = "define f(m: integer) = 1/0 if m <= 0 else f(m-1)"


@pytest.fixture
def check(session, tmp_path):
    """Checks the first text as a file that can import the others by their keywords."""

    def checked(main, **others):
        for name, text in {"main": main, **others}.items():
            (tmp_path / f"{name}.md").write_text(f"```proof\n{text}\n```\n", encoding="utf-8")
        return checked_up_to(Tier.FULL_PROOF, session, read_document(tmp_path / "main.md"))

    return checked


def test_an_imported_recursion_is_defined_without_its_files_hypotheses(check):
    result = check("import a\nlemma l: 0*f(0) = 0", a=f"assume 1 = 0\n{POLE}")["l"]
    assert (result.verdict, result.waiting_for) == (Verdict.BLOCKED, ("f_defined",))


def test_a_recursion_keeps_its_obligations_through_two_imports(check):
    middle = "import a\ndefine g(m: integer) = f(m)"
    result = check("import b\nlemma l: 0*g(0) = 0", a=POLE, b=middle)["l"]
    assert (result.verdict, result.waiting_for) == (Verdict.BLOCKED, ("f_defined",))


def test_a_sound_recursion_can_be_imported_from_a_file_with_hypotheses(check):
    harmonic = "given integer n >= 1\ndefine H(m: integer) = 0 if m <= 0 else H(m-1) + 1/m"
    checked = check("import a\nlemma l: H(0) = 0 by definition of H", a=harmonic)
    assert checked.verdict is Verdict.PROVED


@pytest.mark.parametrize(
    ("other", "use"),
    [
        ("algorithm U for t in 1..3:\n    Y[t] = 1/0", "Y[1]"),
        ("algorithm U for t in 1..3:\n    Y[t] = 1/0\ndefine z = Y[1]", "z"),
        (
            "algorithm U for t in 1..3, i in 1..2:\n    P[t,i] = 1/0\n    draw A[t] from P[t]\n"
            "define z = E[1]",
            "z",
        ),
        (
            "given integer n >= 5\ndefine g[i] = i for i in 1..n\n"
            "define f[m] = 0 if m <= 0 else g[m] + f[m-1] for m in 0..5",
            "f[1]",
        ),
    ],
)
def test_what_has_a_value_only_in_its_own_file_stays_there(check, other, use):
    with pytest.raises(InputError, match="unknown name"):
        check(f"import a\nlemma l: 0*{use} = 0", a=other)


def test_the_librarys_maximum_is_a_definition_and_not_the_operator(check):
    own = "max_of(1, 0, (fun integer i => 5)) = 5"
    checked = check(f"lemma a: {own} by definition of max_of\nlemma b: max(5 for i in 1..0) = 5")
    assert proved_and_shown(checked)[0] == (True, own)
    assert "define max_of(" in printed(result_of(checked["a"].entry))
    assert "undefined" in [each.kind for each in checked["b"].failures]


@pytest.mark.parametrize(
    "statement",
    [
        "action_of(1, (fun integer s => 1), 1) = 1",
        "is_known(0, (fun w: outcome => w(1)), 0)",
    ],
)
def test_the_foundation_does_not_pose_as_the_draw(check, statement):
    name = statement.split("(")[0]
    checked = check(f"{DRAW}lemma l: {statement} by definition of {name}")
    assert proved_and_shown(checked) == [(True, statement)]
    assert f"define {name}(" in printed(result_of(checked["l"].entry))


def test_an_assumption_on_the_foundation_is_shown(check):
    assumed = "is_process(1, 1, (fun w: outcome, integer t, integer a => k - 1))"
    result = check(f"{DRAW}assume {assumed}\nlemma l: 1 = 1")["l"]
    assert assumed in map(show, result.hypotheses)


def proved_and_shown(checked):
    lemmas = (each for each in checked.results if each.entry.kind == "lemma")
    return [(each.verdict is Verdict.PROVED, show(each.conclusion)) for each in lemmas]


@pytest.mark.parametrize("name", ["action_of", "sum_of", "expect", "is_process", "first_choice_of"])
def test_an_algorithms_quantity_may_take_a_name_of_the_library(check, name):
    true, false = f"E[sum({name}[1,i] for i in 1..k)] = 7*k", f"{name}[1,1] = A[1]"
    text = f"    {name}[t,i] = 7\nlemma one: {true} by definition\nlemma two: {false} by definition"
    assert proved_and_shown(check(DRAW + text)) == [(True, true), (False, false)]


def test_the_librarys_body_with_a_given_for_a_parameter_is_the_files_own(check):
    text = """given integer a
given reals g[i]
define max_of(b: integer, f: integer -> real) = f(arg_max(a, b, f))
lemma l: max_of(1, g) = max_of(1, g)"""
    assert proved_and_shown(check(text)) == [(True, "max_of(1, g) = max_of(1, g)")]


def test_a_state_with_a_name_of_the_library_keeps_its_sign(check):
    text = """given integer n >= 1
algorithm U for t in 1..n:
    adversary x[t]
    sum_of[0] = 1
    sum_of[t] = sum_of[t-1] * exp(x[t])
lemma l: sum_of[n] > 0"""
    assert check(text).verdict is Verdict.PROVED


def test_the_draw_may_take_the_name_that_the_library_has_for_it(check):
    true = "E[X[1]] = E[x[1,action_of[1]]]"
    text = DRAW.replace("A[", "action_of[") + f"lemma one: {true} by definition"
    assert proved_and_shown(check(text)) == [(True, true)]


@pytest.mark.parametrize(
    ("name", "parameters", "own", "usual"),
    [
        ("integer_power_of", "x, m: integer", "integer_power_of(2, n)", "2^n"),
        ("repeated_factor", "x, m: integer", "repeated_factor(2, n)", "2^n"),
        ("max_of", "a: integer, b: integer, f: integer -> real", "max_of(1, 1, g)", "g[1]"),
        ("sum_of", "a: integer, b: integer, f: integer -> real", "sum_of(1, 1, g)", "g[1]"),
    ],
)
def test_a_definition_is_never_taken_for_the_librarys(check, name, parameters, own, usual):
    statements = [f"{own} = -7", f"{own} = {usual}", "2^n > 0", "sum(g[i] for i in 1..1) = g[1]"]
    lemmas = (f"lemma l{e}: {each} by definition\n" for e, each in enumerate(statements))
    text = f"given integer n >= 1\ngiven reals g[i]\ndefine {name}({parameters}) = -7\n"
    found = proved_and_shown(check(text + "".join(lemmas)))
    assert found == list(zip([True, False, True, True], statements, strict=True))


@pytest.mark.parametrize(
    "statement",
    [
        "not (w(1) = v(1) for w: outcome, v: outcome) or 1 = 1",
        "not (w(1) = A[1] for w: outcome) or 1 = 1",
        "(w(1) = w(1) for w: outcome) and 2 < 3",
    ],
)
def test_an_outcome_that_the_author_binds_is_shown(check, statement):
    assert show(check(f"{DRAW}lemma l: {statement}")["l"].conclusion) == statement


def test_a_comparison_under_an_idle_outcome_is_not_part_of_a_chain(check):
    result = check(DRAW + "lemma l: (1 < 2 for w: outcome) and 2 < 3")["l"]
    assert show(result.conclusion) == "(1 < 2 for w: outcome) and 2 < 3"


def test_the_implicit_outcome_stays_implicit_without_a_draw(check):
    result = check("given random Z\nassume Z > 0\nlemma l: Z >= 0")["l"]
    assert (show(result.conclusion), *map(show, result.hypotheses)) == ("Z >= 0", "Z > 0")


@pytest.mark.parametrize("change", ["given real f", "define f = 2", "import b"])
def test_a_name_in_a_hypothesis_keeps_its_meaning(check, change):
    main = f"import a\ngiven real c\nassume c = f\n{change}\nlemma l: c = 1"
    with pytest.raises(InputError, match="uses the imported `f`"):
        check(main, a="define f = 1", b="define f = 3")


def test_a_name_in_a_let_keeps_its_meaning(check):
    main = "import a\nlemma l:\n    let u = f\n    given real f\n    show u = f"
    with pytest.raises(InputError, match="`f` is already declared"):
        check(main, a="define f = 1")


def test_an_import_does_not_change_how_a_definition_is_shown(check):
    main = "define f(x) = x + 1\nimport a\nlemma l: f(1) = 2 by definition"
    result = check(main, a="given real c\ndefine f = c + 1")["l"]
    assert (result.verdict, show(result.conclusion)) == (Verdict.PROVED, "f(1) = 2")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lemma l:\n    let log(x) = x\n    show log(0) = 0", "`log` is built in"),
        (
            "define f(m: integer) = 0 if m <= 0 else\n"
            "    (1 if sum(1 for m in 5..5, j in 1..f(m-1)) > 0 else 2)\nlemma l: f(1) = 2",
            "might never end",
        ),
        (
            "algorithm U for t in 1..2:\n    Y[t] = 1\nprocess Q for s in 1..2, i in 1..2\n"
            "lemma l: 1 = 1",
            "not both",
        ),
        (
            "import a\nalgorithm U for t in 1..2, i in 1..2, j in 1..i:\n    Y[t,j] = 1",
            "plain expression",
        ),
    ],
)
def test_text_with_no_one_meaning_is_refused(check, text, message):
    with pytest.raises(InputError, match=message):
        check(text, a="define i = 3")


def test_a_lemma_cannot_both_cite_and_help_the_draw(check):
    text = (
        "algorithm U for t in 1..2, i in 1..2:\n    P[t,i] = 1/3\n    draw A[t] from P[t]\n"
        "lemma l: sum(P[t,i] for i in 1..2) = 1 for t in 1..2\n"
        "    by U_distribution, definition of is_process"
    )
    with pytest.raises(InputError, match="U_distribution"):
        check(text)


def test_an_updated_state_is_named_as_written(check):
    text = "algorithm U for t in 1..2:\n    S[0] = 0\n    S[t] = S[t-1]\n    Y[t] = 1/S[t]"
    assert [each.statement for each in check(text).failures] == ["1/S[t]"]


def test_a_long_number_is_worked_out(check):
    assert check("lemma l: 99999^1000 > 99998^1000").verdict is Verdict.PROVED


@pytest.mark.parametrize(
    "text",
    [
        "define a = 9^1000\ndefine b = a^1000\ndefine c = b^1000\n"
        "lemma l: c > 1 by definition of a, b, c",
        "lemma l: (x+y+z+1)^1000 >= (y+z+1)^1000 for real x, real y, real z\n"
        "    by derivative in x from 0",
    ],
)
def test_a_calculation_that_would_not_end_is_undecided(check, text):
    assert check(text).verdict is Verdict.UNDECIDED


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        ("0/0 = 0", "0/0"),
        ("0*log(0) = 0", "log(0)"),
        ("0*sqrt(-4) = 0", "sqrt(-4)"),
        ("0*0^-1 = 0", "0^-1"),
        ("[k > 2]*(0/(k-2)) = 0", "0/(k - 2)"),
        ("k != 2 or 0*(1/(k-2)) = 0", "1/(k - 2)"),
        ("sum(0*x[1,i] for i in 1..k+1) = 0", "x[1,i]"),
        ("0*max(1 for i in 1..k-2) = 0", "max(1 for i in 1..k-2)"),
        ("0*E[X[1] | n+1] = 0", "E[X[1] | n+1]"),
        ("0*Pr(A[n+1] = 1) = 0", "A[n+1]"),
        ("A[1] = 2 -> 0*E[1/(A[1]-1)] = 0", "1/(A[1] - 1)"),
    ],
)
def test_a_true_term_with_an_undefined_part_is_not_proved(check, statement, part):
    result = check(f"{DRAW}lemma l: {statement}")["l"]
    assert result.verdict is Verdict.UNDECIDED
    assert part in [each.statement for each in result.failures if each.kind == "undefined"]


@pytest.mark.parametrize(
    "lemma",
    [
        "lemma l: 1/k = 0",
        "lemma l: sum([i = 1] for i in 1..2)/2 = 0",
        "lemma l: sum(i^2 for i in 3..1) = -4",
        "lemma l:\n    given integer i\n    let u = i\n    show sum(u for i in 1..2) = 3",
        "define c = k\nlemma l: c = k for integer k by definition",
        "lemma l: exp(y) <= 0 for real y",
    ],
)
def test_a_falsehood_that_an_engine_alone_would_accept_is_not_proved(check, lemma):
    result = check(f"given integer k >= 2\n{lemma}")["l"]
    assert [each.kind for each in result.failures] == ["unproved"]


def test_a_case_on_one_outcome_says_nothing_of_the_others(check):
    lemma = (
        "lemma l: Pr(A[1] = 1) = 1 or A[1] != 1\n    case A[1] = 1:\n"
        "        have here: A[1] = 1\n        have Pr(A[1] = 1) = 1 by here\n"
        "    otherwise: by algebra"
    )
    assert [each.statement for each in check(DRAW + lemma).failures] == ["Pr(A[1] = 1) = 1"]


def test_contradictory_hypotheses_are_said_to_be(check):
    (failure,) = check("given real y > 0\nassume y < 0\nlemma l: y = 5").failures
    assert failure.kind == "contradictory"


def test_sympys_own_names_and_python_mean_nothing(check):
    names = "given real S, N, gamma, I\nlemma l: S*N + gamma + I^2 >= gamma + N*S"
    assert check(names).verdict is Verdict.PROVED
    with pytest.raises(InputError, match="unknown name `print`"):
        check("lemma l: print(1) = 1")
