"""Which lines of the stored proof files are proved. Run it to add to the record what is proved now.

    python tests/stored/stored_lines.py

It never takes a line out of the record.
"""

import json
from pathlib import Path

from proofcheck import InputError, Session, read_document

DATA = Path(__file__).parent.parent / "data"
RECORD = DATA / "stored" / "proved.json"
FOLDERS = ("stored", "lines", "standing", "verdicts", "messages")


def proof_files():
    paths = (path for folder in FOLDERS for path in (DATA / folder).rglob("*.md"))
    return sorted(path.relative_to(DATA).as_posix() for path in paths)


def recorded():
    return json.loads(RECORD.read_text(encoding="utf-8"))


def proved_in(name, session):
    """The names of the results that are proved, and the numbers of the lines that are."""
    results = session.check(read_document(DATA / name)).results
    lines = [line for result in results for line in result.lines if line.kind != "defined"]
    failing = {line.position.line for line in lines if line.verdict != "proved"}
    numbers = {line.position.line for line in lines} - failing
    return {result.name for result in results if result.verdict == "proved"} | numbers


def main():
    record = recorded()
    with Session(explain=False) as session:
        for name in proof_files():
            try:
                proved = proved_in(name, session)
            except InputError as error:
                print(f"not read: {error}")
                continue
            new = sorted(proved.difference(record.get(name, ())), key=lambda e: f"{e:>4}")
            record[name] = [*record.get(name, ()), *new]
    rows = (f"{json.dumps(name)}: {json.dumps(record[name])}" for name in sorted(record))
    RECORD.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
