import io
import subprocess
import sys

import matplotlib as mpl
import pandas as pd

from celweave.report.display import Displayed, Overview, styled
from celweave.report.style import new_figure
from celweave.store.result import Table

HOSTILE = "<script>alert(1)</script> $\\nonsense$"


class Example(Displayed):
    scores = Table("scores.tsv")
    absent = Table("absent.tsv")

    def _overview(self):
        return Overview(HOSTILE, [HOSTILE], self.scores)

    @styled
    def plot_scores(self):
        figure, axes = new_figure(width=3, height=2)
        axes.bar(self.scores[HOSTILE], self.scores["score"], log=True)
        return figure


def example():
    result = Example()
    result.scores = pd.DataFrame({HOSTILE: [HOSTILE, "b"], "score": [1.0, 500.0]})
    return result


def test_the_display_lists_what_there_is_and_keeps_names_as_text():
    assert repr(example()).splitlines()[2:] == ["  Tables: scores", "  Figures: plot_scores()"]
    html = example()._repr_html_()
    assert "<script>" not in html
    assert html.count("&lt;script&gt;") == 4


def test_a_figure_neither_follows_nor_changes_the_users_settings():
    plain = example().plot_scores()._repr_png_()
    with mpl.rc_context({"font.size": 30, "xtick.labelsize": 30, "axes.facecolor": "red"}):
        before = dict(mpl.rcParams.copy())
        figure = example().plot_scores()
        assert figure._repr_png_() == plain
        figure.savefig(io.BytesIO(), format="pdf")
        assert dict(mpl.rcParams.copy()) == before
    assert plain.startswith(b"\x89PNG")
    assert "100" in [label.get_text() for label in figure.axes[0].get_yticklabels()]


def test_importing_the_style_changes_no_setting():
    script = (
        "import matplotlib; matplotlib.rcParams['font.size'] = 30\n"
        "import celweave.report.display\n"
        "assert matplotlib.rcParams['font.size'] == 30"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
