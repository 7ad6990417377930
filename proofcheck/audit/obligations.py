"""The SMT obligations beneath a checked file, and their export as standard files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from proofcheck.checking.results import Checked
from proofcheck.syntax.errors import Position

KINDS = ("linear", "nonlinear")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Script:
    """SMT-LIB text that Z3 found unsatisfiable, and the first result that rests on it."""

    text: str
    kind: str
    result: str
    position: Position


def scripts_of(checked: Checked) -> list[Script]:
    """Each distinct one, the library's first."""
    found: dict[str, Script] = {}
    for result in (*checked.imported, *checked.results):
        for call in result.obligations:
            if call.engine == "Z3" and (text := call.script) not in found:
                found[text] = Script(text, call.kind, result.name, result.position)
    return list(found.values())


def script_files(scripts: Sequence[Script]) -> dict[str, str]:
    """The name and the text of a file for each."""
    width = len(str(len(scripts)))
    return {
        f"{number:0{width}}-{_plain(script.result)}-{script.kind}.smt2": _content(script)
        for number, script in enumerate(scripts, start=1)
    }


def _plain(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_]", "_", name)[:_LONGEST_NAME]


def _content(script: Script) -> str:
    heading = f"; An obligation of {_plain(script.result)}. The expected answer is unsat.\n"
    return heading + script.text
