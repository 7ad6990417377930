"""Lays the items out as a folder of Rocq files, which builds by itself."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from proofcheck.replay.items import Item, below

LIBRARY = "Replay"
# What a shipped proof may bring of its own: a statement in plain Rocq, and its derivation.
INDEPENDENT = ("Statement", "Derived")
# The arithmetic needs nothing but the foundation, so its files can be compiled side by side.
_LEMMAS_IN_A_FILE = 400
_PURPOSES = {
    "Arithmetic": "SymPy's identities, and the arithmetic and logic inside Z3's obligations.",
    "Basics": "The definitions that an algorithm's lines use.",
    "Construction": "Functions that meet an algorithm's equations. Results.v has the equations.",
    "Definitions": "The other definitions. Each takes the givens that it rests on.",
    "Obligations": "What Z3 was trusted for, over plain variables.",
    "Derivations": "The kernel's inferences, one for one.",
    "Results": "The results, each after those that it uses.",
    "Definedness": "That each part of each result has a value, where its hypotheses hold.",
    "Assumptions": "Each result together with all that must be defined for it.",
}
_README = """These files were written by `proofcheck replay`. To have Rocq check them:

    coq_makefile -f _CoqProject -o Makefile && make

With Rocq 9, write `rocq makefile` in place of `coq_makefile`.

Results.v has the statements and the algorithm's equations. Basics.v and Definitions.v define what
they speak of. The last file to be compiled prints all that they assume.
"""


@dataclass(frozen=True)
class RocqFile:
    """`starts` has the first line of each of its `items`. It `needs` other files, by name."""

    name: str
    text: str
    needs: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()
    starts: tuple[int, ...] = ()

    def item_at(self, line: int) -> Item | None:
        begun = [item for item, start in zip(self.items, self.starts, strict=True) if start <= line]
        return begun[-1] if begun else None


def laid_out(
    items: Sequence[Item], left_out: Container[Item], independent: Path | None
) -> list[RocqFile]:
    """Each file comes after those that it needs. `independent` is a folder of `INDEPENDENT`."""
    files = [_as_it_is(Path(__file__).parent, "Foundation")]

    def add(name: str, part: Sequence[Item], needs: Sequence[str], closing: str = "") -> None:
        kept = tuple(each for each in part if each not in left_out)
        verb = "Export" if name == "Definitions" else "Import"
        imports = f"From {LIBRARY} Require {verb} {' '.join(needs)}."
        blocks = [f"(* {_PURPOSES[name.rstrip('0123456789')]} *)", imports, *(e.text for e in kept)]
        starts = tuple(accumulate((each.count("\n") + 2 for each in blocks), initial=1))
        text = "\n\n".join([*blocks, closing]).rstrip() + "\n"
        files.append(RocqFile(name, text, tuple(needs), kept, starts[2:-1]))

    def of(part: str) -> list[Item]:
        return [each for each in items if each.part == part]

    for number, start in enumerate(range(0, len(of("Arithmetic")), _LEMMAS_IN_A_FILE), start=1):
        add(f"Arithmetic{number}", of("Arithmetic")[start:][:_LEMMAS_IN_A_FILE], ["Foundation"])
    arithmetic = [each.name for each in files]
    basic = set(below(of("Construction")))
    add("Basics", [each for each in of("Definitions") if each in basic], ["Foundation"])
    add("Construction", of("Construction"), ["Foundation", "Basics"])
    others = [each for each in of("Definitions") if each not in basic]
    add("Definitions", others, ["Foundation", "Basics", "Construction"])
    add("Obligations", of("Obligations"), arithmetic)
    add("Derivations", of("Derivations"), [*arithmetic, "Obligations", "Definitions"])
    add("Results", of("Results"), ["Foundation", "Derivations", "Definitions"])
    add("Definedness", of("Definedness"), ["Foundation", "Derivations", "Definitions"])
    names = [each.name for each in of("Assumptions") if each not in left_out]
    needs = ["Definedness", "Results"]
    if independent:
        files.append(_as_it_is(independent, "Statement"))
        files.append(_as_it_is(independent, "Derived", "Foundation", "Results", "Statement"))
        names, needs = [*names, "Derived.independent_statement"], ["Derived", *needs]
    # Rocq reads every proof beneath a name to answer, so it is asked once for them all.
    question = f"Definition everything := {conjunction(names)}.\n\nPrint Assumptions everything."
    add("Assumptions", of("Assumptions"), needs, question)
    return files


def conjunction(proofs: Sequence[str]) -> str:
    if len(proofs) <= 1:
        return proofs[0] if proofs else "I"
    half = len(proofs) // 2
    return f"(conj {conjunction(proofs[:half])} {conjunction(proofs[half:])})"


def _as_it_is(folder: Path, name: str, *needs: str) -> RocqFile:
    return RocqFile(name, (folder / f"{name}.v").read_text(encoding="utf-8"), needs)


def contents(files: Sequence[RocqFile]) -> dict[str, str]:
    """By their names in the folder."""
    texts = {f"{each.name}.v": each.text for each in files}
    project = "".join(f"{line}\n" for line in (f"-Q . {LIBRARY}", *texts))
    return {**texts, "_CoqProject": project, "README.txt": _README}
