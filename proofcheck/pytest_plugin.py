"""Makes each result of a proof file a pytest test.

pytest loads this in every project, so it imports nothing heavy and opens no file unasked.
"""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "proof_files",
        "glob patterns of the Markdown files that hold proofs",
        type="args",
        default=["*.proof.md"],
    )
    parser.getgroup("proofcheck").addoption(
        "--no-runs", action="store_true", help="do not check proof files on sampled runs"
    )


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".md":
        return None
    listed = any(file_path.match(pattern) for pattern in parent.config.getini("proof_files"))
    if not listed and not (parent.session.isinitpath(file_path) and _has_proof_block(file_path)):
        return None
    from proofcheck.pytest_items import ProofFile

    return ProofFile.from_parent(parent, path=file_path)


def _has_proof_block(path: Path) -> bool:
    """A file named on the command line may be meant for another plugin."""
    text = path.read_bytes().lower()
    return any(mark in text for mark in (b"```proof", b"~~~proof", b"``` proof", b"\nlemma "))
