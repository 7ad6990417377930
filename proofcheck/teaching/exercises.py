"""What an exercise file asks, read from its `exercise`, `allow` and `forbid` lines."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from proofcheck.program.entries import Entry
from proofcheck.program.transforms import mentioned
from proofcheck.syntax import tree
from proofcheck.syntax.errors import InputError, Position, did_you_mean
from proofcheck.syntax.parsing.builder import plain_name

FORMAT = 2
LEVELS = ("reasons", "links", "proof")
GRADES = ("idea", "lemma", "link")
# The processor time for one result. It is a backstop, which the limit on work comes well before.
RESULT_SECONDS = 120

_NAME = r"([^\W\d][\w']*)"
_FORMAT = re.compile(r"format\s+(\d{1,9})")
_PROVE = re.compile(rf"prove\s+{_NAME}")
_REFUTE = re.compile(rf"refute\s+{_NAME}\s+with\b(.*)", re.DOTALL)
_FIND = re.compile(rf"find\s+{_NAME}(?:\s+from\s+(.*))?", re.DOTALL)
_COUNT = r"(\d{1,9})"
_ARGUE = re.compile(
    rf"argue\s+{_NAME}\s+steps\s+{_COUNT}\s+reasons\s+{_COUNT}\s+unused\s+{_COUNT}(\s+chain)?"
)
_FORMS = (
    f"an `exercise` line goes on with `format {FORMAT}`, `prove NAME`, `refute NAME with VALUES`, "
    "`find NAME from NAMES` or `argue NAME steps 1 reasons 3 unused 0`."
)


@dataclass(frozen=True)
class Limits:
    """What a proof may cite. With no `allowed`, that is anything but the `forbidden`."""

    allowed: frozenset[str] | None = None
    forbidden: frozenset[str] = frozenset()

    def __and__(self, other: "Limits") -> "Limits":
        lists = [each.allowed for each in (self, other) if each.allowed is not None]
        return Limits(lists[0] & lists[-1] if lists else None, self.forbidden | other.forbidden)


@dataclass(frozen=True)
class Argument:
    """A proof earns its mark unseen if it has this many `steps` between the statement's sides.

    A line may have that many `reasons`, and the proof that many `spare` ones which it does not use.
    With `is_chain`, it must have two links or `have`s, even if they make no step.
    """

    steps: int
    reasons: int
    spare: int
    is_chain: bool = False

    def line(self, name: str) -> str:
        counts = f"steps {self.steps} reasons {self.reasons} unused {self.spare}"
        return f"exercise argue {name} {counts}" + (" chain" if self.is_chain else "")


@dataclass(frozen=True)
class Task:
    """A statement to prove or, if it has `values`, to refute. Those are the student's answer."""

    lemma: tree.Lemma
    limits: Limits
    position: Position
    values: str | None = None
    argument: Argument | None = None

    @property
    def name(self) -> str:
        return self.lemma.name


@dataclass(frozen=True)
class Exercise:
    """`unknowns` maps each definition that is to be found to the names that it may mention."""

    document: tree.Document
    tasks: tuple[Task, ...]
    unknowns: Mapping[str, frozenset[str]]
    version: int

    def unknowns_in(self, entry: Entry) -> set[str]:
        """The unknowns that the statement mentions, itself or through definitions."""
        return names_behind(entry).intersection(self.unknowns)


def is_exercise(document: tree.Document) -> bool:
    return bool(document.directives("exercise"))


def read_exercise(document: tree.Document) -> Exercise:
    version = format_of(document)
    lemmas = {lemma.name: lemma for lemma in document.lemmas if not lemma.granted}
    defined = {item.name for item in document.items if isinstance(item, tree.Define)}
    tasks: dict[str, Task] = {}
    unknowns, arguments = {}, {}
    for directive in document.directives("exercise"):
        text, position = directive.text, directive.position
        if asked := _PROVE.fullmatch(text) or _REFUTE.fullmatch(text):
            name = plain_name(asked[1])
            if name not in lemmas:
                hint = did_you_mean(name, lemmas)
                raise InputError(
                    f"there is no result `{name}` that is not granted.{hint}", position
                )
            if name in tasks:
                raise InputError(f"`{name}` is asked for twice.", position)
            values = asked[2].strip() if asked.re is _REFUTE else None
            tasks[name] = Task(
                lemmas[name], limits_at(document, lemmas[name].step), position, values
            )
        elif asked := _FIND.fullmatch(text):
            name = plain_name(asked[1])
            if name not in defined:
                raise InputError(f"there is no `define {name} = ?` to fill in.", position)
            unknowns[name] = frozenset(listed(asked[2] or ""))
        elif asked := _ARGUE.fullmatch(text):
            steps, reasons, spare = map(int, asked.group(2, 3, 4))
            arguments[plain_name(asked[1])] = Argument(steps, reasons, spare, bool(asked[5]))
        elif not _FORMAT.fullmatch(text) and not text.startswith("seal"):
            raise InputError(_FORMS, position)
    if not tasks:
        message = "this exercise asks for nothing: add a line `exercise prove NAME`."
        raise InputError(message, Position(document.file))
    ordered = (replace(tasks[e], argument=arguments.get(e)) for e in lemmas if e in tasks)
    return Exercise(document, tuple(ordered), unknowns, version)


def format_of(document: tree.Document) -> int:
    for directive in document.directives("exercise"):
        if stated := _FORMAT.fullmatch(directive.text):
            if 1 <= int(stated[1]) <= FORMAT:
                return int(stated[1])
            message = (
                f"this exercise is in format {stated[1]}, and this version of proofcheck reads "
                f"formats 1 to {FORMAT}. Use the version that wrote it."
            )
            raise InputError(message, directive.position)
    message = (
        f"this is not an exercise: it has no line `exercise format {FORMAT}`. "
        "`proofcheck exercise` writes one."
    )
    raise InputError(message, Position(document.file))


def offered_values(document: tree.Document) -> dict[str, tree.Directive]:
    """Each `exercise refute NAME with VALUES` by its name, with just the values as its text."""
    return {
        plain_name(asked[1]): tree.Directive("exercise", asked[2].strip(), position=each.position)
        for each in document.directives("exercise")
        if (asked := _REFUTE.fullmatch(each.text))
    }


def listed(text: str) -> list[str]:
    return [plain_name(word) for word in text.replace(",", " ").split()]


def limits_at(document: tree.Document, step: str | None) -> Limits:
    """A limit under a numbered heading is for that step, and any other for the whole file."""
    lists: dict[str, list[str]] = {}
    for item, where in items_with_steps(document):
        if isinstance(item, tree.Directive) and where in (None, step):
            lists.setdefault(item.keyword, []).extend(listed(item.text))
    allowed = frozenset(lists["allow"]) if "allow" in lists else None
    return Limits(allowed, frozenset(lists.get("forbid", ())))


def blocks_with_steps(document: tree.Document) -> Iterator[tuple[tree.Block, str | None]]:
    step, level = None, 0
    for block in document.blocks:
        if isinstance(block, tree.Heading) and (block.step or block.level <= level):
            step, level = block.step, block.level
        yield block, step


def items_with_steps(document: tree.Document) -> Iterator[tuple[tree.Item, str | None]]:
    for block, step in blocks_with_steps(document):
        for item in block.items if isinstance(block, tree.Formal) else ():
            yield item, step


def names_behind(entry: Entry) -> set[str]:
    """The names in the statement, and in the definitions that it leads to."""
    return {each.name for each in mentioned(entry.stated)}
