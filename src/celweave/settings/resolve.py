"""From the keys and values that a user gives to checked, complete settings."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import Field, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from celweave.errors import InputError, InputErrors, Problems, did_you_mean
from celweave.files import with_home
from celweave.formats.accession import is_accession
from celweave.settings.combine import COMBINED
from celweave.settings.methods import METHODS
from celweave.settings.network import TREE_SETTINGS, NetworkSettings
from celweave.settings.run import AUTO_SETS, EXAMPLE, GO_SETS, NO_SETS, PATHS, Settings
from celweave.settings.yaml_text import require_small


def resolve(given: Mapping[str, Any], files: Iterable[Path] = ()) -> Settings:
    """Check the settings of a run, fill in the defaults and make paths absolute.

    A relative path is looked for in the working directory, then beside the config `files`.
    """
    files = list(files)
    origin = ", ".join(map(str, files)) or "settings"
    settings = check(given, origin)
    folders = [Path(), *(file.parent for file in files)]
    if settings.combine.studies:
        settings = _as_combination(settings, origin, folders)
    if not settings.source:
        remedy = "Give a folder or archive of CEL files, an accession, or an expression matrix."
        raise InputError(origin, "`source` is not set", remedy)
    if not settings.out.strip():
        raise InputError(origin, "`out` is empty", "Name the results folder.")
    paths = {key: _find(key, name, folders) for key in PATHS if (name := getattr(settings, key))}
    for path in [*paths.values(), str(Path(settings.out).absolute())]:
        _require_utf8(path)
    out = str(with_home(settings.out))
    return resolve_references(replace(settings, **paths, out=out), folders)  # type: ignore[arg-type]


def _as_combination(settings: Settings, origin: str, folders: list[Path]) -> Settings:
    given = {key: getattr(settings, key) for key in PATHS}
    for key, value in (given | {"network.compare_by": settings.network.compare_by}).items():
        if value and value != COMBINED:
            cause = f"`{key}` belongs to a single study's run, and combine.studies is set"
            raise InputError(origin, cause, "Remove one of the two.")
    own = settings.combine
    studies = [os.path.normpath(_find("studies", name, folders)) for name in own.studies]
    table = own.orthologues and _find("orthologues", own.orthologues, folders)
    for path in studies:
        _require_utf8(path)
        if with_home(settings.out).resolve().is_relative_to(Path(path).resolve()):
            cause = f"is, or lies within, {path}, and a study's folder is never changed"
            raise InputError(settings.out, cause, "Choose another folder with --out.")
    combine = replace(own, studies=studies, orthologues=table)
    return replace(settings, source=COMBINED, combine=combine)


def resolve_references(settings: Settings, folders: Sequence[Path] = (Path(),)) -> Settings:
    """Make absolute the paths of gene sets, of an organism's package and of the cache."""
    gene_sets = [
        name.lower() if name.lower() in (AUTO_SETS, GO_SETS) else _find("gene_sets", name, folders)
        for name in settings.gene_sets
        if name.lower() != NO_SETS
    ]
    organism, downloads = settings.organism, settings.downloads
    if organism:  # a folder of data may well be called `mouse`
        path = _find("organism", organism, folders)
        is_file = re.search(r"/|\.(gz|tgz|sqlite)$", organism)
        organism = path if is_file or (path.endswith(".db") and Path(path).exists()) else organism
    if downloads.cache:
        downloads = replace(downloads, cache=str(with_home(downloads.cache).resolve()))
    return replace(settings, gene_sets=gene_sets, organism=organism, downloads=downloads)


def check(given: Mapping[str, Any], origin: str = "settings") -> Settings:
    """Settings from nested or dotted keys. All mistakes are listed at once."""
    require_small(dict(given), origin)
    content = _nested(json.loads(json.dumps(dict(given), default=_as_text, skipkeys=True)))
    if all(key in (*PATHS, "out") and isinstance(value, str) for key, value in content.items()):
        return Settings(**content)  # importing pydantic would add a tenth to a small RMA's time

    from pydantic import ValidationError

    try:
        settings = _adapter().validate_python(content)
    except ValidationError as error:
        raise _explained(error.errors(), origin) from None
    _check_methods(settings, origin)
    _check_tree(settings.network, origin)
    return settings


def overridden(given: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`given`, with `changes` in place of the same keys. Either may have dotted keys."""
    result = _nested(given)
    for key, value in _nested(changes).items():
        both_sections = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = result[key] | value if both_sections else value
    return result


def schema() -> dict[str, Any]:
    """The JSON schema, with which editors can check a config file."""
    return _adapter().json_schema()


def every_setting(section: Any = Settings, prefix: str = "") -> Iterator[tuple[str, Field[Any]]]:
    """Each setting's dotted key and field."""
    for field in fields(section):
        if is_dataclass(field.type):
            yield from every_setting(field.type, f"{field.name}.")
        else:
            yield prefix + field.name, field


def choices(field: Field[Any]) -> tuple[str, ...]:
    return get_args(field.type) if get_origin(field.type) is Literal else ()


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Settings)


def _find(key: str, name: str, folders: Sequence[Path]) -> str:
    candidates = [folder / with_home(name) for folder in folders]
    found = next((path for path in candidates if path.exists()), None)
    is_name = key == "source" and (name in (EXAMPLE, COMBINED) or is_accession(name))
    if is_name and not (found and found.parent != Path()):
        return name
    return str((found or candidates[0]).absolute())


def _require_utf8(path: str) -> None:
    """Paths go into tables, JSON and Snakemake's records, all of which are UTF-8."""
    shown = os.fsencode(path).decode(errors="replace")
    if shown != path:
        raise InputError(shown, "its path is not UTF-8", "Rename the file or folder at fault.")


def _as_text(value: object) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):  # NumPy's numbers and arrays, and pandas' columns
        return value.tolist()
    raise InputError(f"a {type(value).__name__}", "cannot be a setting", "Give a path or a name.")


def _nested(given: Mapping[str, Any]) -> dict[str, Any]:
    """`network.fdr: 0.01`, as the docs spell it, is `network: {fdr: 0.01}`."""
    nested = {key: value for key, value in given.items() if "." not in str(key)}
    for key in given.keys() - nested.keys():
        section, name = key.split(".", 1)
        if isinstance(others := nested.get(section) or {}, dict):
            if name in others:
                raise InputError(key, "is set twice", "Remove one of the two.")
            nested[section] = others | {name: given[key]}
    return nested


def _explained(errors: list[Any], origin: str) -> InputError:
    known = dict(every_setting())
    sections = {key.split(".")[0] for key in known if "." in key}
    found: dict[str, InputError] = {}  # one for each key, though each type of a union objects
    for error in errors:
        path = [str(part) for part in error["loc"]]
        key = ".".join(path[: 2 if path[0] in sections else 1])
        if key in known:
            field, value = known[key], error["input"]
            hint = did_you_mean(str(value), choices(field)) + field.metadata["description"]
            detail = error["msg"].replace("Input ", "it ").removeprefix("Value error, ")
            found[key] = InputError(origin, f"{key}: {value!r} is not allowed ({detail})", hint)
        elif key in sections:
            example = next(name for name in known if name.startswith(f"{key}."))
            remedy = f"Give one of its keys, such as {example}."
            found[key] = InputError(origin, f"{key!r} is a group of settings", remedy)
        else:
            remedy = f"{_other_key(key, [*known, *sections])}See docs/config.md."
            found[key] = InputError(origin, f"{key!r} is not a setting", remedy)
    problems = list(found.values())
    return problems[0] if len(problems) == 1 else InputErrors(problems)


def _other_key(key: str, known: list[str]) -> str:
    section, _, name = key.rpartition(".")
    parts = [other.rpartition(".") for other in known]
    if elsewhere := ["".join(other) for other in parts if other[2] == name]:
        return f"Use {elsewhere[0]!r}. "
    return did_you_mean(name, [other[2] for other in parts if other[0] == section])


def _check_methods(settings: Settings, origin: str) -> None:
    problems, given = Problems(), settings.normalization
    for key, names in [("methods", given.methods), ("primary", [given.primary])]:
        for name in names:
            if name != "auto" and name not in METHODS:
                remedy = f"{did_you_mean(name, METHODS)}Choose from {', '.join(METHODS)}."
                problems.add(InputError(origin, f"normalization.{key}: no method {name!r}", remedy))
    problems.raise_any()


def _check_tree(network: NetworkSettings, origin: str) -> None:
    for key in TREE_SETTINGS:
        if network.method != "tree" and getattr(network, key) != getattr(NetworkSettings, key):
            cause = f"network.{key} is a setting of the tree, but network.method is graph"
            raise InputError(origin, cause, "Remove it, or set network.method to tree.")
