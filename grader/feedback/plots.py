"""Pictures, as PNG. Importing this costs about half a second."""

import math
from base64 import b64encode
from contextlib import AbstractContextManager
from io import BytesIO
from itertools import cycle
from typing import TYPE_CHECKING, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, NullFormatter
from PIL import Image as Pillow

from grader.feedback import words
from grader.grading.record import BINS_PER_EPS, Mark, Picture, ScenarioResult

if TYPE_CHECKING:
    from grader.grading.curve import Curve

_BLUE, _ORANGE, _GREY, _INK = "#2b6cb0", "#d9541e", "#7b8494", "#1f2733"
_PALETTE = (_BLUE, _ORANGE, "#1a8a63", "#8b54b8", "#b8860b", _GREY)
_SCREEN_DPI = 96
_FARTHEST = 1e100
_STYLE = {
    "axes.edgecolor": _GREY,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "font.size": 8.5,
    "legend.frameon": False,
    "text.color": _INK,
    "text.parse_math": False,
}


def _styled() -> AbstractContextManager[None]:
    """Ignores the user's matplotlibrc, and leaves a notebook's own settings as they were."""
    return matplotlib.style.context(["default", _STYLE])


class Image(NamedTuple):
    """`width` and `height` are on-screen pixels. The file has twice as many each way."""

    png: bytes
    width: int
    height: int
    description: str

    @property
    def uri(self) -> str:
        return "data:image/png;base64," + b64encode(self.png).decode()


def _image(figure: Figure, description: str) -> Image:
    raw, png = BytesIO(), BytesIO()
    figure.savefig(raw, format="rgba")
    pixels = Pillow.frombytes("RGBA", figure.canvas.get_width_height(), raw.getvalue())
    # A palette makes the file a third of the size, so more of them fit on Gradescope.
    pixels.convert("RGB").quantize(64, Pillow.Quantize.MAXCOVERAGE).save(png, "PNG")
    return Image(png.getvalue(), pixels.width // 2, pixels.height // 2, description)


def _figure(width: float, height: float, layout: str | None = "constrained") -> Figure:
    return Figure((width, height), dpi=2 * _SCREEN_DPI, layout=layout)  # type: ignore[arg-type]


def errors(scenario: ScenarioResult, titled: bool = False) -> Image:
    """The trials' binned errors against the ε line."""
    bins = scenario.error_bins
    with _styled():
        figure = _figure(3.25, 1.25 + 0.25 * titled, layout=None)
        axes = figure.add_axes((0.2, 0.3 - 0.05 * titled, 0.77, 0.65 - 0.09 * titled))
        colours = [_BLUE if at < BINS_PER_EPS else _ORANGE for at in range(len(bins))]
        axes.bar(np.arange(len(bins)) + 0.5, bins, 0.86, color=colours)
        axes.axvline(BINS_PER_EPS, color=_INK, linewidth=1, linestyle="--")
        labels = ["0", f"ε = {scenario.eps:g}", "2ε", "3ε and over"]
        axes.set_xticks(range(0, len(bins), BINS_PER_EPS), labels)
        axes.yaxis.set_major_locator(MaxNLocator(3, integer=True))
        axes.set(xlim=(0, len(bins) + 1.3), ylabel="trials")
        measure = words.error_name(scenario.excess)
        axes.set_xlabel(measure, labelpad=1)
        if titled:
            axes.set_title(f"{scenario.name}: {words.verdict(scenario)}")
        counts = ", ".join(f"{trials} {name}" for name, trials in words.error_ranges(scenario))
        return _image(figure, f"Trials of {scenario.name} by {measure}: {counts}")


def picture(drawing: Picture) -> Image:
    with _styled():
        figure = _figure(4.6, 3.6)
        axes = figure.add_subplot()
        x_range, y_range = _extent(drawing.marks, "x"), _extent(drawing.marks, "y")
        colours = dict(zip(dict.fromkeys(mark.label for mark in drawing.marks), cycle(_PALETTE)))
        for mark in drawing.marks:
            _draw(axes, mark, colours[mark.label], _near(mark.x, x_range), _near(mark.y, y_range))
        axes.set(xlim=x_range, ylim=y_range, xlabel=drawing.x_label, ylabel=drawing.y_label)
        axes.set_title(drawing.title, wrap=True)
        labelled = dict(zip(*reversed(axes.get_legend_handles_labels()), strict=True))
        if labelled:
            figure.legend(labelled.values(), labelled, loc="outside lower center", ncols=2)
        return _image(figure, drawing.title)


def _draw(axes: Axes, mark: Mark, colour: str, x: list[float], y: list[float]) -> None:
    if mark.style == "points":
        axes.plot(x, y, "o", markersize=3, color=colour, label=mark.label)
    elif mark.style == "line":
        axes.plot(x, y, linewidth=1.5, color=colour, label=mark.label)
    elif x and y and x[0] <= x[1] and y[0] <= y[1]:
        box = Rectangle((x[0], y[0]), x[1] - x[0], y[1] - y[0], color=colour, label=mark.label)
        box.set(**({"alpha": 0.2, "linewidth": 0} if mark.style == "area" else {"fill": False}))
        axes.add_patch(box)


def _extent(marks: list[Mark], axis: str) -> tuple[float, float]:
    """Frames the points, and whatever is near them: a student's answer may be anywhere."""

    def finite(chosen: list[Mark]) -> list[float]:
        return [each for mark in chosen for each in getattr(mark, axis) if abs(each) < _FARTHEST]

    values = finite(marks) or [0.0, 1.0]
    anchors = finite([mark for mark in marks if mark.style == "points"]) or values
    low, high = min(anchors), max(anchors)
    reach = 2 * (high - low) or math.inf
    values = [each for each in values if low - reach <= each <= high + reach]
    low, high = min(values), max(values)
    margin = max((high - low) / 20, abs(high) * 1e-9) if high > low else max(abs(high) / 20, 0.5)
    return low - margin, high + margin


def _near(values: list[float], extent: tuple[float, float]) -> list[float]:
    """Brings far and infinite values to just outside the frame."""
    low, high = extent
    return [float(each) for each in np.clip(values, 2 * low - high, 2 * high - low)]


def learning_curves(title: str, curves: "list[Curve]") -> Image:
    """One panel a scenario: the learner's error beside the error that the bound promises."""
    columns = min(len(curves), 2)
    rows = math.ceil(len(curves) / columns)
    with _styled():
        figure = _figure(max(4.2 * columns, 5.5), 2.5 * rows + 0.8)
        for at, curve in enumerate(curves, 1):
            axes = figure.add_subplot(rows, columns, at)
            _draw_curve(axes, curve)
        figure.suptitle(title, fontsize=11, fontweight="bold")
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
        return _image(figure, title)


def _draw_curve(axes: Axes, curve: "Curve") -> None:
    sizes = [point.examples for point in curve.points]
    highs = [point.quantile for point in curve.points]
    medians = [point.median for point in curve.points]
    axes.plot(sizes, highs, "o-", markersize=3, color=_BLUE, label="yours: 1 − δ quantile")
    axes.plot(sizes, medians, color=_BLUE, alpha=0.35, label="yours: median")
    axes.plot(*zip(*curve.promise, strict=True), color=_ORANGE, label="what the bound promises")
    axes.axhline(curve.eps, color=_INK, linewidth=0.8, linestyle="--", label="ε")
    axes.axvline(curve.bound, color=_ORANGE, linewidth=0.8, linestyle=":")
    if curve.reached:
        axes.axvline(curve.reached, color=_BLUE, linewidth=0.8, linestyle=":")
    reached = f"reached at {curve.reached:,}" if curve.reached else "not reached"
    axes.set_title(f"{curve.name}: {reached} (bound: {curve.bound:,})", wrap=True)
    top = 1.05 * max(4 * curve.eps, *highs)
    measure = words.error_name(curve.excess)
    axes.set(xscale="log", xlabel="examples", ylabel=measure, ylim=(-top / 50, top))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
