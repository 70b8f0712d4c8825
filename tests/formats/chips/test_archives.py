import gzip
import io
import os
import tarfile
import zipfile

import openpyxl
import pytest

from celweave.cli.main import main
from celweave.errors import InputError
from celweave.formats import unpack
from celweave.formats.archives import find_cel_files, is_archive

KINDS = ["tar", "tar.gz", "tar.bz2", "zip"]
WANTED = {"a.cel": b"1", "deep/er/b.CEL": b"22", "./c $é {x}.cel.gz": b"333"}
EXTRAS = dict.fromkeys(["a.CHP", "a.EXP.gz", "a.DAT", "deep/._b.CEL", "__MACOSX/a.cel"], b"x")


def make_archive(path, members):
    members = members.items() if isinstance(members, dict) else members
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members:
                archive.writestr(name, content)
        return path
    with tarfile.open(path, f"w:{path.suffix[1:].replace('tar', '')}") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return path


def refusal(source, tmp_path):
    with pytest.raises(InputError) as caught:
        find_cel_files(source, tmp_path / "work")
    assert caught.value.subject == str(source)
    assert not [path for path in tmp_path.glob("work/**/*") if path.is_file()]
    return caught.value.cause


@pytest.mark.parametrize("kind", [*KINDS, "folder"])
def test_cel_files_are_found_and_extras_skipped(tmp_path, kind):
    source = tmp_path / f"study.{kind}"
    if kind == "folder":
        for name, content in (WANTED | EXTRAS).items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content)
        (source / "deep" / "loop").symlink_to(source)
    else:
        source = make_archive(source, WANTED | EXTRAS).rename(tmp_path / "download")
    assert is_archive(source) == (kind != "folder")
    found = find_cel_files(source, tmp_path / "work")
    assert [path.name for path in found] == ["a.cel", "b.CEL", "c $é {x}.cel.gz"]
    assert [path.read_bytes() for path in found] == list(WANTED.values())


def test_an_archive_is_unpacked_again_only_when_it_changes(tmp_path):
    source = make_archive(tmp_path / "study.tar", WANTED)
    first = [(path, path.stat().st_mtime_ns) for path in find_cel_files(source, tmp_path / "work")]
    again = [(path, path.stat().st_mtime_ns) for path in find_cel_files(source, tmp_path / "work")]
    assert again == first
    make_archive(source, {"a.cel": b"new" * 9999})
    assert [path.read_bytes()[:3] for path in find_cel_files(source, tmp_path / "work")] == [b"new"]


def test_an_archive_replaced_by_one_of_the_same_size_and_date(tmp_path):
    source = make_archive(tmp_path / "study.tar", {"a.CEL": b"old", "b.CEL": b"old"})
    before, first = source.stat(), find_cel_files(source, tmp_path / "work")
    make_archive(source, {"a.CEL": b"new", "c.CEL": b"new"})
    while source.stat().st_ctime_ns == before.st_ctime_ns:  # the clock moves in steps
        source.touch()
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert source.stat().st_size == before.st_size
    found = find_cel_files(source, tmp_path / "work")
    assert {path.name: path.read_bytes() for path in found} == {"a.CEL": b"new", "c.CEL": b"new"}
    assert found[0] == first[0]  # so that a touched archive changes nothing in the provenance


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_a_member_whose_name_is_not_utf8_gets_one_that_is(tmp_path, kind):
    name = os.fsdecode(b"caf\xe9.CEL") if kind == "tar" else "caf_.CEL"
    source = make_archive(tmp_path / f"study.{kind}", {name: b"1"})
    source.write_bytes(source.read_bytes().replace(b"caf_", b"caf\x82"))  # as Windows zips it
    (found,) = find_cel_files(source, tmp_path / "work")
    assert found.name == {"tar": "caf\ufffd.CEL", "zip": "café.CEL"}[kind]


def test_a_folder_of_archives_with_the_results_inside_it(tmp_path):
    make_archive(tmp_path / "raw.1.zip", {"a.CEL": b"1"})
    make_archive(tmp_path / "raw.2.zip", {"b.CEL": b"2"})
    for _ in range(2):
        found = find_cel_files(tmp_path, tmp_path / "results" / "unpacked")
        assert [path.name for path in found] == ["a.CEL", "b.CEL"]


@pytest.mark.parametrize("kind", ["tar", "zip"])
def test_no_member_is_written_outside_the_work_folder(tmp_path, kind):
    names = ["../../a.CEL", f"{tmp_path}/b.CEL", "x/../../../c.CEL", "C:\\..\\..\\d.CEL"]
    source = make_archive(tmp_path / f"study.{kind}", dict.fromkeys(names, b"1"))
    work = tmp_path / "results" / "work"
    found = find_cel_files(source, work)
    assert len(found) == 4 and all(path.resolve().is_relative_to(work) for path in found)
    assert set(tmp_path.rglob("*.CEL")) == set(found)


def test_links_in_an_archive_are_not_followed(tmp_path):
    source = tmp_path / "study.tar"
    with tarfile.open(source, "w") as archive:
        for name in "folder", "folder/a.CEL":
            link = tarfile.TarInfo(name)
            link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
            archive.addfile(link)
    assert "'folder/a.CEL' is a link" in refusal(source, tmp_path)


def test_a_member_that_comes_twice(tmp_path):
    source = make_archive(tmp_path / "study.tar", [("a.CEL", b"1"), ("./a.CEL", b"2")])
    assert "more than once" in refusal(source, tmp_path)


@pytest.mark.parametrize("kind", KINDS)
def test_an_archive_cut_short(tmp_path, cel_bytes, kind):
    source = make_archive(tmp_path / f"study.{kind}", {f"{k}.CEL": v for k, v in cel_bytes.items()})
    source.write_bytes(source.read_bytes()[: source.stat().st_size // 2])
    assert "cut short" in refusal(source, tmp_path)


@pytest.mark.parametrize("size", [1024, 1100, 2048])
def test_a_tar_cut_between_members_does_not_lose_arrays_silently(tmp_path, size):
    source = make_archive(tmp_path / "study.tar", WANTED)
    source.write_bytes(source.read_bytes()[:size])
    assert "cut short" in refusal(source, tmp_path)


@pytest.mark.parametrize("name", ["a.CEL", "skipped.DAT"])
def test_a_tar_bomb(tmp_path, name):
    info = tarfile.TarInfo(name)
    info.size = 100 * 2**22
    source = tmp_path / "study.tar.gz"
    source.write_bytes(gzip.compress(info.tobuf()) + gzip.compress(bytes(2**22)) * 101)
    assert "past the limit" in refusal(source, tmp_path)


def test_a_zip_bomb_and_too_many_members(tmp_path, monkeypatch):
    bomb = make_archive(tmp_path / "study.zip", {f"{i}.CEL": bytes(2**22) for i in range(6)})
    assert "past the limit" in refusal(bomb, tmp_path)
    monkeypatch.setattr(unpack, "MAX_ARCHIVE_MEMBERS", 2)
    assert "members" in refusal(make_archive(tmp_path / "many.tar", WANTED), tmp_path)


def test_sources_without_cel_files(tmp_path):
    assert "no such file" in refusal(tmp_path / "absent", tmp_path)
    assert "no CEL files" in refusal(tmp_path, tmp_path)
    assert "no CEL files" in refusal(make_archive(tmp_path / "study.tar", EXTRAS), tmp_path)
    (tmp_path / "GSE1_RAW.tar").write_text("<html>Are you a robot?</html>")
    assert "web page" in refusal(tmp_path / "GSE1_RAW.tar", tmp_path)


def test_matrices_are_not_archives(tmp_path):
    openpyxl.Workbook().save(tmp_path / "matrix.xlsx")
    (tmp_path / "matrix.tsv.gz").write_bytes(gzip.compress(b"gene\ta\n" * 100))
    assert not is_archive(tmp_path / "matrix.xlsx") and not is_archive(tmp_path / "matrix.tsv.gz")


@pytest.mark.parametrize("member", ["a.CEL", "matrix.csv"])
@pytest.mark.parametrize("method", ["ZIP_DEFLATED", "ZIP_BZIP2", "ZIP_LZMA", "ZIP_ZSTANDARD"])
def test_a_damaged_zip_member_is_refused_for_each_compression_method(tmp_path, method, member):
    if method == "ZIP_ZSTANDARD":
        pytest.importorskip("compression.zstd")  # optional in a build of Python
    path = tmp_path / "study.zip"
    with zipfile.ZipFile(path, "w", getattr(zipfile, method)) as archive:
        archive.writestr(member, "".join(f"g{i},{i**3}\n" for i in range(500)))
    content, data_offset = bytearray(path.read_bytes()), 30 + len(member)
    content[data_offset + 4 : data_offset + 40] = b"\xff" * 36
    path.write_bytes(content)
    with pytest.raises(SystemExit, match=r"study\.zip: .*damaged"):
        main(["check", str(path), "--out", str(tmp_path / "results")])
