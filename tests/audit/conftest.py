import pytest


@pytest.fixture
def proof_file(tmp_path):
    """Writes formal lines as a proof file, in which the first of them is line 2."""

    def write(text):
        path = tmp_path / "proof.md"
        path.write_text(f"```proof\n{text}\n```\n", encoding="utf-8")
        return path

    return write
