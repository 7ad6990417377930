"""Run by Pyodide when a site is built, since only the browser's Python can make its bytecode."""

import ast
import marshal
import warnings
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo


def compile_archive(source: str, target: str) -> None:
    """Copy a zip archive, with bytecode in place of each module. No date goes into it."""
    warnings.simplefilter("ignore", SyntaxWarning)
    with ZipFile(source) as given, ZipFile(target, "w") as made:
        for name in given.namelist():
            content = given.read(name)
            if name.endswith(".py"):
                code = compile(_without_docstrings(content), name, "exec", dont_inherit=True)
                name, content = f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            made.writestr(ZipInfo(name), content, ZIP_DEFLATED)


def add_cache(target: str, installed: str) -> None:
    """Add the parser's tables and the library's trees, so that no browser has to make them."""
    from proofcheck.program.loading import library_programs
    from proofcheck.syntax.disk_cache import cache_folder
    from proofcheck.syntax.parser import parse_expression

    library_programs()
    parse_expression("0")
    with ZipFile(target, "a") as archive:
        for path in sorted(filter(Path.is_file, cache_folder().rglob("*"))):
            name = path.relative_to(installed).as_posix()
            archive.writestr(ZipInfo(name), path.read_bytes(), ZIP_DEFLATED)


def _without_docstrings(source: bytes) -> ast.Module:
    """They are a third of the download. Python's own way to drop them drops assertions too."""
    module = ast.parse(source)
    pending: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [module]
    while pending:
        body = pending.pop().body
        pending += (each for each in body if isinstance(each, ast.ClassDef | ast.FunctionDef))
        match body:
            case [ast.Expr(ast.Constant(str()) as docstring), *_]:
                docstring.value = ""
    return module
