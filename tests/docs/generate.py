"""Writes the pages that follow from the code: `python -m tests.docs.generate`."""

import json
import subprocess
import tempfile
from dataclasses import MISSING

from celweave.settings.resolve import choices, every_setting, schema
from tests.commands import BIN, ROOT

INTRODUCTION = """# Settings

Put settings in a YAML file, and pass it with `celweave run --config` or `snakemake --configfile`. A
dot stands for nesting: `network.fdr` is `network: {fdr: 0.01}`. `--set network.fdr=0.01` changes
one setting without a file; it overrides the file, and flags such as `--layout` override both. A
relative path is looked for in the working directory, then beside the file. An unknown key is
refused. Editors can check a file against `config/config.schema.json`.

| Key | Default | Meaning |
|---|---|---|
"""


def row(key, field):
    default = field.default_factory() if field.default is MISSING else field.default
    default = default[0] if isinstance(default, list) and len(default) == 1 else default
    default = int(default) if isinstance(default, float) and default.is_integer() else default
    shown = f"`{default if isinstance(default, str) else json.dumps(default)}`"
    shown = "" if default in (None, [], "") else shown
    one_of = f" One of {', '.join(f'`{c}`' for c in choices(field))}." if choices(field) else ""
    return f"| `{key}` | {shown} | {field.metadata['description']}{one_of} |\n"


def config_page():
    return INTRODUCTION + "".join(row(*setting) for setting in every_setting())


def schema_text():
    return json.dumps(schema(), indent=2) + "\n"


def rule_graph():
    with tempfile.TemporaryDirectory() as folder:
        command = [BIN / "celweave", "run", "simulated:example", "--out", folder]
        dot = subprocess.check_output([*command, "--", "report.html", "--rulegraph"], text=True)
    dot = dot[dot.index("digraph") : dot.rindex("}") + 1]
    return subprocess.check_output(["dot", "-Tsvg"], input=dot, text=True)


if __name__ == "__main__":
    (ROOT / "docs/config.md").write_text(config_page())
    (ROOT / "config/config.schema.json").write_text(schema_text())
    (ROOT / "docs/images/rules.svg").write_text(rule_graph())
