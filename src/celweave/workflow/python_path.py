"""The one place where celweave reaches into Snakemake's private parts."""

import shlex
import sys
from functools import cache
from typing import Any


@cache
def allow_spaces_in_python_path() -> None:
    """Let `script:` rules run from an environment in a folder such as `My Documents`.

    Snakemake puts the interpreter's path in a shell command unquoted, and has no setting for it.
    Nothing is changed where the path needs no quotes.
    """
    if shlex.quote(sys.executable) == sys.executable:
        return
    from snakemake.script import PythonScript

    execute = PythonScript._execute_cmd

    def with_quotes(script: Any, command: str, **values: Any) -> Any:
        return execute(script, command.replace("{py_exec}", "{py_exec:q}"), **values)

    PythonScript._execute_cmd = with_quotes
