from dataclasses import replace

import pytest
from sweeps import slow_except
from teaching_support import COURSE, TUNING, edited, sheet_of, standard_from, statuses

from proofcheck.syntax import expressions as ex
from proofcheck.syntax import tree
from proofcheck.syntax.documents import parse_document, read_document, shipped_names
from proofcheck.syntax.errors import InputError
from proofcheck.teaching.blanks import blanked
from proofcheck.teaching.exercises import LEVELS, read_exercise
from proofcheck.teaching.grading.marks import Offence
from proofcheck.teaching.grading.submissions import mark_text
from proofcheck.teaching.layout import Layout
from proofcheck.teaching.setting.choosing import choose, set_exercise
from proofcheck.teaching.setting.composing import Request

EXP3 = read_document("exp3")
STEPS = list(dict.fromkeys(lemma.step for lemma in EXP3.lemmas))


@pytest.fixture(scope="module")
def exp3_blanks(session):
    module = session.open(EXP3)
    requests = {(step, level): Request([step], level) for step in STEPS for level in LEVELS}
    blanks = {key: choose(session, module, each)[0].text() for key, each in requests.items()}
    session.release()
    return blanks


@pytest.mark.slow
@pytest.mark.parametrize("step", STEPS)
def test_at_each_level_the_blank_is_open_and_the_original_complete(session, exp3_blanks, step):
    asked = [lemma.name for lemma in EXP3.lemmas if lemma.step == step]
    frames = set()
    for level in LEVELS:
        blank = exp3_blanks[step, level]
        standard = standard_from(blank)
        assert [task.name for task in standard.exercise.tasks] == asked
        assert set(statuses(mark_text(session, standard, blank))) == {"open"}
        items = standard.exercise.document.items
        frames.add(tuple(replace(e, proof=()) if isinstance(e, tree.Lemma) else e for e in items))
    # The levels differ only in the proofs that a submission replaces, so one marking does for all.
    assert len(frames) == 1
    assert set(statuses(mark_text(session, standard, EXP3.source))) == {"complete"}


@pytest.mark.parametrize("name", slow_except(shipped_names(), "exp3", "lower-bound", "sums"))
def test_every_shipped_result_is_written_out_as_it_was_and_can_be_blanked(name):
    document = read_document(name)
    layout = Layout(document)
    for lemma in document.lemmas:
        text = "\n".join(layout.lemma(lemma))
        (again,) = parse_document(f"```proof\n{text}\n```").lemmas
        assert (again.context, again.statement) == (lemma.context, lemma.statement)
        assert again.proof == lemma.proof
        for level in LEVELS:
            assert "?" in "".join(layout.proof(blanked(lemma.proof, level)))


@pytest.mark.parametrize("level", LEVELS)
def test_nothing_but_formal_lines_is_handed_out(session, level):
    blank = sheet_of(session, COURSE, prove=["2", "3"], level=level).blank
    for secret in ("SECRET", "Expand the square", "Compare with the tangent"):
        assert secret not in blank
    product, growth = (task.lemma for task in read_exercise(parse_document(blank)).tasks)
    layout = Layout(parse_document(blank))
    shown = "\n".join(layout.proof(product.proof + growth.proof))
    assert ("(a - b)^2" in shown, "1 + gap" in shown) == (level == "reasons",) * 2
    assert ("square" in shown, "exp_tangent" in shown) == (level == "links",) * 2


def test_a_library_result_cannot_cite_itself_or_what_follows(session):
    sheet = set_exercise(session, read_document("exponential"), Request(["exp_second_order"]))
    standard = standard_from(sheet.blank)
    assert statuses(mark_text(session, standard, sheet.solved)) == ["complete"]
    assert statuses(mark_text(session, standard, sheet.blank)) == ["open"]
    helper = "lemma mine: z <= 0 -> exp(z) <= 1 + z + z^2/2 for real z by exp_second_order\n"
    for changes in (
        [("    by ?", "    by exp_second_order")],
        [("    by ?", "    by exp_above_second_order"), ("withhold exp_second_order", "")],
        [("    by ?", "    by mine"), ("withhold", helper + "withhold")],
    ):
        (mark,) = mark_text(session, standard, edited(sheet.blank, *changes)).marks
        assert [fault.offence for fault in mark.faults] == [Offence.CITATION]


def test_what_is_not_proved_is_neither_asked_nor_granted(session):
    source = edited(COURSE, ("a*a >= 0", "a*a >= 1"))
    with pytest.raises(InputError, match="`spare` is not proved here"):
        sheet_of(session, source, prove=["spare"])
    sheet = sheet_of(session, source, prove=["2"])
    assert "spare" not in sheet.blank
    assert sheet.warnings == ("`spare` is not proved in the source, so it is not granted.",)


def test_limits_are_checked_against_the_model_proof(session):
    (warning,) = sheet_of(session, COURSE, prove=["2"], forbid=["square"]).warnings
    assert "`product` would earn nothing" in warning
    with pytest.raises(InputError, match="Did you mean `square`"):
        sheet_of(session, COURSE, prove=["2"], forbid=["sqare"])


def test_a_forbidden_result_stops_standing(session):
    source = edited(COURSE, ("lemma spare", "standing lemma spare"))
    assert "granted standing lemma spare" in sheet_of(session, source, prove=["2"]).blank
    blank = sheet_of(session, source, prove=["2"], forbid=["spare"]).blank
    assert "granted lemma spare" in blank
    with pytest.raises(InputError, match="take away the word `standing`"):
        standard_from(edited(blank, ("granted lemma spare", "granted standing lemma spare")))


def test_a_limit_under_a_heading_is_for_that_step(session):
    source = edited(COURSE, ("lemma growth", "forbid square\nlemma growth"))
    sheet = sheet_of(session, source, prove=["2", "3"])
    limits = [task.limits.forbidden for task in standard_from(sheet.blank).exercise.tasks]
    assert (limits, sheet.warnings) == ([set(), {"square"}], ())


def test_the_value_to_be_found_is_nowhere_in_the_file(session):
    source = "The best rate is $\\sqrt{c}$.\n\n" + TUNING
    blank = sheet_of(session, source, prove=["least"], find=["best"], hints="lemma").blank
    document = parse_document(blank)
    assert [lemma.name for lemma in document.lemmas] == ["least"]
    assert tree.Define("best", (), ex.Hole()) in document.items
    assert "sqrt" not in blank
    telling = edited(TUNING, ("c/best + best = 2*", "c/best + best = c/sqrt(c) + sqrt(c) = 2*"))
    with pytest.raises(InputError, match="which is the answer"):
        sheet_of(session, telling, prove=["least"], find=["best"], level="reasons")
    with pytest.raises(InputError, match="any answer would do"):
        sheet_of(session, TUNING, prove=["telling"], find=["best"])


@pytest.mark.slow
def test_only_a_false_statement_is_set_to_be_refuted(session):
    with pytest.raises(InputError, match="no counterexample to `product`"):
        sheet_of(session, COURSE, refute=["product"])


def test_results_of_a_private_import_are_granted_in_the_file(session, tmp_path):
    (tmp_path / "tools.md").write_text(
        "```proof\ngiven real u\nassume u >= 0\nlemma cubic: 1 + u <= exp(u) + u^3\n"
        "    by exp_tangent\n```\n"
    )
    (tmp_path / "course.md").write_text(
        "```proof\nimport tools\nlemma use: v >= 1 -> v <= exp(v) + v^3 for real v by cubic\n```\n"
    )
    sheet = set_exercise(session, read_document(tmp_path / "course.md"), Request(["use"]))
    assert "import" not in sheet.blank and "exp_tangent" not in sheet.blank
    (mark,) = mark_text(session, standard_from(sheet.blank), sheet.solved).marks
    assert (mark.faults, mark.granted) == ((), ("cubic",))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("exercise prove one", "no line `exercise format 2`"),
        ("exercise format 3\nexercise prove one", "in format 3"),
        ("exercise format 1", "asks for nothing"),
        ("exercise format 1\nexercise prove ome", "Did you mean `one`"),
        ("exercise format 1\nexercise solve one", "goes on with"),
        ("exercise format 1\nexercise prove one\nexercise find best", "no `define best = \\?`"),
        ("exercise format 1\nexercise prove one\nlemma two: 2 = 2", "neither granted nor asked"),
    ],
)
def test_a_malformed_exercise_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        standard_from(f"```proof\n{lines}\nlemma one: 1 = 1 by ?\n```")
