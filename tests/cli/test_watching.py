"""What `check --watch` shows after a save, and how it notices one."""

import threading
import time
from pathlib import Path

import pytest

from proofcheck.checking import counterexamples
from proofcheck.cli.main import main
from proofcheck.cli.saves import POLL_SECONDS, Saves

PROOF = "```proof\ngiven reals a, b\nassume order: a <= b\nlemma it: {} by {}\n```\n"
RIGHT, LACKING = PROOF.format("a <= b + 1", "order"), PROOF.format("a <= b + 1", "algebra")
CLEAR = "\x1b[2J"


def _save(change):
    name, text = ("it.md", change) if isinstance(change, str) else change
    if text is None:
        Path(name).unlink()
    else:
        Path(name).write_text(text)


@pytest.fixture
def watch(tmp_path, monkeypatch, capsys):
    """All that is printed while those texts are saved, each once the checker waits.

    A pair is the name of another file and its text, or None if that file is deleted.
    """
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setattr("proofcheck.cli.watching.prove_library", lambda session: None)
    wait = Saves.wait

    def printed(first, *later, is_terminal=True):
        texts = list(later)

        def author(saves):
            if not saves.has_come():
                if not texts:
                    raise KeyboardInterrupt
                _save(texts.pop(0))
                time.sleep(2 * POLL_SECONDS)
                assert saves.has_come(), "the change went unnoticed"
            wait(saves)

        monkeypatch.setattr(Saves, "wait", author)
        if is_terminal:
            monkeypatch.setenv("FORCE_COLOR", "1")
        Path("it.md").write_text(first)
        assert main(["check", "it.md", "--watch"]) == 130
        return capsys.readouterr().out

    return printed


def test_a_full_report_takes_the_place_of_a_brief_one(watch):
    _, first, brief, full, mended = watch(RIGHT, LACKING, RIGHT).split(CLEAR)
    assert "1 undecided" in brief and "Only a short search" in brief and "Waiting" not in brief
    assert "also cite `order`" in full and "short search" not in full and "Waiting" in full
    assert "1 proved" in first and "1 proved" in mended


def test_a_terminal_lists_only_the_results_that_need_attention(watch):
    text = LACKING.replace(
        "\n```\n", "\nlemma fine: a <= a\nlemma leaning: a <= b + 2 by it\n```\n"
    )
    shown = watch(text)
    assert "undecided" in shown and "1 proved, 1 blocked" in shown.replace("1 undecided, ", "")
    assert "fine" not in shown and "leaning" not in shown


def test_a_terminal_says_what_rests_on_a_grant(watch):
    Path("beside.md").write_text("```proof\ngranted lemma taken: 1 = 2\n```")
    shown = watch("```proof\nimport beside\nlemma it: 2 = 3 by taken\n```")
    assert "given what was granted: taken" in shown


def test_a_pipe_gets_only_full_reports(watch):
    output = watch(RIGHT, LACKING, is_terminal=False)
    assert output.count("Waiting") == 2 and "also cite `order`" in output
    assert "short search" not in output


def test_a_save_ends_the_long_search(watch, monkeypatch):
    sample = counterexamples.sample

    def saving_meanwhile(claim, solver, effort):
        Path("it.md").write_text(RIGHT)
        return sample(claim, solver, 1_000 * effort)

    monkeypatch.setattr(counterexamples, "sample", saving_meanwhile)
    hard = PROOF.format("sum(1/t^3 for t in 1..n) <= 5/4 for integer n >= 1", "algebra")
    _, _, brief, mended = watch(RIGHT, hard).split(CLEAR)
    assert "Only a short search" in brief and "Waiting" not in brief and "1 proved" in mended


def reports(watch, first, *later):
    return watch(first, *later, is_terminal=False).split("Waiting")[:-1]


def block(*lines):
    return "\n".join(["```proof", *lines, "```"])


def test_an_import_may_be_created_deleted_and_restored(watch):
    near = ("near.md", block("lemma taken: 1 < 2"))
    proof = block("import near", "lemma it: 1 < 2 by taken")
    shown = reports(watch, proof, near, ("near.md", None), near)
    assert ["error" in report for report in shown] == [True, False, True, False]
    assert "1 proved" in shown[1] and "1 proved" in shown[3]


def test_an_import_of_an_import_may_be_created_broken_and_mended(watch):
    Path("near.md").write_text(block("import far", "lemma taken: 1 < 2 by farther"))
    texts = (block(f"lemma farther: {statement}") for statement in ("1 < 2", "(", "0 < 2"))
    proof = block("import near", "lemma it: 1 < 2 by taken")
    missing, right, broken, mended = reports(watch, proof, *(("far.md", text) for text in texts))
    assert "error" in missing and "1 proved" in right and "error" in broken
    assert "error" not in mended and "1 proved" in mended


def test_a_new_file_takes_the_place_of_the_shipped_one_of_its_name(watch):
    proof = block("import hedge", "lemma it: 1 < 2 by mine")
    shipped, own = reports(watch, proof, ("hedge.md", block("lemma mine: 1 < 2")))
    assert "error" in shipped and "1 proved" in own


def test_a_new_file_with_the_name_of_a_library_file_is_noted(watch):
    before, after = reports(watch, RIGHT, ("sums.md", block("lemma mine: 1 < 2")))
    assert "sums.md" not in before and "sums.md" in after


def waits_no_longer(saves):
    waiting = threading.Thread(target=saves.wait, daemon=True)
    waiting.start()
    waiting.join(timeout=60)
    return not waiting.is_alive()


def test_a_save_by_renaming_is_noticed_even_during_a_check(tmp_path):
    path = tmp_path / "hw.md"
    path.write_text("one")
    saves = Saves([path])
    (tmp_path / "draft").write_text("two")
    (tmp_path / "draft").replace(path)
    assert waits_no_longer(saves) and not saves.has_come()


def test_a_save_that_changes_nothing_still_follows_a_search_that_it_ended(tmp_path, monkeypatch):
    monkeypatch.setattr("proofcheck.cli.saves.POLL_SECONDS", 0)
    path = tmp_path / "hw.md"
    path.write_text("one")
    saves = Saves([path])
    path.write_text("")
    assert saves.has_come()
    path.write_text("one")
    assert waits_no_longer(saves)
