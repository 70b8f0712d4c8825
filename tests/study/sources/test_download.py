import gzip
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from celweave.study.sources.cache import record_of, safe_name
from celweave.study.sources.download import Downloader
from celweave.study.sources.failures import DownloadError, NotFound
from celweave.study.sources.verify import verify_gzip

BODY = gzip.compress(np.random.default_rng(0).bytes(3_000_000), 1)
PATH = "/geo/file.gz"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "cache" / "file.gz"


@pytest.fixture
def fetch(server, downloads, target):
    server.files[PATH] = BODY

    def run(*faults, limit=1 << 30, optional=False, **changes):
        server.faults[PATH] += faults
        web = Downloader(replace(downloads, **changes), optional)
        return web.fetch(web.url("geo_url", "file.gz"), target, verify_gzip, limit).read_bytes()

    return run


def spans(server):
    return [span for _, span in server.requests]


@pytest.mark.parametrize("fault", ["captcha", "first part", "flipped", 403, 404, 500, 502, 503])
def test_a_passing_fault_is_retried(fetch, server, fault):
    assert fetch(fault) == BODY
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", ["captcha", "first part", "flipped", 403, 429, 503])
def test_a_lasting_fault_is_never_cached(fetch, server, target, fault):
    with pytest.raises(DownloadError, match=r"file\.gz: the download failed"):
        fetch(*[fault] * 4)
    assert len(server.requests) == 4
    assert not [path for path in target.parent.rglob("*") if path.is_file()]


def test_pauses_double_and_obey_retry_after(fetch, pauses):
    fetch(500, 429, 500, 500, retries=5)
    assert pauses == [1, 7, 4, 8]


def test_what_cannot_pass_is_not_pressed(fetch, server):
    with pytest.raises(NotFound):
        fetch(404, 404)
    with pytest.raises(DownloadError, match="HTTP 401"):
        fetch(401)
    assert len(server.requests) == 3


@pytest.mark.parametrize("fault", ["cut", "stall"])
def test_a_broken_transfer_resumes(fetch, server, fault):
    assert fetch(fault, timeout=0.5 if fault == "stall" else 20) == BODY
    assert spans(server)[-1] == f"bytes={len(BODY) // 2}-"


def test_tries_that_get_further_are_not_counted(fetch):
    assert fetch(*["cut"] * 6, retries=1) == BODY


def test_a_captcha_midway_costs_nothing_that_has_arrived(fetch, server):
    assert fetch("cut", "captcha") == BODY
    assert spans(server)[-1] == f"bytes={len(BODY) // 2}-"


def test_a_server_without_ranges_starts_over(fetch):
    assert fetch("cut", "no ranges") == BODY


def test_the_next_run_resumes(fetch, server, target):
    with pytest.raises(DownloadError):
        fetch("cut", retries=0)
    assert not target.exists()
    assert fetch() == BODY
    assert spans(server) == [None, f"bytes={len(BODY) // 2}-"]
    assert not list(target.parent.rglob("*.part"))


def test_parts_of_two_versions_are_not_joined(fetch, server, downloads, target):
    with pytest.raises(DownloadError):
        fetch("cut", retries=0)
    server.files[PATH] = BODY[::-1]
    web = Downloader(downloads)
    unchecked = web.fetch(web.url("geo_url", "file.gz"), target, lambda path: None)
    assert unchecked.read_bytes() == BODY[::-1]


def test_a_part_that_another_run_is_writing_is_left_alone(fetch, target):
    with pytest.raises(DownloadError):
        fetch("cut", retries=0)
    (part,) = target.parent.rglob("*.part")
    os.utime(part)
    assert fetch() == BODY
    assert part.stat().st_size == len(BODY) // 2


def test_runs_at_the_same_time_share_a_cache(fetch, target):
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: fetch("cut") == BODY, range(4)))
    files = {path.name for path in target.parent.rglob("*") if path.is_file()}
    assert files == {"file.gz", "file.gz.json"}


def test_the_checksum_is_recorded_and_the_cache_is_used(fetch, server, target):
    fetch()
    fetch()
    assert len(server.requests) == 1
    assert record_of(target) == {
        "url": server.root + PATH,
        "sha256": hashlib.sha256(BODY).hexdigest(),
        "bytes": len(BODY),
    }
    target.write_bytes(BODY[:100])
    assert fetch() == BODY


def test_a_file_past_its_limit_is_refused_at_once(fetch, server):
    with pytest.raises(DownloadError, match="limit of 1 MB"):
        fetch(limit=1 << 20)
    assert len(server.requests) == 1


def test_without_a_server_the_message_points_to_fetch(fetch, server):
    server.stop()
    with pytest.raises(DownloadError, match=r"cannot be reached.*celweave fetch"):
        fetch()


def test_an_optional_file_is_not_waited_for(fetch, server, pauses):
    with pytest.raises(DownloadError, match="HTTP 503"):
        fetch(503, 503, optional=True)
    server.stop()
    with pytest.raises(DownloadError, match="cannot be reached"):
        fetch(optional=True)
    assert pauses == [1]


@pytest.mark.parametrize("name", ["../../a.CEL", "..\\a.CEL", "..", ".a", "a\0.CEL", "é" * 300])
def test_a_servers_name_stays_in_its_folder(tmp_path, name):
    (tmp_path / safe_name(name)).touch()
    assert [path.name[0] != "." for path in tmp_path.iterdir()] == [True]
