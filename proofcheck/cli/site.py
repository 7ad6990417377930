"""`proofcheck site`"""

import argparse
import shlex
import sys
from pathlib import Path

from proofcheck.checking import wording
from proofcheck.cli.inputs import with_imports
from proofcheck.cli.options import add_limits, expanded
from proofcheck.cli.output import Writer, add_force
from proofcheck.cli.showing.consoles import progress_console
from proofcheck.cli.site_folder import MANIFEST, write_site
from proofcheck.site.building import Settings, build, session_for
from proofcheck.site.contents import contents_of, shipped_documents
from proofcheck.site.leaks import public_tasks, require_unsolved
from proofcheck.site.toolchain import require_tools
from proofcheck.syntax.documents import locate, read_document


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    summary = "a proof file, a shipped proof or a blank exercise (default: all that is shipped)"
    add("proofs", nargs="*", metavar="PROOF", help=summary)
    add("-o", "--output", required=True, type=Path, metavar="DIR", help="the folder to write")
    add("--title", default="Proofs and exercises", help="the front page's heading")
    add("--audit", action="store_true", help='add "Why is this needed?" to each proof; it is slow')
    add("--no-runs", action="store_true", help="leave out sampled checks and sampled figures")
    add("--with-solutions", action="store_true", help="allow a proof that solves an exercise")
    add_force(parser)
    add_limits(parser)


def run(options: argparse.Namespace) -> int:
    folder, paths = options.output, [locate(each) for each in expanded(options.proofs)]
    documents = [read_document(each) for each in paths]
    writer = Writer(options.force, with_imports(paths))
    for name in ("index.html", MANIFEST):
        writer.require(folder / name, makes_folder=True)
    require_tools()
    limits = (options.time_limit, int(options.memory_limit))
    settings = Settings(options.title, not options.no_runs, options.audit, *limits)
    with session_for(settings) as session, progress_console().status("reading") as status:
        proofs, exercises = contents_of(session, documents or shipped_documents(session))
        if not options.with_solutions:
            require_unsolved(session, proofs, exercises)
        site = build(settings, proofs, exercises, status.update)
        practice = [
            f"`{homework.name}` is for practice: the shipped proofs, which every site holds, "
            f"give away {', '.join(public)}."
            for homework in exercises
            if documents and (public := public_tasks(session, homework, proofs))
        ]
    notes = site.notes + write_site(writer, folder, site.files) + practice
    for note in notes:
        print(wording.printable(f"note: {note}"), file=sys.stderr)
    megabytes = sum(map(len, site.files.values())) / 1e6
    counts = f"{_counted(len(proofs), 'proof')} and {_counted(len(exercises), 'exercise')}"
    print(wording.printable(f"Wrote {folder}: {counts}, {megabytes:.0f} MB."))
    print("Put the folder on any static web host. To look at it here, run this,")
    print("and open http://localhost:8000/")
    print(wording.printable(f"    python -m http.server -b localhost -d {_quoted(folder)}"))
    return 0


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _quoted(folder: Path) -> str:
    return f'"{folder}"' if sys.platform == "win32" else shlex.quote(str(folder))
