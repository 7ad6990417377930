"""Where the parts of a picture go, as shares of its width and height, in every format."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from proofcheck.report import content as c

Point = tuple[float, float]
# A place on an axis, with its label.
Tick = tuple[float, str]
# The name of a pen, to which each format gives its look, and the points that it joins.
Stroke = tuple[str, list[Point]]
MOST_GAPS_BETWEEN_TICKS = 6
WIDEST_LAYER = 4
# The room that a passing edge takes in a layer, against 1 for a node.
EDGE_ROOM = 0.16
# The shares of a layer's height that a node takes, and the arrowhead above it.
NODE_HEIGHT, ARROWHEAD = 0.7, 0.08


@dataclass(frozen=True)
class Axis:
    low: float
    high: float

    def share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    @property
    def ticks(self) -> list[Tick]:
        """At the multiples of 1, 2 or 5 times a power of ten."""
        least = max((self.high - self.low) / MOST_GAPS_BETWEEN_TICKS, 1e-300)
        power = 10.0 ** math.floor(math.log10(least))
        step = next((size * power for size in (1, 2, 5) if size * power >= least), 10 * power)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        values = (count * step for count in range(first, last + 1))
        return [(self.share(value), c.number_text(value, 6)) for value in values]


@dataclass(frozen=True)
class Plot:
    """A chart, or a picture of intervals, as lines and labels. Heights are measured upwards.

    `legend` is by pen, and `across` has one or two rows of ticks. `shaded` is a band, by its left
    and right sides. `path` is a chart's first curve, along which a slider moves from `marked`.
    """

    strokes: list[Stroke]
    legend: dict[str, c.Line]
    up: list[Tick]
    across: list[list[Tick]]
    across_label: c.Line
    up_label: c.Line = ()
    shaded: tuple[float, float, c.Line] | None = None
    marked: tuple[Point, c.Line] | None = None
    path: Sequence[Point] = ()


def plot_of(picture: c.Chart | c.Intervals) -> Plot:
    return _chart_plot(picture) if isinstance(picture, c.Chart) else _interval_plot(picture)


def _grid(up: Axis) -> list[Stroke]:
    return [("grid", [(0, height), (1, height)]) for height, _ in up.ticks]


def _chart_plot(chart: c.Chart) -> Plot:
    """An axis that starts near 0 starts at 0."""
    heights = [value for series in chart.series for value in series.values if math.isfinite(value)]
    low, high = min([0.0, *heights]), max([0.0, *heights])
    first, last = chart.across[0], chart.across[-1]
    across = Axis(0 if 0 < first < last / 8 or first == last else first, last)
    up = Axis(low, high + 0.05 * (high - low or 1))
    strokes = _grid(up)
    strokes.append(("zero", [(0, up.share(0)), (1, up.share(0))]))
    legend, curves = {}, []
    for number, series in enumerate(chart.series, start=0 if chart.has_reference else 1):
        legend[f"curve-{number}"] = series.label
        points = zip(map(across.share, chart.across), map(up.share, series.values), strict=True)
        curves.append(list(points))
        for has_values, stretch in groupby(curves[-1], lambda point: math.isfinite(point[1])):
            if has_values:
                strokes.append((f"curve-{number}", list(stretch)))
    band = chart.shaded
    return Plot(
        strokes,
        legend,
        up.ticks,
        [across.ticks],
        chart.across_label,
        chart.up_label,
        shaded=band and (across.share(band[0]), across.share(band[1]), band[2]),
        marked=None if chart.chosen is None else (curves[0][chart.chosen], chart.chosen_label),
        path=curves[0],
    )


def _interval_plot(picture: c.Intervals) -> Plot:
    """A round's intervals stand side by side, with the room of one more between rounds."""
    shown = [interval for _, row in picture.rounds for interval in row]
    ends = (end for interval in shown for end in (interval.low, interval.high, interval.mean))
    heights = list(filter(math.isfinite, ends))
    margin = 0.04 * (max(heights) - min(heights) or 1)
    up = Axis(min(heights) - margin, max(heights) + margin)
    step = 1 / (len(shown) + len(picture.rounds))
    strokes, arms, rounds = _grid(up), [], []
    for place, (number, row) in enumerate(picture.rounds):
        left = place * (len(row) + 1) * step
        rounds.append((left + (len(row) + 1) * step / 2, f"{number:,}"))
        for count, arm in enumerate(row, start=1):
            x = left + count * step
            low, high, mean, centre = map(up.share, (arm.low, arm.high, arm.mean, arm.centre))
            arms.append((x, str(arm.arm)))
            strokes += [
                ("mark-played" if arm.is_played else "mark-idle", [(x, low), (x, high)]),
                ("mark-mean", [(x - 0.45 * step, mean), (x + 0.45 * step, mean)]),
                ("mark-centre", [(x, centre), (x, centre)]),
            ]
    legend: dict[str, c.Line] = {
        "mark-played": ("the arm that is played",),
        "mark-idle": ("another arm",),
        "mark-mean": (picture.mean_label,),
        "mark-centre": (picture.centre_label,),
    }
    drawn = [(pen, points) for pen, points in strokes if math.isfinite(points[0][1])]
    label = ("arm, and below it the round ", c.Math(picture.round_name))
    return Plot(drawn, legend, up.ticks, [arms, rounds], label)


def sample_of(pen: str) -> list[Point]:
    """The stroke that shows the pen in a legend."""
    return [(0.5, 0.5), (0.5, 0.5)] if pen == "mark-centre" else [(0, 0.5), (1, 0.5)]


def bar_extents(bars: c.Bars) -> Iterator[tuple[c.Bar, float, float]]:
    """Each bar, with its left end and its length."""
    ends = [end for bar in bars.bars for end in (bar.start, bar.end)]
    axis = Axis(min(ends), max(ends) if max(ends) > min(ends) else min(ends) + 1)
    for bar in bars.bars:
        left, right = sorted(map(axis.share, (bar.start, bar.end)))
        yield bar, left, right - left


def bar_value(bar: c.Bar) -> str:
    size = bar.end - bar.start
    return ("+" if size >= 0 and not bar.is_total else "") + c.number_text(size, 3)


@dataclass(frozen=True)
class Layout:
    """A place is a share of the width and the number of a layer. Each edge has a `route`."""

    places: tuple[tuple[float, int], ...]
    routes: tuple[list[Point], ...]
    layers: int
    node_width: float

    @property
    def height(self) -> float:
        """In layers."""
        return self.layers - 1 + NODE_HEIGHT


def layout_of(graph: c.Graph) -> Layout:
    """Layers from the top down, each sorted by where its members' sources are."""
    layer_of = _layers(graph)
    sources: dict[int, list[int]] = defaultdict(list)
    routes = []
    for source, target in graph.edges:
        route = [source]
        for layer in range(layer_of[source] + 1, layer_of[target]):
            route.append(len(layer_of))
            layer_of.append(layer)
        route.append(target)
        routes.append(route)
        for above, below in pairwise(route):
            sources[below].append(above)
    layers = [
        [each for each, own in enumerate(layer_of) if own == layer]
        for layer in range(max(layer_of) + 1)
    ]
    rooms = [1 if each < len(graph.nodes) else EDGE_ROOM for each in range(len(layer_of))]
    unit = 1 / max(2.5, *(sum(rooms[each] for each in layer) for layer in layers))
    across: dict[int, float] = {}
    for members in layers:
        wishes = {each: _mean([across[source] for source in sources[each]]) for each in members}
        order = sorted(members, key=wishes.__getitem__)
        spread = _spread([wishes[each] for each in order], [rooms[each] * unit for each in order])
        across.update(zip(order, spread, strict=True))
    places = [(across[each], layer) for each, layer in enumerate(layer_of)]
    lines = tuple(_route([places[stop] for stop in stops], len(layers)) for stops in routes)
    return Layout(tuple(places[: len(graph.nodes)]), lines, len(layers), 0.94 * unit)


def _route(stops: Sequence[tuple[float, int]], layers: int) -> list[Point]:
    """Down through each layer, and across in an S only in the gaps between layers."""
    points = []
    for (above, layer), (below, _) in pairwise(stops):
        for share in (step / 16 for step in range(17)):
            depth = layer + NODE_HEIGHT + share * (1 - NODE_HEIGHT - ARROWHEAD)
            points.append((above + (below - above) * share**2 * (3 - 2 * share), depth))
    return [(x, 1 - depth / (layers - 1 + NODE_HEIGHT)) for x, depth in (*points, stops[-1])]


def _layers(graph: c.Graph) -> list[int]:
    layer_of: list[int] = []
    for node in range(len(graph.nodes)):
        layer = max((layer_of[a] + 1 for a, b in graph.edges if b == node), default=0)
        while layer_of.count(layer) >= WIDEST_LAYER:
            layer += 1
        layer_of.append(layer)
    return layer_of


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0.5


def _spread(wishes: Sequence[float], rooms: Sequence[float]) -> Iterator[float]:
    """Centres as near to the wishes as the neighbours and the sides allow."""
    used = 0.0
    for place, (wish, room) in enumerate(zip(wishes, rooms, strict=True)):
        left = min(max(wish - room / 2, used), 1 - sum(rooms[place:]))
        used = left + room
        yield left + room / 2
