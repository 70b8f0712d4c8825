"""The settings of a run: typed sections, and how they are read and checked."""
