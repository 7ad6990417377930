"""`proofcheck new`"""

import argparse
from importlib import resources
from pathlib import Path

from proofcheck.checking.wording import printable
from proofcheck.syntax.documents import read_document
from proofcheck.teaching.files import create, require_new


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the file to create; it must not exist yet")
    add(
        "--from",
        dest="source",
        metavar="PROOF",
        help="copy this file or shipped proof, such as exp3 (default: a small starter)",
    )


def run(options: argparse.Namespace) -> int:
    require_new(options.file)
    if options.source:
        text = read_document(options.source).source
    else:
        text = resources.files("proofcheck.teaching").joinpath("starter.md").read_text("utf-8")
    create(options.file, text)
    print(printable(f"Wrote {options.file}. Edit it, and run: proofcheck check {options.file}"))
    return 0
