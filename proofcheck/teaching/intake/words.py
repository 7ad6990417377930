"""The words in the name of a file or a folder: some say what it is, and the rest may say whose."""

import re
from collections.abc import Iterable, Set

from proofcheck.teaching.intake.names import download_name

_WORK = {
    *("answer", "answers", "assignment", "ex", "exercise", "exercises", "homework", "hw", "lab"),
    *("problem", "problems", "proof", "proofs", "ps", "pset", "set", "sheet", "sol", "solution"),
    *("solutions", "submission", "submissions", "week", "work", "main", "src", "files", "report"),
    *("appendix", "document", "fig", "figs", "figure", "figures", "image", "images", "img"),
    *("notes", "plot", "plots", "readme", "scan", "scanned", "scans", "scratch", "untitled"),
    *("attachment", "attachments", "comments", "timestamp", "working", "workings"),
    *("and", "mine", "my", "of", "the"),
}
_NUMBERED = r"(?:v|ver|version|rev|draft|attempt|try|part|page|q|question)[ _-]?\d{1,2}"
_DATE = r"20\d\d[ _-][01]\d[ _-][0-3]\d"
_STAGE = "draft|final|revised|corrected|fixed|updated|resubmission|copy|backup"
_VERSION = re.compile(rf"\b(?:{_NUMBERED}|{_DATE}|{_STAGE}|blank|solved|original|old|new|late)\b")
# It leaves out `Old` and `New`, which are surnames too.
_ENDING = re.compile(
    rf"(?:[ _-]+(?:{_NUMBERED}|{_STAGE}|(?:scan|fig|figure|plot|appendix)[ _-]?\d?))+$",
    re.IGNORECASE,
)
# Blackboard and Brightspace put the time of each attempt after the student's name.
_STAMP = re.compile(
    r"(?:_attempt_\d{4}(?:-\d\d){5}| - [A-Z][a-z]{2} \d\d?, \d{4} \d{3,4} [AP]M).*", re.DOTALL
)
_WEEKDAY = r"mon|tues?|wed|thu|thurs|fri|(?:mon|tues|wednes|thurs|fri)day"
_SECTION = re.compile(rf"\b(?:{_WEEKDAY}|(?:section|sec|tutorial|recitation) ?(?:\d+|[a-z]))\b")
_COLLECTION = re.compile(
    r"\b(?:late|submissions|students|class|section|extensions?|e?mail(?:s|ed)?|inbox|downloads?)\b"
)
_BESIDE_A_COLLECTION = {"am", "pm", "morning", "afternoon", "group", "by", "from"}
_NUMBER = re.compile(r"(?<!\d)\d{1,2}(?!\d)")
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=\d)(?=[^\W\d])|\(s\)|[\W_]+")


def words_of(name: str) -> list[str]:
    """`AnnLee_hw1v2` has `ann`, `lee`, `hw1` and `v2`."""
    return _BREAK.sub(" ", name).casefold().split()


def personal_words(name: str, known: Set[str] = frozenset()) -> frozenset[str]:
    """The words that may say whose it is, apart from the `known` ones. A plain name has none."""
    left = set()
    for word in _VERSION.sub("", _spaced(download_name(name))).split():
        letters = word.rstrip("0123456789")
        if word not in known:
            left.add(word.removeprefix(letters) if letters in _WORK or letters in known else word)
    left.discard("")
    if all(word.isdecimal() and len(word) <= 2 for word in left):
        return frozenset()
    return frozenset(left)


def versions_in(name: str) -> tuple[str, ...]:
    """The words, such as `v2` and `final`, by which one student tells their files apart."""
    return tuple(_VERSION.findall(_spaced(name)))


def are_serial(paths: Iterable[Iterable[str]]) -> bool:
    """Whether a bare number tells them apart, as in `hw_1` and `hw_2`. `v2` and `(1)` are not."""
    names = {_VERSION.sub("", _spaced(" ".join(map(download_name, path)))) for path in paths}
    split = {(_NUMBER.sub("", name).replace(" ", ""), *_NUMBER.findall(name)) for name in names}
    words, numbers = {parts[0] for parts in split}, {parts[1:] for parts in split}
    return len(words) < len(split) or len(numbers - {()}) > 1


def without_ending(stem: str) -> str:
    """`ann` for `ann_v2` and `ann scan`. But `hw_final` and `hw` may be two students'."""
    start = _ENDING.sub("", _STAMP.sub("", stem))
    return start if personal_words(start) else stem


def is_attempt(name: str) -> bool:
    """Whether a course system named it as one attempt of one student."""
    return bool(_STAMP.search(name))


def sections_in(name: str) -> set[str]:
    """The sections that it speaks of, in one spelling: `mon` for `Monday`."""
    found = _SECTION.findall(_spaced(name))
    return {re.sub(r"^(?:section|sec|tutorial|recitation) ?0*", "", word)[:3] for word in found}


def has_weekday(name: str) -> bool:
    """`Thu`, `Mon` and `Friday` are people's names too."""
    return any(re.fullmatch(_WEEKDAY, word) for word in words_of(name))


def is_collection(name: str) -> bool:
    """Whether it is the name of a folder of students, as `late` is and `Ann Friday` is not."""
    rest, count = _COLLECTION.subn("", _SECTION.sub("section", _spaced(name)))
    return count > 0 and not personal_words(rest, _BESIDE_A_COLLECTION)


def _spaced(name: str) -> str:
    return " ".join(words_of(name))
