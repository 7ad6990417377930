"""What an author is told about a proof that fails, or a file that cannot be checked."""

import pytest
from proof_texts import block, edited

from proofcheck.checking.results import Verdict
from proofcheck.syntax.documents import parse_document, read_document
from proofcheck.syntax.errors import InputError

FAULTY = """
    given real x
    assume small: 0 <= x <= 1
    lemma wrong: x^2 <= x/2
        x^2 <= x     by small
            <= x/2   by small
    lemma unfounded: x^3 <= 1
    lemma above: x^2 <= x by wrong
    lemma fine: x <= 2 by small
"""


def test_all_failures_show_in_one_run_and_block_what_uses_them(session):
    checked = session.check(block(FAULTY))
    verdicts = [result.verdict.value for result in checked.results]
    assert verdicts == ["refuted", "undecided", "blocked", "proved"]
    assert checked["above"].waiting_for == ("wrong",)
    assert checked.verdict.exit_code == 1


def test_a_failure_has_its_place_its_link_and_its_facts(session):
    (failure,) = session.check(block(FAULTY), ["wrong"]).failures
    assert str(failure.position) == "<string>:6:9"
    assert failure.statement == "x <= x/2"
    assert failure.given == ("small: 0 <= x <= 1",)
    assert failure.counterexample.values == {"x": "1"}


def test_a_named_hypothesis_must_be_cited_and_is_suggested(session):
    (failure,) = session.check(block(FAULTY), ["unfounded"]).failures
    assert failure.counterexample is None and failure.suggestions == ("small",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "reason", "suggestion"),
    [
        ("total_variance", "for t in 1..n)   by tower", "tower"),
        ("weight_ratio", "by exp_tangent", "exp_tangent"),
        ("pathwise_bound", "by weight_ratio", "weight_ratio"),
    ],
)
def test_a_link_that_lacks_a_citation_says_which(session, name, reason, suggestion):
    document = edited("exp3", (reason, reason.replace(suggestion, "algebra")))
    (failure,) = session.check(document, [name]).failures
    assert failure.suggestions == (suggestion,)


def test_a_missing_result_of_the_library_is_suggested(session):
    (failure,) = session.check(block("lemma a: x <= exp(x) for real x by algebra")).failures
    assert failure.suggestions == ("exp_tangent",)


def test_an_unused_citation_is_a_notice(session):
    (result,) = session.check(block("lemma a: 1 + x <= 2 + x for real x by exp_tangent")).results
    assert (
        result.verdict is Verdict.PROVED and "`exp_tangent` is cited but not" in result.notices[0]
    )


def test_a_granted_result_never_leads_to_proved(session):
    checked = session.check(block("granted lemma a: 1 = 0\nlemma b: 2 = 0 + exp(1) by a"))
    assert checked["b"].verdict is Verdict.BLOCKED and checked["b"].proved_if_granted
    assert checked.verdict.exit_code == 3


@pytest.mark.parametrize("proof", ["by ?", "\n    ?", "\n    x <= ? by algebra\n      <= x + 1"])
def test_a_hole_is_open(session, proof):
    checked = session.check(block(f"lemma a: x <= x + 1 for real x {proof}"))
    assert checked.verdict is Verdict.UNDECIDED
    assert {failure.kind for failure in checked.failures} == {"open"}


def test_cases_must_cover_everything(session):
    text = "lemma a: x^2 >= 0 for real x\n    case x > 0: by algebra\n    case x < 0: by algebra"
    (failure,) = session.check(block(text)).failures
    assert "cover" in failure.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("given real eta\nlemma a: etta = 1", "unknown name `etta`. Did you mean `eta`?"),
        ("lemma a: 1 = 1 by exp_tangnet", "Did you mean `exp_tangent`?"),
        ("lemma a: 1 + (2 < 3) = 1", "is a statement, but a number is needed"),
        ("given reals x, p[i]\nlemma a: p[x] = 1", "`x` is a real number, but an integer"),
        ("lemma a: 1 +* 2 = 3", "unexpected `\\*`"),
        ("lemma a: E[1] = 1", "nothing is random here"),
        ("given real x", "nothing to check"),
        ("lemma a: 1 = 1 by admit", "unknown name `admit`"),
        ("axiom a: 1 = 0", "unexpected"),
    ],
)
def test_bad_input_is_refused_before_any_proving(session, text, message):
    with pytest.raises(InputError, match=message.replace("?", r"\?")):
        session.check(block(text))


def test_an_import_brings_results_and_no_hypotheses(session, tmp_path):
    (tmp_path / "base.md").write_text(
        "```proof\ngiven real x > 0\nlemma up: x/(1 + x) < 1\nlemma bad: x < 5\n```\n"
    )
    (tmp_path / "top.md").write_text(
        "```proof\nimport base\ngiven real x\nlemma a: x > 0 by up\n"
        "lemma b: x > 0 -> x < 6 by bad\n```\n"
    )
    checked = session.check(read_document(tmp_path / "top.md"))
    assert (checked["a"].verdict, checked["b"].verdict) == (Verdict.REFUTED, Verdict.BLOCKED)


def test_an_import_cycle_is_named(session, tmp_path):
    for name, other in ("ab", "ba"):
        (tmp_path / f"{name}.md").write_text(
            f"```proof\nimport {other}\nlemma {name}: 1 = 1\n```\n"
        )
    with pytest.raises(InputError, match="a -> b -> a"):
        session.check(read_document(tmp_path / "a.md"))


def test_a_file_saved_on_windows_with_tabs_checks_like_a_clean_one(session, tmp_path):
    clean = block(FAULTY).source
    (tmp_path / "saved.md").write_bytes(
        clean.replace("    ", "\t").replace("\n", "\r\n").encode("utf-8-sig")
    )
    saved = session.check(read_document(tmp_path / "saved.md"))
    usual = session.check(parse_document(clean))
    assert [(r.statement, r.verdict) for r in saved.results] == [
        (r.statement, r.verdict) for r in usual.results
    ]


def test_two_files_may_define_one_constant_in_different_words(session):
    text = """
        given integer n >= 1
        algorithm Coin for t in 1..n, i in 1..2:
            adversary NAME[t,i]
            P[t,i] = 1/2
            draw A[t] from P[t]
            X[t] = NAME[t,A[t]]
        lemma a: X[t] = NAME[t,A[t]] for t in 1..n by definition
    """
    first, second = (session.open(block(text.replace("NAME", each))) for each in "xy")
    assert [session.result(each.entries[-1]).verdict for each in (first, second)] == ["proved"] * 2
