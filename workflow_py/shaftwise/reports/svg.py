"""A figure as compact SVG."""

import io
import re
import warnings

from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Matplotlib gives a path's points to six decimals. Two are plenty, and make a page a third smaller.
_FINE_POINT = re.compile(r"(\nL \d+\.\d\d)\d*( \d+\.\d\d)\d* (?=\n)")


def as_svg(figure: Figure) -> str:
    """Drawn once, where ``savefig`` would draw a figure that has a layout engine twice."""
    drawing, canvas, dpi = io.StringIO(), figure.canvas, figure.dpi
    try:
        with warnings.catch_warnings():
            # The browser draws the text, with its own fonts for scripts that Matplotlib's lacks.
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            FigureCanvasSVG(figure).print_svg(drawing, metadata={"Date": None})
    finally:
        figure.set_canvas(canvas)
        figure.dpi = dpi
    return _FINE_POINT.sub(r"\1\2", _NOT_IN_XML.sub(" ", drawing.getvalue()))
