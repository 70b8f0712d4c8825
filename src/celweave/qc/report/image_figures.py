"""Chip images of the model's residuals."""

from math import ceil

import matplotlib as mpl
from matplotlib.figure import Figure

from celweave.qc.tables import QualityTables
from celweave.report.style import DIVERGING, INK, RED, WIDTH, new_figure, short

LIMIT = 0.75  # log2; the same in every study, so that images can be compared
_GAP = 0.05  # of an image's width


def image_figure(qc: QualityTables) -> Figure:
    images, flagged = qc.residual_images, set(qc.arrays.query("flagged")["sample"])
    shape = (images.iloc[:, 1].nunique(), images.iloc[:, 0].nunique())
    # pandas reads a second column that is called x as x.1.
    samples = set(qc.arrays["sample"])
    names = [name if name in samples else name.rpartition(".")[0] for name in images.columns[2:]]
    across = _images_across(len(names))
    down = ceil(len(names) / across)
    inches = min(3.2, (WIDTH - 1.1) / (across * (1 + _GAP)))  # the width of one image
    tall = min(shape[0] / shape[1], 2)
    wide = tall * shape[1] / shape[0]
    letters = int(inches * 12)
    # Names that differ only in the middle need a second line to stay apart.
    lines = 1 if max(map(len, names)) <= letters else 2
    step = tall + (0.12 + 0.14 * lines) / inches

    # One set of axes holds them all, since each set is slow to lay out.
    width, height = across * (1 + _GAP) * inches + 1.1, down * step * inches + 0.2
    figure, axes = new_figure(width=width, height=max(1.8, height))
    colours = mpl.colormaps[DIVERGING].with_extremes(bad="#cccccc")
    for k, name in enumerate(names):
        left, top = k % across * (1 + _GAP), k // across * step
        picture = axes.imshow(
            images.iloc[:, 2 + k].to_numpy(float).reshape(shape),
            cmap=colours,
            vmin=-LIMIT,
            vmax=LIMIT,
            extent=(left, left + wide, top + tall, top),
            interpolation="none",
        )
        look = {"color": RED, "weight": "bold"} if name in flagged else {"color": INK}
        text = short(name, lines * letters)
        text = f"{text[:letters]}\n{text[letters:]}".rstrip()
        axes.text(left, top - 0.03 / inches, text, va="bottom", size=8, **look)
    axes.set(xlim=(0, across * (1 + _GAP) - _GAP), ylim=((down - 1) * step + tall, tall - step))
    axes.set_axis_off()
    shrink = min(0.85, 2.6 / height)
    figure.colorbar(picture, label="Mean residual (log2)", extend="both", shrink=shrink, pad=0.02)
    return figure


def _images_across(count: int) -> int:
    if count in (5, 6, 9):
        return 3
    return min(count, 4) if count <= 16 else 6
