"""A page shows a verdict only when it is asked for, and only beside the text that it is about."""

import pytest
from site_visitors import until

pytestmark = pytest.mark.browser
TRUE_CLAIM, FALSE_CLAIM = "1 + z <= exp(z)", "2 + z <= exp(z)"
VERDICTS = ".sign, .remark, .at-fault, #typeset :is(.status, .faulty, .failure)"


def write_claim(student, claim):
    student.click("#goal")
    student.press("Control+a")
    student.type(claim)


def typed(student):
    return student.all("#goal, #givens", "each.value")


def test_a_puzzle_gives_nothing_away_until_the_student_asks(student, server):
    student.go_to(f"{server.address}try-wrong-side.html")
    assert not student.wait_for("#typeset .calculation").all(VERDICTS)
    assert "mistake" not in student.editor_text()
    student.value("document.querySelector('.cm-content').focus()")
    student.press("Control+End")
    student.type("My guess.")
    assert "press Check" in student.checked()
    assert "My guess." in student.text("#typeset") and not student.all(VERDICTS)
    assert set(student.statuses().values()) == {"unchecked"}
    student.click("#check")
    student.checked()
    assert "Counterexample" in student.text(".remark") and student.all("#typeset .faulty")


def test_the_verdict_on_a_claim_goes_when_the_claim_or_what_is_given_changes(student, server):
    student.go_to(server.address)
    write_claim(student, TRUE_CLAIM)
    for field in ("#goal", "#givens"):
        student.click("#claim button")
        assert "proved" in student.wait_for("#settled .status").text("#settled")
        student.click(field)
        student.type(" ")
        assert not student.text("#settled") and not student.text("#state")


def test_a_claim_that_is_changed_while_the_checker_loads_gets_no_old_verdict(student, server):
    student.go_to(server.address)
    write_claim(student, TRUE_CLAIM)
    student.value("""(() => {
        const goal = document.getElementById("goal");
        goal.form.requestSubmit();
        goal.value = "2" + goal.value.slice(1);
        goal.dispatchEvent(new Event("input", { bubbles: true }));
    })()""")
    until(lambda: not student.text("#state"), "the checker to rest")
    assert typed(student)[0] == FALSE_CLAIM and not student.text("#settled")


def test_trying_again_settles_the_claim_that_is_in_the_box_by_then(student, server):
    server.withheld = ("python_stdlib.zip",)
    student.go_to(server.address)
    write_claim(student, TRUE_CLAIM)
    student.wait_for("#checker-banner").click("#claim button")
    student.wait_for("#checker-banner")
    write_claim(student, FALSE_CLAIM)
    server.withheld = ()
    student.click("#checker-banner button")
    assert "refuted" in student.wait_for("#settled .status").text("#settled")


def test_a_typed_claim_is_kept_over_a_reload_and_the_back_button(student, server):
    server.withheld = ("worker.js",)
    student.go_to(server.address)
    write_claim(student, FALSE_CLAIM)
    student.click("#givens")
    student.type("z > 2")
    student.wait_for("#checker-banner").reload()
    assert typed(student) == [FALSE_CLAIM, "z > 2"]
    student.go_to(f"{server.address}proof-exp3.html")
    student.go_back()
    until(lambda: typed(student) == [FALSE_CLAIM, "z > 2"], "the claim")
    student.go_to(f"{server.address}index.html")
    assert typed(student) == [FALSE_CLAIM, "z > 2"]


def test_saved_work_is_not_shown_beside_the_verdicts_of_the_published_proof(student, server):
    server.withheld = ("worker.js",)
    student.go_to(f"{server.address}try-exp3.html")
    student.wait_for("#checker-banner").open_text("```proof\nlemma unbiased: 1 = 2\n```")
    student.reload()
    student.wait_for("#checker-banner")
    assert set(student.all("#typeset .status", "getComputedStyle(each).visibility")) == {"hidden"}
