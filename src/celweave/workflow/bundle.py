"""Where the Snakefile and its folders are: inside the package in a wheel, else in the clone."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).resolve().parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / name


def snakefile() -> str:
    """The path of celweave's Snakefile, for a `module` in your own workflow."""
    return str(bundled("Snakefile"))
