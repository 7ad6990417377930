"""Figures in LaTeX's own `picture`, with lines drawn by pdfTeX, so that one file is enough."""

from collections.abc import Iterable, Iterator

from proofcheck.checking.phrases import STATUSES
from proofcheck.report import content as c
from proofcheck.report.formats import geometry
from proofcheck.report.formats.geometry import Point
from proofcheck.report.formats.tables import stepper_table
from proofcheck.report.formats.tex_text import TexText, escaped

# In PostScript points, which is the unit of the pictures.
PLOT_WIDTH, PLOT_HEIGHT, TICK_ROW, BAR_WIDTH = 340, 150, 11, 130
MAP_WIDTH, LAYER_HEIGHT = 440, 58
# Okabe and Ito's colours, each with its own dashes, as in PDF's operators.
_PENS = {
    "curve-0": "0 0 0 RG 1.4 w",
    "curve-1": "0 .45 .7 RG 1.1 w [5 2] 0 d",
    "curve-2": ".84 .37 0 RG 1.1 w [1.2 1.8] 0 d",
    "curve-3": "0 .62 .45 RG 1.1 w [6 2 1.2 2] 0 d",
    "curve-4": ".8 .47 .65 RG 1.1 w [10 3] 0 d",
    "curve-5": ".9 .62 0 RG 1.1 w [3 3] 0 d",
    "curve-6": ".34 .71 .91 RG 1.1 w",
    "mark-idle": ".55 G .9 w",
    "mark-played": "0 .45 .7 RG 2.8 w",
    "mark-mean": ".84 .37 0 RG 1.1 w",
    "mark-centre": "0 G 3.6 w 1 J",
    "grid": ".8 G .3 w",
    "zero": ".5 G .3 w",
    "axis": ".5 w",
    "edge": ".35 G .6 w",
}
_FILLS = {"good": ".9 .96 .91", "bad": ".99 .9 .9"}


def figure_tex(text: TexText, figure: c.Figure) -> str:
    match figure.picture:
        case c.Chart() | c.Intervals() as chart:
            picture = _chart(text, geometry.plot_of(chart))
        case c.Bars() as bars:
            picture = _bars(text, bars)
        case c.Stepper() as stepper:
            picture = r"{\small" + text.table(stepper_table(stepper)) + "}"
        case c.Graph() as graph:
            picture = _map(text, graph)
        case None:
            picture = ""
    caption = f"{text.line(figure.caption)} {text.line(figure.method)}"
    return f"\\illustration{{{picture}}}{{{caption}}}"


def _put(x: float, y: float, inside: str, side: str = "") -> str:
    return rf"\put({x:.1f},{y:.1f}){{\makebox(0,0){f'[{side}]' if side else ''}{{{inside}}}}}"


def _drawn(operators: str) -> str:
    return rf"\put(0,0){{\pdfliteral{{q {operators} Q}}}}"


def _stroke(pen: str, points: Iterable[Point], width: float, height: float) -> str:
    """The points are shares of that width and height."""
    first, *rest = (f"{x * width:.1f} {y * height:.1f}" for x, y in points)
    return _drawn(f"{_PENS[pen]} {first} m " + "".join(f"{point} l\n" for point in rest) + "S")


def _picture(width: float, height: float, offset: str, parts: Iterable[str]) -> str:
    opening = rf"\begin{{picture}}({width:g},{height:g})({offset})\footnotesize"
    return "\n".join((opening, *parts, r"\end{picture}"))


def _chart(text: TexText, plot: geometry.Plot) -> str:
    below = TICK_ROW * (len(plot.across) + 1) + 4
    size = (PLOT_WIDTH + 40, below + PLOT_HEIGHT + (16 if plot.up_label else 6))
    drawing = _picture(*size, f"-30,-{below}", _drawing(text, plot))
    keys = []
    for pen, label in plot.legend.items():
        sample = _picture(24, 6, "0,0", [_stroke(pen, geometry.sample_of(pen), 21, 6)])
        keys.append(rf"\mbox{{{sample}{text.line(label)}}}")
    return drawing + "\\par{\\footnotesize " + "\\quad\n".join(keys) + "}"


def _drawing(text: TexText, plot: geometry.Plot) -> Iterator[str]:
    width, height = PLOT_WIDTH, PLOT_HEIGHT
    if plot.shaded:
        left, right, words = plot.shaded
        yield _drawn(f".93 g {left * width:.1f} 0 {(right - left) * width:.1f} {height} re f")
        yield _put((left + right) / 2 * width, height - 4, text.line(words), "t")
    for pen, points in plot.strokes:
        yield _stroke(pen, points, width, height)
    yield _stroke("axis", [(0, 1), (0, 0), (1, 0)], width, height)
    for y, label in plot.up:
        yield _put(-4, y * height, escaped(label), "r")
    for row, ticks in enumerate(plot.across):
        for x, label in ticks:
            yield _put(x * width, -4 - TICK_ROW * row, escaped(label), "t")
    yield _put(width / 2, -5 - TICK_ROW * len(plot.across), text.line(plot.across_label), "t")
    yield _put(0, height + 5, text.line(plot.up_label), "bl")
    if plot.marked:
        (x, y), words = plot.marked
        yield _put(x * width, y * height, r"$\bullet$")
        yield _stroke("zero", [(x, y), (x, y + 1 / 3)], width, height)
        yield _put(x * width + 3, (y + 1 / 3) * height, text.line(words), "tl")


def _bars(text: TexText, bars: c.Bars) -> str:
    rows = []
    for bar, left, length in geometry.bar_extents(bars):
        colour = "black!65" if bar.is_total else "changed"
        block = rf"\rule{{{length * BAR_WIDTH + 0.3:.1f}bp}}{{7bp}}"
        rule = rf"\hspace*{{{left * BAR_WIDTH:.1f}bp}}\textcolor{{{colour}}}{{{block}}}"
        cells = (rf"\raggedright {text.line(bar.label)}", rule, escaped(geometry.bar_value(bar)))
        rows.append(" & ".join(cells) + r" \\[3pt]")
    opening = r"{\small\begin{tabular}{@{}p{0.58\linewidth}lr@{}}"
    return "\n".join((opening, *rows, r"\end{tabular}}"))


def _map(text: TexText, graph: c.Graph) -> str:
    layout = geometry.layout_of(graph)
    height, node_height = layout.height * LAYER_HEIGHT, geometry.NODE_HEIGHT * LAYER_HEIGHT
    parts = []
    for route in layout.routes:
        parts.append(_stroke("edge", route, MAP_WIDTH, height))
        x, y = route[-1][0] * MAP_WIDTH, route[-1][1] * height
        head = f"{x:.1f} {y:.1f} m {x - 2.5:.1f} {y + 5:.1f} l {x + 2.5:.1f} {y + 5:.1f} l"
        parts.append(_drawn(f".35 g {head} f"))
    width = layout.node_width * MAP_WIDTH
    for node, (across, layer) in zip(graph.nodes, layout.places, strict=True):
        x, top = across * MAP_WIDTH, height - layer * LAYER_HEIGHT
        box = f"{x - width / 2:.1f} {top - node_height:.1f} {width:.1f} {node_height:.1f} re B"
        parts.append(_drawn(f"{_FILLS.get(STATUSES[node.status].tone, '1 .96 .85')} rg .4 w {box}"))
        title = c.Link((c.strong(node.number), " ", *node.title), node.anchor)
        words = rf"{text.line((title,))}\\{text.line((c.Status(node.status),))}"
        inside = rf"\parbox{{{width - 6:.1f}bp}}{{\centering\scriptsize {words}}}"
        parts.append(_put(x, top - node_height / 2, inside))
    return "\\fitted{" + _picture(MAP_WIDTH, height, "0,0", parts) + "}"
