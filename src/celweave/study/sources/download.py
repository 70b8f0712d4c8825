"""Downloads with progress, resume and back-off. Only verified files reach the cache."""

import re
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import requests
import urllib3

from celweave import __version__
from celweave.errors import InputError
from celweave.files import digest, sha256
from celweave.parallel import create_progress_bar, get_progress_bar_class, progress
from celweave.settings.downloads import DownloadsSettings
from celweave.study.sources.cache import admit, record_of
from celweave.study.sources.failures import BadAtSource, DownloadError, NotFound
from celweave.study.sources.partial import Partial

Verify = Callable[[Path], object]  # raises InputError for a file that is not what was asked for

CONNECTIONS = 4
MAX_FILE_BYTES = 1 << 30
MAX_ARCHIVE_BYTES = 200 << 30
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 300.0
_OPTIONAL_TIMEOUT = 10.0
_NO_ANSWER = -1  # in place of an HTTP status
_LONGEST_PAGE = 1 << 20
_PASSING_STATUSES = (403, 404, 408, 416, 425, 429)  # GEO gives 403 and 404 under load
_REMEDY = (
    "Try again later: what has arrived is kept. On a node without network, run `celweave fetch` "
    "first where there is one."
)


class _Failure(Exception):
    def __init__(self, cause: str, status: int = 0, pause: float = 0) -> None:
        self.cause, self.status, self.pause = cause, status, pause


class Downloader:
    def __init__(self, settings: DownloadsSettings, optional: bool = False) -> None:
        """A run can do without `optional` files, so it does not wait long for them."""
        if optional:
            retries, timeout = min(settings.retries, 1), min(settings.timeout, _OPTIONAL_TIMEOUT)
            settings = replace(settings, retries=retries, timeout=timeout)
        self.settings, self.optional = settings, optional
        self._local = threading.local()
        self._stopped = threading.Event()

    def url(self, root: str, path: str) -> str:
        """`root` is the name of a setting, such as `geo_url`."""
        return f"{getattr(self.settings, root).rstrip('/')}/{quote(path)}"

    def fetch(self, url: str, target: Path, verify: Verify, limit: int = MAX_FILE_BYTES) -> Path:
        """Return `target`, having downloaded it unless it is cached."""
        if record_of(target):
            return target
        partial = Partial(target)
        rejected: list[tuple[str, int]] = []
        tries = 0

        def attempt() -> None:
            nonlocal tries
            tries += 1
            self._transfer(url, partial, target.name, limit)
            try:
                verify(partial.path)
            except InputError as error:
                rejected.append((sha256(partial.path), partial.size))
                partial.restart()
                raise _Failure(f"what came is not the file ({error.cause})") from None

        try:
            self._retry(url, attempt, lambda: partial.size)
            admit(partial.path, target, url)
        except DownloadError as error:
            if len(rejected) == tries > 1 and len(set(rejected)) == 1:
                error = BadAtSource(url, error.cause, error.remedy)
                error.size = rejected[0][1]
            raise error from None
        finally:
            partial.release()
        return target

    def peek(self, url: str, size: int) -> bytes:
        """The first bytes of a file, unverified."""

        def attempt() -> bytes:
            try:
                with self._get(url, f"0-{size - 1}") as response:
                    return bytes(response.raw.read(size, decode_content=False))
            except _Failure as failure:
                if failure.status == 416:  # an empty file has no first byte
                    return b""
                raise

        return self._retry(url, attempt, lambda: 0)

    def map[Item, Result](
        self, work: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> list[Result]:
        """Work on a few items at a time. An error or Ctrl-C stops the transfers under way."""
        pool = ThreadPoolExecutor(CONNECTIONS)
        try:
            return list(progress(pool.map(work, items), label, len(items)))
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)
            self._stopped.clear()

    def _retry[Result](
        self, url: str, attempt: Callable[[], Result], got: Callable[[], int]
    ) -> Result:
        retries, failures, furthest = self.settings.retries, 0, got()
        while True:
            try:
                return attempt()
            except _Failure as failure:
                if got() > furthest:  # a slow line that keeps breaking still gets there
                    failures, furthest = 0, got()
                failures += 1
                if failure.status == 404 and failures > min(retries, 1):
                    raise NotFound(url, "the server has no such file", _REMEDY) from None
                final = 400 <= failure.status < 500 and failure.status not in _PASSING_STATUSES
                if self.optional and not furthest:
                    final |= failure.status == _NO_ANSWER or failure.pause > _OPTIONAL_TIMEOUT
                if final or failures > retries:
                    raise DownloadError(
                        url, f"the download failed: {failure.cause}", _REMEDY
                    ) from None
                pause = min(
                    max(FIRST_PAUSE * 2 ** min(failures - 1, 20), failure.pause), LONGEST_PAUSE
                )
                if failure.status != 404:
                    message = f"{url}: {failure.cause}; trying again in {pause:g} s"
                    get_progress_bar_class().write(message, sys.stderr)
                self._pause(pause)

    def _pause(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise InterruptedError

    def _transfer(self, url: str, partial: Partial, label: str, limit: int) -> None:
        start = partial.size
        try:
            with self._get(url, f"{start}-" if start else None) as response:
                total, version = _identity(response)
                resumed = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
                is_page = response.headers.get("Content-Type", "").startswith("text/html")
                if start > _LONGEST_PAGE and is_page:  # no reason to lose the first part
                    raise _Failure("a web page came instead")
                if response.status_code != 206:
                    partial.restart(version)
                elif not resumed or version != partial.version:
                    raise _Failure("the file has changed on the server", 416)
                self._receive(response, partial, label, total, limit)
        except _Failure as failure:
            if failure.status in (413, 416):
                partial.restart()
            raise

    def _receive(
        self,
        response: requests.Response,
        partial: Partial,
        label: str,
        total: int | None,
        limit: int,
    ) -> None:
        size = partial.size
        bar = create_progress_bar(None, label, total=total, initial=size, unit="B", unit_scale=True)
        with bar, partial.path.open("ab") as file:
            while piece := response.raw.read1(1 << 20, decode_content=False):
                size += len(piece)
                if max(size, total or 0) > limit:
                    raise _Failure(f"it is larger than the limit of {limit >> 20:,} MB", 413)
                file.write(piece)
                bar.update(len(piece))
                if self._stopped.is_set():
                    raise InterruptedError
        if total is not None and size != total:
            raise _Failure(f"the connection closed after {size:,} of {total:,} bytes")
        if not size:  # BioStudies answers so, with HTTP 200, for a file that it does not have
            raise _Failure("the reply is empty", 404)

    @contextmanager
    def _get(self, url: str, span: str | None) -> Iterator[requests.Response]:
        if not hasattr(self._local, "session"):
            self._local.session = requests.Session()
        # Byte ranges and sizes refer to the file only if the server leaves it as it is.
        headers = {"User-Agent": f"celweave/{__version__}", "Accept-Encoding": "identity"}
        headers |= {"Range": f"bytes={span}"} if span else {}
        timeout = self.settings.timeout
        try:
            with self._local.session.get(
                url, headers=headers, stream=True, timeout=timeout
            ) as reply:
                if reply.status_code not in (200, 206):
                    wait = re.fullmatch(r"[0-9]{1,9}", reply.headers.get("Retry-After", ""))
                    cause = f"HTTP {reply.status_code} {reply.reason}"
                    raise _Failure(cause, reply.status_code, int(wait[0]) if wait else 0)
                yield reply
        except requests.Timeout, urllib3.exceptions.TimeoutError:
            raise _Failure(f"the server was silent for {timeout:g} s", _NO_ANSWER) from None
        except requests.exceptions.SSLError as error:
            raise _Failure(f"no secure connection could be made ({error})", _NO_ANSWER) from None
        except requests.ConnectionError:
            raise _Failure("the server cannot be reached", _NO_ANSWER) from None
        except urllib3.exceptions.HTTPError:
            raise _Failure("the connection broke") from None
        except requests.RequestException as error:  # a bad URL, or a loop of redirects
            raise DownloadError(url, str(error), "Check the URLs under `downloads`.") from None


def _identity(response: requests.Response) -> tuple[int | None, str]:
    """The whole file's size, and a name for this version of it."""
    headers = response.headers
    size = headers.get("Content-Range" if response.status_code == 206 else "Content-Length", "")
    found = re.search(r"(?:^|/)([0-9]{1,18})$", size)
    total = int(found[1]) if found else None
    return total, digest([total, headers.get("ETag"), headers.get("Last-Modified")])[:8]
