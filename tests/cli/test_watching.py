"""What `check --watch` shows after a save, and how it notices one."""

import threading
from pathlib import Path

import pytest

from proofcheck.checking import doubts
from proofcheck.cli.main import main
from proofcheck.cli.saves import Saves

PROOF = "```proof\ngiven reals a, b\nassume order: a <= b\nlemma it: {} by {}\n```\n"
RIGHT, LACKING = PROOF.format("a <= b + 1", "order"), PROOF.format("a <= b + 1", "algebra")
CLEAR = "\x1b[2J"


@pytest.fixture
def watch(tmp_path, monkeypatch, capsys):
    """All that is printed while those texts are saved, each once the checker waits."""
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
                Path("it.md").write_text(texts.pop(0))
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
    sample = doubts.sample

    def saving_meanwhile(claim, solver, effort):
        Path("it.md").write_text(RIGHT)
        return sample(claim, solver, 1_000 * effort)

    monkeypatch.setattr(doubts, "sample", saving_meanwhile)
    hard = PROOF.format("sum(1/t^3 for t in 1..n) <= 5/4 for integer n >= 1", "algebra")
    _, _, brief, mended = watch(RIGHT, hard).split(CLEAR)
    assert "Only a short search" in brief and "Waiting" not in brief and "1 proved" in mended


def test_what_a_file_imports_is_watched_too(watch, monkeypatch):
    watched = set()
    monkeypatch.setattr(Saves, "include", lambda _, paths: watched.update(paths))
    Path("near.md").write_text("```proof\nimport far\n```")
    Path("far.md").write_text("```proof\nlemma broken: (\n```")
    watch("```proof\nimport near\nlemma it: 1 = 1\n```")
    assert {each.name for each in watched} == {"near.md", "far.md"}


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
