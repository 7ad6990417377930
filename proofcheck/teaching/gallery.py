"""Arguments that are wrong on purpose. `mistake "TEXT"` says at which line one should fail."""

import re

from proofcheck.checking import wording
from proofcheck.checking.session import Session
from proofcheck.syntax import tree
from proofcheck.syntax.claims import stated_lines
from proofcheck.syntax.errors import InputError, Position
from proofcheck.syntax.parsing.lines import logical_lines


def marked_lines(document: tree.Document) -> range | None:
    """The lines of the one link or declaration that the file's `mistake` quotes, if it has one."""
    directives = document.directives("mistake")
    if not directives:
        return None
    directive = directives[-1]
    quoted = re.fullmatch(r'"(.+)"', directive.text)
    if quoted is None or len(directives) > 1:
        message = 'a file marks one line, by quoting a part of it: `mistake "by draw"`.'
        raise InputError(message, directive.position)
    physical = document.source.split("\n")
    found = [
        range(line.position.line, line.end_line + 1)
        for block in document.blocks
        if isinstance(block, tree.Formal)
        for line in logical_lines(
            physical[block.position.line : block.end_line], Position("", block.position.line + 1)
        )
        if quoted[1] in line.text and line.position.line != directive.position.line
    ]
    if len(found) != 1:
        message = f"{len(found)} lines contain `{quoted[1]}`: quote a part of just one."
        raise InputError(message, directive.position)
    # A link starts on the line before, if its chain's first expression has a line of its own.
    lines = (line for lemma in document.lemmas for line in stated_lines(lemma.proof))
    links = (line for line in lines if isinstance(line, tree.Link))
    starts = (link.position.line for link in links if link.end_line in found[0])
    return range(min([found[0].start, *starts]), found[0].stop)


def departures(session: Session, document: tree.Document, marked: range) -> list[str]:
    """How the check differs from the promise: the marked line is refuted, and no other fails.

    A marked line of an algorithm may instead be refused outright.
    """
    try:
        checked = session.check(document)
    except InputError as error:
        defining = document.algorithm.lines if document.algorithm else ()
        is_definition = any(line.position.line in marked for line in defining)
        return [] if is_definition and error.position.line in marked else [str(error)]
    here = [
        failure
        for failure in checked.failures
        if failure.position.file == checked.document.file and failure.position.line in marked
    ]
    found = [
        line
        for failure in checked.failures
        if failure not in here
        for line in wording.failure_lines(failure)
    ]
    if not any(failure.counterexample for failure in here):
        state = "has no counterexample" if here else "holds"
        found.insert(0, f"line {marked.start} is marked as the mistake, but it {state}.")
    return found
