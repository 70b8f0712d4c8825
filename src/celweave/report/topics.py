"""Where a section stands in the report. Rules import this, so it stays light."""

from typing import Literal, get_args

# In the order of the analysis, which the Methods paragraph follows.
Topic = Literal["samples", "normalization", "genes", "correlation", "modules"]
TOPICS: tuple[Topic, ...] = get_args(Topic)

# In the order of a reader's questions, which the report follows.
CHAPTERS: dict[str, tuple[Topic, ...]] = {
    "Modules": ("modules",),
    "Genes": ("genes",),
    "Samples": ("samples",),
    "Evidence on methods": ("normalization", "correlation"),
}
