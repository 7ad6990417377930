"""Gradescope's export: `submission_metadata.yml` says who handed in each entry beside it."""

import re
from collections import defaultdict
from typing import Any

import yaml

from proofcheck.syntax.errors import InputError, Position
from proofcheck.teaching.intake.files import SubmittedFile
from proofcheck.teaching.intake.students import Student

# Gradescope sometimes ends the YAML document between two submissions.
_DOCUMENT_MARKER = re.compile(r"^(?:\.\.\.|---) *$", re.MULTILINE)


def submitters(metadata: SubmittedFile) -> dict[str, list[Student]]:
    """Who handed in each folder or file, by its name. A group's work has several submitters."""
    try:
        # This loader builds only strings, lists and dictionaries, so `007` stays as it is.
        records = yaml.load(_DOCUMENT_MARKER.sub("", metadata.text), yaml.BaseLoader)
        shared = _shared_numbers(records)
        return {
            name: [_student(person, name, record, shared) for person in record[":submitters"]]
            for name, record in records.items()
        }
    except (yaml.YAMLError, RecursionError, AttributeError, LookupError, TypeError):
        message = "this is not Gradescope's list of submitters. Export the class again."
        raise InputError(message, Position(str(metadata.path))) from None


def _shared_numbers(records: Any) -> set[str]:
    """A student's number is typed in by hand, so two may have the same one."""
    emails = defaultdict[str, set[str]](set)
    for record in records.values():
        for person in record[":submitters"]:
            emails[_field(person, ":sid")].add(_field(person, ":email"))
    return {number for number, owners in emails.items() if len(owners) > 1}


def _student(person: Any, entry: str, record: Any, shared: set[str]) -> Student:
    number, email = _field(person, ":sid"), _field(person, ":email")
    identifier = number if number and number not in shared else email or entry
    earlier = (f"submission_{past.get(':id')}" for past in record.get(":history") or [])
    aliases = frozenset(filter(None, (entry, email, *earlier)))
    return Student(_field(person, ":name"), identifier, "Gradescope", aliases=aliases)


def _field(person: Any, key: str) -> str:
    text: str = person.get(key, "").strip()
    return "" if text in ("~", "null") else text
