"""Has Rocq compile the files, and reads its answers."""

import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from proofcheck.cores import usable_cores
from proofcheck.replay.project import LIBRARY, RocqFile

# Only a backstop, for one file.
MOST_SECONDS = 3_600
# The axioms of Rocq's standard library on which its reals, and classical reasoning, rest.
STANDARD_AXIOMS = frozenset(
    {
        *("sig_forall_dec", "sig_not_dec", "classic", "constructive_definite_description"),
        *("functional_extensionality_dep", "propositional_extensionality"),
    }
)
# Only a result that uses the kernel's choice operator may rest on this one too.
CHOICE_AXIOM = "constructive_indefinite_description"


def find_rocq() -> list[str] | None:
    """The command that compiles a file. Rocq 9 has `coqc` only as an optional extra."""
    if coqc := shutil.which("coqc"):
        return [coqc]
    if rocq := shutil.which("rocq"):
        return [rocq, "compile"]
    return None


@dataclass(frozen=True)
class Refusal:
    """`line` is 0 if Rocq named none."""

    file: RocqFile
    line: int
    message: str


class Compiler:
    """A file is compiled again only if it, or one that it needs, has changed."""

    def __init__(self, rocq: list[str], folder: Path, advance: Callable[[str], None]) -> None:
        self._rocq, self._folder, self._advance = rocq, folder, advance
        self._compiled: dict[str, object] = {}
        self._printed: dict[str, str] = {}

    def refusals(self, files: Sequence[RocqFile]) -> list[Refusal]:
        """The first error of each file that was reached."""
        keys: dict[str, object] = {}
        jobs: dict[str, Future[list[Refusal]]] = {}

        def job(file: RocqFile) -> list[Refusal]:
            earlier = [refusal for each in file.needs for refusal in jobs[each].result()]
            return earlier or self._compile(file, keys[file.name])

        with ThreadPoolExecutor(usable_cores()) as pool:
            for file in files:
                keys[file.name] = hash((file.text, *(keys[each] for each in file.needs)))
                jobs[file.name] = pool.submit(job, file)
        return list({id(e): e for each in jobs.values() for e in each.result()}.values())

    def _compile(self, file: RocqFile, key: object) -> list[Refusal]:
        if self._compiled.get(file.name) == key:
            return []
        self._advance(f"{file.name}.v")
        self._compiled.pop(file.name, None)
        (self._folder / f"{file.name}.v").write_text(file.text, encoding="utf-8")
        command = [*self._rocq, "-q", "-noglob", "-w", "none", "-Q", ".", LIBRARY, f"{file.name}.v"]
        try:
            run = subprocess.run(
                command,
                cwd=self._folder,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=MOST_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return [Refusal(file, 0, str(error))]
        if run.returncode == 0:
            self._compiled[file.name], self._printed[file.name] = key, run.stdout
            return []
        place = re.search(r'File "[^"]*", line (\d+)', run.stderr)
        message = " ".join(run.stderr.partition("Error:")[2].split()) or "Rocq stopped."
        return [Refusal(file, int(place[1]) if place else 0, message)]

    def assumptions(self) -> list[str] | None:
        """The names that `Print Assumptions` has listed; None if its answer is not understood."""
        heading, *lines = self._printed.get("Assumptions", "").strip().split("\n")
        if heading not in ("Axioms:", "Closed under the global context"):
            return None
        return sorted(line.split()[0] for line in lines if line[:1].strip())
