"""`proofcheck new`"""

import argparse
from importlib import resources
from pathlib import Path

from proofcheck.checking.wording import printable
from proofcheck.cli.inputs import with_imports
from proofcheck.cli.output import Writer, add_force, require_proof_name
from proofcheck.latex_in.drafts import draft_of
from proofcheck.syntax.documents import locate, read_document, read_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", type=Path, metavar="FILE", help="the file to create")
    add(
        "--from",
        dest="source",
        metavar="PROOF",
        help="copy this file or shipped proof, such as exp3, or make a draft from notes in a "
        ".tex file (default: a small starter)",
    )
    add_force(parser)


def run(options: argparse.Namespace) -> int:
    require_proof_name(options.file)
    writer = Writer(options.force, with_imports([options.source]) if options.source else [])
    writer.require(options.file)
    summary: list[str] = []
    if options.source and Path(options.source).suffix.lower() == ".tex":
        draft = draft_of(*read_source(locate(options.source)))
        text = draft.markdown
        summary = draft.summary
    elif options.source:
        text = read_document(options.source).source
    else:
        text = resources.files("proofcheck.teaching").joinpath("starter.md").read_text("utf-8")
    writer.write(options.file, text)
    advice = f"Wrote {options.file}. Edit it, and run: proofcheck check {options.file}"
    print(printable("\n".join([*summary, advice])))
    return 0
