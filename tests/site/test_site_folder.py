"""What a site that the command built holds, and what it must not."""

from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pytest

from proofcheck.syntax.documents import SHIPPED

pytestmark = pytest.mark.browser


@pytest.mark.xdist_group("chromium")
def test_a_site_holds_nothing_private_and_no_path_of_this_machine(course):
    for path in filter(Path.is_file, (course / "site").rglob("*")):
        contents = [path.read_bytes()]
        if is_zipfile(path):
            with ZipFile(path) as archive:
                contents = [archive.read(name) for name in archive.namelist()]
        for secret in (
            "SECRET prose",
            "SECRET note",
            "SECRET comment",
            "0*424242",
            course,
            SHIPPED,
        ):
            assert not any(str(secret).encode() in each for each in contents), (path, secret)


@pytest.mark.xdist_group("firefox")
def test_a_site_has_bytecode_and_licences_and_no_heavy_library(course):
    (static,) = (course / "site").glob("static-*")
    names = [name for each in static.glob("*.zip") for name in ZipFile(each).namelist()]
    assert "proofcheck/checking/session.pyc" in names and "sympy/core/add.pyc" in names
    assert not [each for each in names if each.endswith(".py")]
    assert not {"numpy", "psutil", "rich", "math_core"} & {each.split("/")[0] for each in names}
    licences = (static / "licences.txt").read_text(encoding="utf-8")
    for work in ("Mozilla Public License", "Z3.", "sympy-", "@codemirror/view", "temml", "STIX"):
        assert work in licences
