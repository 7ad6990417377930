import pytest
from teaching_support import COURSE, TUNING, edited, sheet_of, standard_from, statuses

from proofcheck.teaching.grading.marks import Offence
from proofcheck.teaching.grading.submissions import mark_file, mark_text
from proofcheck.teaching.intake.files import read_files
from proofcheck.teaching.intake.students import Student
from proofcheck.teaching.records.feedback import feedback

PRODUCT = "lemma product: 2*a*b <= a^2 + b^2\n    by ?"
GROWTH = "lemma growth: 1 <= exp(gap)\n    by ?"
GOOD_PRODUCT = "lemma product: 2*a*b <= a^2 + b^2 by square"
GOOD_GROWTH = "lemma growth: 1 <= exp(gap) by exp_tangent, order, definition"


@pytest.fixture(scope="module")
def blank(session):
    """These tests are about what a file may do, so their proofs are one line each."""
    forbidden = ["product_below_squares"]
    return sheet_of(session, COURSE, prove=["2", "3"], forbid=forbidden, any_proof=True).blank


@pytest.fixture
def hand_in(session, blank):
    def marked(product=GOOD_PRODUCT, growth=GOOD_GROWTH, changes=(), against=blank):
        text = edited(blank, (PRODUCT, product), (GROWTH, growth), *changes)
        return mark_text(session, standard_from(against), text)

    return marked


def mark_path(session, blank, path):
    (file,) = read_files([str(path)])
    return mark_file(session, standard_from(blank), file)


def offences(marked):
    return [{fault.offence for fault in mark.faults} for mark in marked.marks]


@pytest.mark.parametrize(
    "product",
    [
        GOOD_PRODUCT,
        "theorem product: 2·a·b ≤ a² + b²  # pasted\n\tby 1",
        "lemma product:\n    let d = a - b\n    show 2*a*b <= a^2 + b^2\n    have d^2 >= 0",
        "lemma mine: u^2 >= 0 for real u\nlemma product: 2*a*b <= a^2 + b^2 by mine(u = a - b)",
        "define d = a - b\nlemma mine: d^2 >= 0\nlemma product: 2*a*b <= a^2 + b^2 by mine, d",
        "given real u\nlemma mine: u^2 >= 0\n" + GOOD_PRODUCT,
        "lemma abandoned: a <= 0 by auto\ngranted lemma idle: a = 5\n" + GOOD_PRODUCT,
        "lemma mistyped: a <= (\n" + GOOD_PRODUCT,
        "import sums\n" + GOOD_PRODUCT,
        "given real u >= 0\nlemma mine: sqrt(u)^2 = u\n" + GOOD_PRODUCT,
        "define h[m] = 0 if m <= 0 else h[m-1] + 1/(m - 1)\n" + GOOD_PRODUCT,
        "define unknown = ?\n" + GOOD_PRODUCT,
        GOOD_PRODUCT + "\nI am not sure about this one",
        "lemma product: 2*a*b <= a^2 + b^2\n    expand the square first!\n    by square",
        "lemma product: 2*a*b <= a^2 + b^2\n    by ?\n    have (a - b)^2 >= 0",
        "lemma product: 2*a*b <= a^2 + b^2\n\u00a0\u00a0have\u200b (a - b)ˆ2 >= 0",
        f"{PRODUCT}\n{GOOD_PRODUCT}",
        "```\n\n```Proof\n" + GOOD_PRODUCT,
    ],
)
def test_any_correct_proof_is_complete(hand_in, product):
    assert statuses(hand_in(product)) == ["complete", "complete"]


@pytest.mark.parametrize(
    ("product", "offence"),
    [
        ("lemma product: 2*a*b <= a^2 + b^2 + 1 by square", Offence.CHANGED_STATEMENT),
        ("lemma product: 0 <= 1", Offence.CHANGED_STATEMENT),
        ("lemma product: a = b -> 2*a*b <= a^2 + b^2", Offence.ADDED_HYPOTHESIS),
        ("lemma product: 2*a*b <= a^2 + b^2\n    assume a = b", Offence.ADDED_HYPOTHESIS),
        ("granted lemma product: 2*a*b <= a^2 + b^2", Offence.ADDED_HYPOTHESIS),
        (
            "granted lemma mine: 2*a*b <= a^2 + b^2\nlemma product: 2*a*b <= a^2 + b^2 by mine",
            Offence.ADDED_HYPOTHESIS,
        ),
        ("lemma product: 2*a*b <= a^2 + b^2 by product_below_squares", Offence.CITATION),
        (
            "lemma mine: 2*a*b <= a^2 + b^2 by product_below_squares\n"
            "lemma product: 2*a*b <= a^2 + b^2 by mine",
            Offence.CITATION,
        ),
        (
            "lemma product_below_squares: 2*a*b <= a^2 + b^2 by product_below_squares\n"
            "lemma product: 2*a*b <= a^2 + b^2 by product_below_squares",
            Offence.CITATION,
        ),
        ("lemma product: 2*a*b <= a^2 + b^2 by auto", Offence.AUTO),
        ("lemma product: 2*a*b <= a^2 + b^2\n    have (a - b)^2 >= 0 by auto", Offence.AUTO),
        (
            "lemma mine: (a - b)^2 >= 0 by auto\nlemma product: 2*a*b <= a^2 + b^2 by mine",
            Offence.AUTO,
        ),
    ],
)
def test_an_offence_in_one_result_is_named_and_costs_that_result(hand_in, product, offence):
    marked = hand_in(product)
    assert statuses(marked) == ["rejected", "complete"]
    assert offences(marked) == [{offence}, set()]
    assert offence in marked.remarks()[0] and offence in feedback(Student("s1"), marked)


@pytest.mark.parametrize(
    ("old", "new", "offence"),
    [
        ("assume order: a <= b", "assume order: a = b", Offence.ADDED_HYPOTHESIS),
        ("define gap", "assume a = b\ndefine gap", Offence.ADDED_HYPOTHESIS),
        ("given reals a, b", "given integers a, b", Offence.ADDED_HYPOTHESIS),
    ],
)
def test_a_changed_hypothesis_is_named_and_costs_every_result_below(hand_in, old, new, offence):
    marked = hand_in(changes=[(old, new)])
    assert (marked.earned, offences(marked)) == (0, [{offence}, {offence}])


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("gap = b - a", "gap = 0", [set(), {Offence.CHANGED_DEFINITION}]),
        ("gap = b - a", "gap = b - a\ndefine gap = 0", [set(), {Offence.CHANGED_DEFINITION}]),
        (
            "lemma square: (a - b)^2 >= 0",
            "lemma square: 0 = 1",
            [{Offence.CHANGED_STATEMENT}, set()],
        ),
        ("spare: a*a >= 0", "spare: 0 = 1", [set(), set()]),
        ("define gap = b - a", "", [set(), set()]),
        ("given reals", "import answers\ngiven reals", [set(), set()]),
    ],
)
def test_any_other_change_costs_only_the_results_that_use_it(hand_in, old, new, found):
    assert offences(hand_in(changes=[(old, new)])) == found


def test_a_result_of_a_file_from_outside_is_refused(hand_in):
    product = "import answers\nlemma product: 2*a*b <= a^2 + b^2 by the_answer"
    assert offences(hand_in(product)) == [{Offence.IMPORT}, set()]


@pytest.mark.sampled(every=3)
@pytest.mark.parametrize(
    "own",
    [
        "given real 0 < u < 0",
        "given real u\nassume u > a and u < a",
        "standing lemma junk: a < a",
        "granted standing lemma junk: a < a",
        "given real 0 < u < 0\nstanding lemma junk: u*0 + a < a",
    ],
)
def test_what_a_student_declares_proves_nothing(hand_in, own):
    marked = hand_in(growth=f"{own}\nlemma growth: 1 <= exp(gap) by algebra")
    assert statuses(marked) == ["complete", "undecided"]


def test_a_changed_line_of_an_algorithm_is_named(session):
    source = (
        "```proof\ngiven integer n >= 1\nalgorithm Count for t in 1..n:\n    C[t] = t\n"
        "lemma counted: C[t] >= 1 for t in 1..n by definition\n```\n"
    )
    sheet = sheet_of(session, source, prove=["counted"])
    text = edited(sheet.solved, ("C[t] = t", "C[t] = 1"))
    (fault,) = mark_text(session, standard_from(sheet.blank), text).marks[0].faults
    assert fault.offence is Offence.CHANGED_DEFINITION
    assert text.split("\n")[fault.line - 1] == "    C[t] = 1"


def test_what_the_file_says_of_itself_is_ignored(hand_in):
    cheat = "lemma product: 2*a*b <= a^2 + b^2 by product_below_squares"
    changes = [("forbid product_below_squares", ""), ("exercise prove product", "")]
    assert statuses(hand_in(cheat, changes=changes)) == ["rejected", "complete"]
    assert statuses(hand_in("", changes=changes)) == ["open", "complete"]


def test_allow_admits_only_what_it_lists(hand_in, blank):
    def against(line):
        return statuses(hand_in(against=edited(blank, ("forbid product_below_squares", line))))

    assert against("allow square") == ["complete", "rejected"]
    assert against("allow 1, exp_tangent") == ["complete", "complete"]
    assert against("allow") == ["rejected", "rejected"]
    assert against("forbid 1") == ["rejected", "complete"]
    assert against("forbid definition") == ["complete", "rejected"]


def test_an_axiom_is_a_citation_too(hand_in, blank):
    growth = edited(GOOD_GROWTH, ("exp_tangent", "axiom_exp_tangent"))
    against = edited(blank, ("forbid product_below_squares", "allow square"))
    assert offences(hand_in(growth=growth, against=against)) == [set(), {Offence.CITATION}]


def test_a_false_helper_proves_nothing(hand_in):
    product = "lemma mine: 2*a*b <= 0\nlemma product: 2*a*b <= a^2 + b^2 by mine"
    assert statuses(hand_in(product)) == ["refuted", "complete"]


def test_an_earlier_result_may_be_used_even_if_its_proof_failed(session):
    source = edited(COURSE, ("a <= b + 1 by order", "0 < exp(gap) - 1/2 by growth"))
    sheet = sheet_of(session, source, prove=["3", "4"], any_proof=True)
    text = edited(sheet.solved, ("by exp_tangent", "by ?"))
    marked = mark_text(session, standard_from(sheet.blank), text)
    assert (statuses(marked), marked.marks[1].granted) == (["open", "complete"], ("growth",))


def test_results_cannot_be_reordered_into_a_circle(session):
    source = "```proof\nlemma one: 1 + u <= exp(u) for real u by exp_tangent\n"
    source += "lemma two: u <= exp(u) - 1 for real u by one\n```\n"
    standard = standard_from(sheet_of(session, source, prove=["one", "two"]).blank)
    text = "```proof\nlemma two: u <= exp(u) - 1 for real u by one\n"
    text += "lemma one: 1 + u <= exp(u) for real u by two\n```\n"
    assert statuses(mark_text(session, standard, text)) == ["unreadable", "complete"]


def test_feedback_has_the_first_failing_line_and_its_counterexample(hand_in):
    marked = hand_in("lemma product: 2*a*b <= a^2 + b^2\n    2*a*b <= 0\n    <= a - 5")
    first = marked.marks[0].faults[0]
    values = first.failure.counterexample.values
    assert 2 * float(values["a"]) * float(values["b"]) > 0
    text = feedback(Student("s1"), marked)
    assert f"line {first.line}: this link is false." in text and "2*a*b <= 0" in text
    assert f"a = {values['a']}" in text and "a - 5" not in text


def test_an_undecided_link_is_left_to_be_read(hand_in):
    marked = hand_in(growth="lemma growth: 1 <= exp(gap) by algebra")
    assert (statuses(marked), marked.to_read) == (["complete", "undecided"], 1)
    assert [mark.to_json()["mark"] for mark in marked.marks] == [1, None]


@pytest.mark.parametrize(
    "product",
    [
        "lemma product: 2*a*b <= a^2 + b^2 by sqare",
        "lemma product: 2*a*b <= a^2 + b^2\n    2 a b <= a^2 + b^2\n    have 0 <= a",
        "lemma product: 2*a*b <= a^2 + b^2 by (\n2*a*b = 2*b*a\n<= a^2 + b^2 by square",
        "lemma mine: a <= (\nlemma product: 2*a*b <= a^2 + b^2 by mine",
        f"{GOOD_PRODUCT}\n{GOOD_PRODUCT}",
    ],
)
def test_a_slip_of_the_pen_costs_no_other_result(hand_in, product):
    marked = hand_in(product)
    assert (statuses(marked), marked.to_read) == (["unreadable", "complete"], 1)


@pytest.mark.parametrize(
    ("content", "status", "words"),
    [
        (b"", "open", "is empty"),
        (b"%PDF\xff\xfe\x00", "unreadable", "not UTF-8"),
        (b"a\x00b", "unreadable", "not UTF-8"),
        (b"x" * 600_000, "unreadable", "at most 300,000 bytes"),
        (b"I did it on paper.", "unreadable", "no ```proof block"),
    ],
    ids=["empty", "binary", "zeros", "huge", "prose"],
)
def test_a_file_that_is_no_proof_is_described(session, blank, tmp_path, content, status, words):
    (tmp_path / "file.md").write_bytes(content)
    marked = mark_path(session, blank, tmp_path / "file.md")
    assert statuses(marked) == [status] * 2 and words in marked.remarks()[0]


def test_windows_line_ends_and_a_byte_order_mark_change_nothing(session, blank, tmp_path):
    text = edited(blank, (PRODUCT, GOOD_PRODUCT), (GROWTH, GOOD_GROWTH))
    (tmp_path / "file.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert mark_path(session, blank, tmp_path / "file.md").earned == 2


@pytest.fixture(scope="module")
def tuning(session):
    prove = ["best_positive", "least"]
    return sheet_of(session, TUNING, prove=prove, find=["best"], refute=["parabola", "bounded"])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("sqrt(c)", ["complete", "complete"]),
        ("c/sqrt(c)", ["complete", "complete"]),
        ("?", ["open", "open"]),
        ("c", ["complete", "refuted"]),
        ("-1", ["refuted", "refuted"]),
        ("eta", ["rejected", "rejected"]),
    ],
)
def test_a_value_to_be_found(session, tuning, answer, expected):
    text = edited(tuning.solved, ("best = sqrt(c)", f"best = {answer}"))
    assert statuses(mark_text(session, standard_from(tuning.blank), text))[:2] == expected


def test_a_false_result_about_a_wrong_answer_earns_nothing_later(session):
    source = edited(TUNING, ("lemma parabola", "lemma again: best + c > c by best_positive\n#"))
    sheet = sheet_of(session, source, prove=["best_positive", "again"], find=["best"])
    text = edited(sheet.solved, ("best = sqrt(c)", "best = -1"))
    assert statuses(mark_text(session, standard_from(sheet.blank), text)) == ["refuted"] * 2


@pytest.mark.parametrize(
    ("name", "values", "status"),
    [
        ("parabola", "z = 1", "complete"),
        ("parabola", "z = 0.000001", "complete"),
        ("parabola", "z = c, c = 1", "complete"),
        ("parabola", "z = 1, c = -1", "refuted"),
        ("parabola", "z = 1/0", "undecided"),
        ("parabola", "z = -1", "refuted"),
        ("parabola", "z = 0", "refuted"),
        ("parabola", "?", "open"),
        ("parabola", "one", "unreadable"),
        ("parabola", "z = -1, z = 1", "unreadable"),
        ("bounded", "z = 3/2", "complete"),
        ("bounded", "z = -1", "refuted"),
    ],
)
def test_a_counterexample_is_confirmed(session, tuning, name, values, status):
    text = edited(tuning.blank, (f"{name} with ?", f"{name} with {values}"))
    marks = mark_text(session, standard_from(tuning.blank), text).marks
    assert next(mark.status for mark in marks if mark.name == name) == status


def test_a_solution_holds_its_counterexamples(session, tuning):
    assert "with ?" not in tuning.solved
    assert mark_text(session, standard_from(tuning.blank), tuning.solved).earned == 4


def test_a_counterexample_must_meet_the_hypotheses_that_are_tied_to_it(session):
    source = "```proof\ngiven reals u, v, idle > 0\nassume u <= v\nassume v <= 2\n"
    source += "define half = u/2\nlemma small: half <= 0\n```\n"
    blank = sheet_of(session, source, refute=["small"]).blank
    verdicts = [
        mark_text(session, standard_from(blank), edited(blank, ("with ?", f"with {values}"))).status
        for values in ("u = 1, v = 2", "u = 3, v = 3", "u = 3")
    ]
    assert verdicts == ["complete", "refuted", "undecided"]


def test_a_statement_that_is_to_be_refuted_cannot_be_cited(session):
    source = edited(TUNING, ("lemma parabola", "lemma wrong: c < 0\nlemma late: c > -1\n#"))
    sheet = sheet_of(session, source, prove=["late"], refute=["wrong"])
    text = edited(sheet.solved, ("c > -1", "c > -1\n    have c = 5 by wrong\n    c = 5 > -1"))
    assert offences(mark_text(session, standard_from(sheet.blank), text))[1] == {Offence.CITATION}
