"""Saving a figure as PNG and PDF: laid out once, and with the same bytes every time."""

import io
import warnings
from base64 import b64encode
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from celweave.report.style import styled

DENSE = 2000  # marks in one panel; more would make a PDF slow to write and to open
EMBEDDED_BYTES = 200_000  # for one picture, so that 50 leave the report far below 25 MB


@styled
def save_figure(figure: Figure, folder: Path, name: str) -> dict[str, str | int]:
    """Write `name`.png and `name`.pdf. Return the picture for the report, with its size."""
    for axes in figure.axes:
        _rasterize_clouds(axes)
    canvas = FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box; the tables have the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas.draw()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        figure.set_layout_engine(None)
        figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    png = folder / f"{name}.png"
    picture.save(png, compress_level=3, dpi=(figure.dpi, figure.dpi))
    return {
        "source": _data_uri(picture, png.read_bytes()),
        "width": round(100 * figure.get_figwidth()),
        "height": round(100 * figure.get_figheight()),
    }


def _data_uri(picture: Image.Image, png: bytes) -> str:
    kind, content, quality = "png", png, 85
    while len(content) > EMBEDDED_BYTES:
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=quality, subsampling=0)
        kind, content = "jpeg", stream.getvalue()
        if quality > 55:
            quality -= 15
        else:
            picture = picture.resize((picture.width * 4 // 5, picture.height * 4 // 5))
    return f"data:image/{kind};base64,{b64encode(content).decode()}"


def _rasterize_clouds(axes: Axes) -> None:
    for marks in axes.collections:
        count = max(len(np.asarray(marks.get_offsets())), np.asarray(marks.get_array()).size)
        if count > DENSE or sum(len(path) for path in marks.get_paths()) > 5 * DENSE:
            marks.set_rasterized(True)
    for line in axes.lines:
        if np.size(line.get_xdata()) > DENSE:
            line.set_rasterized(True)
