"""Settings as users write them: a YAML file, or `KEY=VALUE` on the command line."""

from pathlib import Path
from typing import Any

import yaml

from celweave.errors import InputError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 10


def read_config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            text = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(path, f"cannot be read ({error.strerror})", "Check the path.") from error
    if len(text) > MAX_BYTES:
        raise InputError(path, "is too large for settings", "Give the YAML file as --config.")
    content = _parse(text, path)
    if not isinstance(content, dict | None):
        raise InputError(path, "holds no settings", "Write them as `key: value` lines.")
    return content or {}


def read_assignment(text: str) -> tuple[str, Any]:
    """The key and value of `network.fdr=0.01`. The value is YAML, so `[a, b]` is a list."""
    key, equals, value = text.partition("=")
    if not key.strip() or not equals:
        raise InputError(f"--set {text}", "is not KEY=VALUE", "Write it as network.fdr=0.01.")
    return key.strip(), _parse(value, f"--set {text}")


def require_small(content: Any, origin: object) -> None:
    """With aliases, a few lines of YAML can stand for a billion values, or for a circle."""
    level, count = [content], 0
    for _ in range(MAX_DEPTH):
        groups = [item for item in level if isinstance(item, dict | list)]
        count += sum(map(len, groups))
        if not groups:
            return
        if count > MAX_VALUES:
            break
        level = [v for g in groups for v in (g.values() if isinstance(g, dict) else g)]
    raise _too_large(origin)


def _too_large(origin: object) -> InputError:
    cause = f"has more than {MAX_VALUES:,} values, or nests them more than {MAX_DEPTH} deep"
    return InputError(origin, cause, "Write plain `key: value` lines; see docs/config.md.")


def _parse(text: str | bytes, origin: object) -> Any:
    try:
        content = yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        detail = " ".join(str(error).replace('in "<byte string>",', "at").split())
        raise InputError(origin, f"is not valid YAML ({detail})", "Correct that line.") from error
    except RecursionError, OverflowError:
        raise _too_large(origin) from None
    require_small(content, origin)
    return content


class _Loader(yaml.SafeLoader):
    """YAML lets a repeated key silently replace the first, and reads `010` as eight."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key.value, str) or key.value in seen:
                problem = f"{key.value} is set twice" if isinstance(key.value, str) else "odd key"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)

    def flatten_mapping(self, node: Any) -> None:
        super().flatten_mapping(node)
        if len(node.value) > MAX_VALUES:  # merge keys multiply as aliases do
            raise OverflowError


for _tag in ("int", "float", "timestamp"):  # kept as typed; the settings say which are numbers
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_scalar)
