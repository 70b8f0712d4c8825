"""Errors that the user can put right. They are shown without a traceback."""

import json
import os
import shlex
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

CHECK_DISK = "Check the disk's free space and permissions, then run again."


class InputError(ValueError):
    """One problem: the file or setting at fault, the cause, and the remedy."""

    def __init__(self, subject: object, cause: str, remedy: str) -> None:
        super().__init__(str(subject), cause, remedy)
        self.subject, self.cause, self.remedy = str(subject), cause, remedy

    def __str__(self) -> str:
        return f"{self.subject}: {self.cause.rstrip('.')}. {self.remedy}"


class InputErrors(InputError):
    """Several problems, shown together so that one round of edits can fix them all."""

    def __init__(self, errors: list[InputError]) -> None:
        super().__init__("input", f"{len(errors)} problems", "")
        self.errors = errors
        self.args = (errors,)  # from which pickle rebuilds it

    def __str__(self) -> str:
        return "\n".join([f"{self.cause} with the input:", *(f"- {e}" for e in self.errors)])


class Problems:
    """Collects problems, to raise them at once."""

    def __init__(self) -> None:
        self.errors: list[InputError] = []

    def add(self, error: InputError) -> None:
        self.errors.extend(error.errors if isinstance(error, InputErrors) else [error])

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(error)

    def raise_any(self) -> None:
        if self.errors:
            raise self.errors[0] if len(self.errors) == 1 else InputErrors(self.errors)


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the program with the message alone."""
    try:
        yield
    except InputError as error:
        sys.exit(f"celweave: {error}")
    except BrokenPipeError:  # the reader of stdout has exited, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)
    except OSError as error:
        sys.exit(f"celweave: {error}. {CHECK_DISK}")
    except MemoryError:
        sys.exit("celweave: out of memory. Run with more, or on fewer --cores.")
    except KeyboardInterrupt:
        sys.exit(130)


def format_list_flag(key: str, names: Iterable[str]) -> str:
    """The flag that sets the list `key` to `names`, quoted for a shell."""
    return f"--set {shlex.quote(f'{key}={json.dumps(list(names), ensure_ascii=False)}')}"


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """A sentence that suggests the nearest choice, with a trailing space; or nothing."""
    nearest = get_close_matches(name, list(choices), n=1, cutoff=0.5)
    return f"Did you mean {nearest[0]!r}? " if nearest else ""
