"""Marks many submissions, in processes that can be stopped without harm to the rest."""

import gc
import multiprocessing
import os
import signal
from collections.abc import Generator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil
from pebble import ProcessExpired, ProcessPool

from proofcheck.checking.library_record import LibraryRecord
from proofcheck.checking.session import Session
from proofcheck.interruptions import ignoring_interrupts
from proofcheck.kernel.limits import PATIENCE
from proofcheck.syntax.documents import parse_document
from proofcheck.teaching.exercises import Exercise, read_exercise
from proofcheck.teaching.grading.marking import prove_library
from proofcheck.teaching.grading.marks import Fault, Marked, Status
from proofcheck.teaching.grading.standard import Standard, standard_of
from proofcheck.teaching.grading.submissions import mark_file, unmarked
from proofcheck.teaching.intake.files import SubmittedFile


def grade(
    exercise: Exercise, files: Sequence[SubmittedFile], *, jobs: int, seconds: float
) -> Generator[Marked, None, None]:
    """Each file's marks, as they become ready. `seconds` is the backstop for one result."""
    source = exercise.document.source
    # A forked worker would share this process's pipes and threads, and Windows cannot fork.
    context = multiprocessing.get_context("spawn")
    others = set(multiprocessing.active_children())
    pool = ProcessPool(
        min(jobs, len(files)), initializer=_start_worker, initargs=[source], context=context
    )
    # Only a worker that hangs meets this one, so load changes no mark.
    patience = PATIENCE * seconds
    try:
        pending: dict[Future[Marked], SubmittedFile] = {}
        # The workers start with the first task, and Ctrl-C is for this process alone to answer.
        with ignoring_interrupts():
            for file in files:
                pending[pool.schedule(_mark, [source, file, seconds], timeout=patience)] = file
        for future in as_completed(pending):
            yield _outcome(future, exercise, pending[future].path, patience)
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        # The pool drops its locks first, of which a worker that is still starting would complain.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        pool.join()


def _outcome(future: "Future[Marked]", exercise: Exercise, path: Path, seconds: float) -> Marked:
    match future.exception():
        case None:
            return future.result()
        case TimeoutError():
            why = f"its check was stopped after {seconds:g} s."
        case ProcessExpired():
            why = "the process that was checking it ended."
        case error:
            why = f"the checker failed on it ({type(error).__name__}: {error})."
    return unmarked(exercise, str(path), Fault(Status.STOPPED, 0, why))


def _start_worker(source: str) -> None:
    signal.signal(signal.SIGTERM, _end_with_solver)
    _worker_state(source)


def _end_with_solver(number: int, _: object) -> None:
    """Ends a worker and its Z3, which would otherwise complain that nobody reads its answer."""
    for solver in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            solver.kill()
    os._exit(128 + number)


@cache
def _worker_state(source: str) -> tuple[Session, Standard]:
    """A worker's checker, made ready before any submission's time starts to run."""
    # Most of a proof's objects stay alive, so collecting them often is wasted time.
    gc.set_threshold(1_000_000)
    session = Session(record=LibraryRecord.usual())
    prove_library(session)
    session.release()
    gc.freeze()
    return session, standard_of(read_exercise(parse_document(source, "<exercise>")))


def _mark(source: str, file: SubmittedFile, seconds: float) -> Marked:
    return mark_file(*_worker_state(source), file, seconds)
