"""Gives the rules their plan, their paths and their steps."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from celweave.code_digest import code_digest
from celweave.errors import InputError, plain_errors
from celweave.files import digest, with_home
from celweave.parallel import available_cores
from celweave.records import to_builtins
from celweave.settings.methods import METHODS
from celweave.settings.resolve import resolve
from celweave.settings.yaml_text import read_config
from celweave.workflow.bundle import bundled
from celweave.workflow.keeper import Keeper
from celweave.workflow.ledger import Entry
from celweave.workflow.lock import STATE
from celweave.workflow.planner import Planner
from celweave.workflow.python_path import allow_spaces_in_python_path


class Session:
    def __init__(self, workflow: Any, given: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._step_params: dict[str, list[Callable[[Any], str]]] = defaultdict(list)
        self._root = with_home(str(given.get("out") or "results"))
        self._planner = Planner(self._root)
        allow_spaces_in_python_path()
        if not workflow.is_main_process:  # a cluster job: the submitting process did the checks
            self.plan = self._planner.kept()
            return
        with plain_errors():  # Snakemake would wrap the message in a traceback
            if set(str(self._root)) & set("{}"):
                cause = "Snakemake would take its braces for wildcards"
                raise InputError(self._root, cause, "Use `celweave run --out`, or another name.")
            if given.keys() <= {"out", "replace"}:
                given = read_config(bundled("config/config.yaml")) | dict(given)
            self.plan = self._planner.plan(
                resolve(given, map(Path, workflow.configfiles)),
                min(workflow.resource_settings.cores or sys.maxsize, available_cores()),
                deep=not workflow.output_settings.dryrun,
            )
        Keeper(workflow, self._planner, self.plan, self._is_current).listen()

    def out(self, name: str) -> str:
        return str(self._root / name)

    def work(self, name: str) -> str:
        return self.out(f"work/{name}")

    def logfile(self, name: str) -> str:
        return self.work(f"logs/{name}.log")

    def prepared(self, role: str) -> str:
        return str(self._planner.folder / self.plan.prepared.get(role, role))

    def step(self, name: str, /, **settings: Any) -> Callable[[Any], str]:
        """The param that decides on re-runs: a step, its settings, and a digest of its code."""

        def job(wildcards: Any) -> dict[str, Any]:
            values = {
                k: to_builtins(v(wildcards) if callable(v) else v) for k, v in settings.items()
            }
            # Normalizations are imported by name, which the digest cannot follow.
            method = METHODS.get(getattr(wildcards, "method", ""))
            modules = [f"celweave.{name.split(':')[0]}", *([method.module] if method else [])]
            return {"step": name, "settings": values, "code": code_digest(*modules)}

        def get_param(wildcards: Any) -> str:
            return json.dumps({"out": str(self._root), "job": job(wildcards)})

        self._step_params[name].append(get_param)
        return get_param

    def _is_current(self, entry: Entry) -> bool:
        """Whether a rule would run this job now, with the same settings, code and input files."""
        prepared = {Path(name).name for name in entry.inputs if name.startswith(STATE)}
        methods = {*self.plan.methods, "none"}  # the evaluation measures all against `none`
        if prepared - set(self.plan.prepared.values()):
            return False
        if entry.wildcards.get("method", "none") not in methods:
            return False
        params = [param for param in self._step_params[entry.step] if _has_digest(entry, param)]
        param_ids = set(map(id, params))
        rules = [rule for rule in self._workflow.rules if id(rule.params.get("step")) in param_ids]
        if not rules:  # a user's workflow may import only some rules of the module
            return bool(params)
        return any(self._list_inputs(rule, entry) == set(entry.inputs) for rule in rules)

    def _list_inputs(self, rule: Any, entry: Entry) -> set[str]:
        """The input files of `rule` for the entry's wildcards, as the ledger names them."""
        files = rule.expand_input(entry.wildcards)[0]
        return {os.path.relpath(str(file), self._root) for file in files}


def _has_digest(entry: Entry, get_param: Callable[[Any], str]) -> bool:
    """Whether the step param yields the entry's settings and code."""
    with suppress(LookupError, AttributeError, ValueError):  # a block that no longer exists
        job = json.loads(get_param(SimpleNamespace(**entry.wildcards)))["job"]
        return digest(job) == entry.digest
    return False


_SESSIONS: dict[tuple[int, str], Session] = {}


def session_of(workflow: Any, given: Mapping[str, Any]) -> Session:
    """Snakemake reads a module's Snakefile again for each `use rule`. All share one session."""
    key = id(workflow), repr(given)
    if key not in _SESSIONS:
        _SESSIONS[key] = Session(workflow, given)
    return _SESSIONS[key]
