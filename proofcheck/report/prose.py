"""Reads an author's Markdown into content. No tag, script or TeX command gets through."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from proofcheck.report import content as c
from proofcheck.report.mathml import can_typeset

_WEB_ADDRESS = re.compile(r"(https?://|mailto:)[\w\-.~:/?#@!&+,;=%]+", re.ASCII)


@cache
def _reader() -> MarkdownIt:
    reader = MarkdownIt("commonmark", {"html": False, "typographer": True})
    reader.enable(["table", "smartquotes"])
    return reader.use(
        dollarmath_plugin,
        allow_digits=False,
        allow_space=False,
        allow_labels=False,
        double_inline=True,
    )


def prose(markdown: str) -> c.Blocks:
    return _blocks(SyntaxTreeNode(_reader().parse(markdown)).children)


def phrase(markdown: str) -> c.Line:
    """A heading or a caption."""
    return _line(SyntaxTreeNode(_reader().parseInline(markdown)))


def _blocks(nodes: Iterable[SyntaxTreeNode]) -> c.Blocks:
    return tuple(block for node in nodes for block in _block(node))


def _block(node: SyntaxTreeNode) -> Iterator[c.Block]:
    match node.type:
        case "paragraph":
            yield c.Paragraph(_line(node))
        case "heading":
            yield c.Paragraph((c.Emphasis(_line(node), strong=True),))
        case "bullet_list" | "ordered_list":
            start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
            yield c.Items(tuple(_blocks(item.children) for item in node.children), start)
        case "blockquote":
            yield c.Box("quote", _blocks(node.children))
        case "table":
            rows = (row for part in node.children for row in part.children)
            head, *body = (tuple(map(_line, row.children)) for row in rows)
            yield c.Table(head, tuple(body))
        case "math_block" if can_typeset(node.content.strip()):
            yield c.Display(" ".join(node.content.split()))
        case "fence" if node.info.strip() == "math" and can_typeset(node.content.strip()):
            yield c.Display(" ".join(node.content.split()))
        case "math_block" | "fence" | "code_block":
            yield c.Listing(node.content.strip("\n"))


def _line(node: SyntaxTreeNode) -> c.Line:
    return tuple(part for child in node.children for part in _inline(child))


def _inline(node: SyntaxTreeNode) -> c.Line:
    match node.type:
        case "inline":
            return _line(node)
        case "softbreak" | "hardbreak":
            return (" ",)
        case "code_inline":
            return (c.Code(node.content),)
        case "em" | "strong":
            return (c.Emphasis(_line(node), strong=node.type == "strong"),)
        case "math_inline" | "math_inline_double":
            latex = " ".join(node.content.split())
            large = node.type == "math_inline_double"
            return (c.Math(latex, large) if can_typeset(latex) else c.Code(f"${latex}$"),)
        case "link" | "image":
            # A picture would need the network or a second file, so it becomes a link as well.
            address = str(node.attrs.get("href") or node.attrs.get("src"))
            words = _line(node) or (address,)
            return (c.WebLink(words, address),) if _WEB_ADDRESS.fullmatch(address) else words
    return (node.content,)
