"""What is kept on disk may save time, and must never change a verdict."""

import json
import shutil
from dataclasses import replace
from importlib.metadata import PackageNotFoundError
from pathlib import Path

import pytest
from proof_texts import block

from proofcheck.checking import library_record
from proofcheck.checking.library_record import LibraryRecord
from proofcheck.checking.results import Verdict
from proofcheck.checking.session import Session
from proofcheck.cli.main import main
from proofcheck.kernel.solver import Solver
from proofcheck.program import loading
from proofcheck.syntax import disk_cache, documents
from proofcheck.syntax.documents import (
    is_shipped,
    parse_document,
    read_document,
    shipped_file,
)

USES_LIBRARY = "lemma mine: exp(x) >= x for real x by exp_tangent"
USES_UPPER = "import upper, lower\nlemma mine: f(x) + 1 >= x for real x by above"
LOWER = "define f(x) = x + 1"
UPPER = "import lower\nlemma above: f(x) >= x for real x by definition"


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"```proof\n{text}\n```\n", encoding="utf-8")
    return path


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    loading.library_programs()
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A copy of the library that may be edited. It also ships `upper`, which imports `lower`."""
    folder = tmp_path.resolve() / "installed" / "lemmas"
    (folder / "library").mkdir(parents=True)
    for name in loading.LIBRARY:
        shutil.copy(shipped_file(name), folder / "library")
    write(folder / "lower.md", LOWER)
    write(folder / "upper.md", UPPER)
    monkeypatch.setattr(documents, "SHIPPED", folder)
    return folder


@pytest.fixture
def check(session):
    """Checks as a new run of the command would."""

    def run(document, record=None):
        document = block(document) if isinstance(document, str) else document
        record = record or LibraryRecord.usual()
        return Session(solver=session.solver, record=record).check(document)

    return run


def remembered(checked):
    return {each.name for each in (*checked.results, *checked.imported) if each.is_remembered}


def said(checked):
    results = (*checked.results, *checked.imported)
    return [each.to_json() | {"remembered": None, "lines": None} for each in results]


def test_a_second_run_remembers_the_library_and_says_the_same(check):
    first, second = check(USES_LIBRARY), check(USES_LIBRARY)
    assert not remembered(first)
    assert remembered(second) == {each.name for each in first.imported} != set()
    assert second.results[0].axioms == ("exp_tangent",)
    assert said(second) == said(first)


def test_a_remembered_library_proves_nothing_false_or_undefined(check):
    check(USES_LIBRARY)
    false = "lemma false: exp(x) >= x + 2 for real x by exp_tangent"
    undefined = "lemma undefined: exp(1/x) >= 1/x for real x by exp_tangent"
    assert [e.verdict for e in check(f"{false}\n{undefined}").results] == [Verdict.REFUTED] * 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-9],
        lambda content: content[32:],
        lambda content: content.replace(b"exp_tangent", b"exp_tangenT"),
    ],
    ids=["empty", "truncated", "headless", "altered"],
)
def test_a_damaged_record_is_made_again(check, cache, damage):
    first = check(USES_LIBRARY)
    (path,) = (cache / "proved").iterdir()
    path.write_bytes(damage(path.read_bytes()))
    again = check(USES_LIBRARY)
    assert not remembered(again)
    assert said(again) == said(first)
    assert remembered(check(USES_LIBRARY))


def test_an_unwritable_cache_only_costs_time(check, cache):
    cache.write_text("A file is in the way, even of the superuser.")
    for checked in (check(USES_LIBRARY), check(USES_LIBRARY)):
        assert checked.verdict is Verdict.PROVED
        assert not remembered(checked)
    assert read_document("weights").items


def test_having_no_home_only_costs_time(check, monkeypatch):
    def homeless():
        raise RuntimeError("could not determine the home directory")

    monkeypatch.setattr(disk_cache, "cache_folder", homeless)
    assert check(USES_LIBRARY).verdict is Verdict.PROVED


def test_a_failed_write_leaves_no_draft(cache):
    (cache / "kind" / "key").mkdir(parents=True)
    disk_cache.store("kind", "key", b"content")
    assert disk_cache.stored("kind", "key") is None
    assert [each.name for each in (cache / "kind").iterdir()] == ["key"]


def test_what_was_stored_under_another_key_is_not_taken(cache):
    disk_cache.store("kind", "old", b"content")
    shutil.copy(cache / "kind" / "old", cache / "kind" / "new")
    assert (disk_cache.stored("kind", "old"), disk_cache.stored("kind", "new")) == (
        b"content",
        None,
    )


def test_old_versions_do_not_pile_up(cache):
    for number in range(12):
        disk_cache.store("kind", str(number), b"")
    assert len(list((cache / "kind").iterdir())) == 5


def test_a_kept_tree_is_the_parsed_one_until_the_text_changes(shipped, cache):
    parsed, again = read_document("upper"), read_document("upper")
    assert parsed is not again
    assert repr(parsed) == repr(again)
    (path,) = (cache / "trees" / "upper").iterdir()
    path.write_bytes(path.read_bytes()[:-9])
    assert read_document("upper") == parsed
    write(shipped / "upper.md", UPPER.replace("above", "renamed"))
    assert read_document("upper").items[-1].name == "renamed"


def test_nothing_of_a_users_is_kept(check, cache):
    write(Path("secret_notes.md"), USES_LIBRARY.replace("mine", "secret_lemma"))
    text = "import secret_notes\nlemma secret_use: exp(1) >= 1 by secret_lemma(x = 1)"
    path = write(Path("secret_top.md"), text)
    check(read_document(path))
    assert "secret_lemma" not in remembered(check(read_document(path)))
    files = [each for each in cache.rglob("*") if each.is_file()]
    assert files
    assert not any(b"secret" in each.read_bytes() or "secret" in each.name for each in files)


def test_a_path_through_the_shipped_folder_is_not_shipped(check, shipped, monkeypatch):
    monkeypatch.chdir(shipped.parent)
    document = read_document(write(Path("lemmas/../mine.md"), USES_LIBRARY))
    assert not is_shipped(document)
    check(document)
    assert "mine" not in LibraryRecord.usual().text()


def test_a_users_file_with_a_shipped_name_is_not_remembered(check, shipped):
    check(USES_UPPER)
    assert "above" in remembered(check(USES_UPPER))
    write(Path("lemmas/upper.md"), UPPER.replace(">= x", ">= x + 2"))
    checked = check(read_document(write(Path("lemmas/top.md"), USES_UPPER)))
    assert checked.results[0].verdict is Verdict.BLOCKED


def test_a_users_file_does_not_stand_in_beneath_a_remembered_one(check, shipped):
    check(USES_UPPER)
    write(Path("lemmas/lower.md"), "define f(x) = x - 1")
    text = "import lower, upper\nlemma false: 0 >= 1\n    have f(1) >= 1 by above\n"
    top = write(Path("lemmas/top.md"), f"{text}    have f(1) = 0 by definition")
    assert check(read_document(top)).results[0].verdict is not Verdict.PROVED


def test_the_file_that_is_checked_is_always_proved_again(check, shipped):
    check(USES_UPPER)
    assert not remembered(check(read_document("upper")))


def test_a_file_of_the_library_is_proved_again_when_it_is_opened(check, session):
    check(USES_LIBRARY)
    later = Session(solver=session.solver, record=LibraryRecord.usual())
    assert "exp_tangent" in remembered(later.check(block(USES_LIBRARY)))
    (result,) = later.check(read_document("exponential"), ["exp_tangent"]).results
    assert result.verdict is Verdict.PROVED
    assert result.lines


def test_a_tree_that_was_changed_after_parsing_is_not_noted(check, shipped):
    false = write(shipped / "upper.md", UPPER.replace(">= x", ">= x + 2"))
    true = parse_document(f"```proof\n{UPPER}\n```\n", "lemmas/upper.md")
    assert check(replace(true, source=false.read_text())).verdict is Verdict.PROVED
    assert check(USES_UPPER).results[0].verdict is Verdict.BLOCKED


@pytest.mark.parametrize("is_running", [False, True], ids=["between runs", "while watching"])
@pytest.mark.parametrize(
    ("name", "text"),
    [("upper", UPPER.replace(">= x", ">= x + 2")), ("lower", "define f(x) = x - 1")],
    ids=["its own text", "its import"],
)
def test_a_shipped_result_that_is_made_false_is_not_proved(check, shipped, name, text, is_running):
    assert check(USES_UPPER).verdict is Verdict.PROVED
    record = LibraryRecord.usual() if is_running else None
    write(shipped / f"{name}.md", text)
    (above,) = (each for each in check(USES_UPPER, record).imported if each.name == "above")
    assert above.verdict is Verdict.REFUTED


def test_what_is_mended_while_watching_is_not_noted_for_the_old_text(check, shipped):
    write(shipped / "lower.md", "define f(x) = x - 1")
    record = LibraryRecord.usual()
    write(shipped / "lower.md", LOWER)
    assert check(USES_UPPER, record).verdict is Verdict.PROVED
    write(shipped / "lower.md", "define f(x) = x - 1")
    assert check(USES_UPPER).results[0].verdict is not Verdict.PROVED


def test_a_library_that_changed_after_it_was_read_is_not_noted(check, shipped):
    with (shipped / "sums.md").open("a") as file:
        file.write("\nOne more line.\n")
    check(USES_LIBRARY)
    assert not remembered(check(USES_LIBRARY))


def test_an_editors_lock_file_is_no_obstacle(check, shipped):
    try:
        (shipped / ".#sums.md").symlink_to("nowhere")
    except OSError:
        pytest.skip("this account may not make links")
    check(USES_LIBRARY)
    assert remembered(check(USES_LIBRARY))


@pytest.mark.parametrize("name", ["kernel/rules.py", "syntax/grammar.lark", "prover/a/b.py"])
def test_changed_code_forgets_the_record(check, tmp_path, monkeypatch, name):
    monkeypatch.setattr(library_record, "_PACKAGE", tmp_path)
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text("before")
    check(USES_LIBRARY)
    assert "exp_tangent" in LibraryRecord.usual().text()
    (tmp_path / name).write_text("after")
    assert LibraryRecord.usual().text() == "{}"


@pytest.mark.parametrize("engine", ["sympy", "z3-solver", "mpmath", "lark", "markdown-it-py"])
def test_another_version_of_an_engine_forgets_the_record(check, monkeypatch, engine):
    check(USES_LIBRARY)
    installed = library_record.version
    monkeypatch.setattr(library_record, "version", lambda e: "0" if e == engine else installed(e))
    assert LibraryRecord.usual().text() == "{}"


def test_with_an_engine_of_unknown_version_nothing_is_kept(check, cache, monkeypatch):
    def unknown(name):
        raise PackageNotFoundError(name)

    monkeypatch.setattr(library_record, "version", unknown)
    assert check(USES_LIBRARY).verdict is Verdict.PROVED
    assert not (cache / "proved").exists()


def test_a_record_can_be_shipped_as_text(check, cache):
    check(USES_LIBRARY)
    record = LibraryRecord.from_text(LibraryRecord.usual().text())
    shutil.rmtree(cache)
    assert remembered(check(USES_LIBRARY, record))
    assert not (cache / "proved").exists()


@pytest.mark.parametrize(
    "command",
    [
        ["check", "mine.md", "--no-runs"],
        ["claim", "exp(x) >= x"],
        ["report", "mine.md", "--no-runs", "-o", "out.md", "--force"],
    ],
    ids=lambda command: command[0],
)
def test_a_command_says_when_it_remembers_and_fresh_does_not(command, cache, capsys):
    def remembers(*more):
        assert main([*command, *more]) == 0
        return "earlier run" in "".join(capsys.readouterr())

    write(Path("mine.md"), USES_LIBRARY)
    assert not remembers("--fresh")
    assert not (cache / "proved").exists()
    assert [remembers(), remembers(), remembers("--fresh")] == [False, True, False]


def test_json_says_what_is_remembered(check, capsys):
    check(USES_LIBRARY)
    assert main(["check", str(write(Path("mine.md"), USES_LIBRARY)), "--json", "--no-runs"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert {each["remembered"] for each in answer["imported"]} == {True}
    assert {each["remembered"] for each in answer["results"]} == {False}


@pytest.mark.slow
@pytest.mark.own_processes
def test_a_report_is_the_same_with_the_record():
    command = ["report", str(write(Path("mine.md"), USES_LIBRARY)), "--no-runs", "-o"]
    assert main([*command, "first.html"]) == main([*command, "second.html"]) == 0
    assert "exp_tangent" in LibraryRecord.usual().text()
    assert Path("first.html").read_bytes() == Path("second.html").read_bytes()


def test_z3_is_asked_each_question_once(monkeypatch):
    solver, asked = Solver(), []
    ask = solver._worker.ask
    monkeypatch.setattr(solver._worker, "ask", lambda *all: asked.append(all) or ask(*all))
    false, true = "(assert (! false :named a))(check-sat)", "(assert true)(check-sat)"
    answers = [solver.run(false), solver.run(true), solver.solve(false, True), solver.run(false)]
    solver.close()
    assert [each.split() for each in answers] == [["unsat"], ["sat"], ["unsat", "(a)"], ["unsat"]]
    assert len(asked) == 3
