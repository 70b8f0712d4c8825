"""A loopback server laid out as GEO, BioStudies and Bioconductor are, which can misbehave.

test_recorded.py holds its listings and series matrices to those that GEO really sent.
"""

import gzip
import hashlib
import io
import json
import re
import tarfile
import threading
import zipfile
from collections import defaultdict
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote

CAPTCHA = b"<!DOCTYPE html><html><body>Checking your browser. Are you a robot?</body></html>"
CONTRIB = "/bioc/data/annotation/src/contrib"


class StandIn(ThreadingHTTPServer):
    """`files` maps paths to bytes. `faults[path]` lists what the next requests for it get."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.faults = {}, defaultdict(list)
        self.requests = []  # (path, Range header)
        self.stopping = threading.Event()
        self.root = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def settings(self, cache, **changes):
        """A `downloads` section in which every service is this server."""
        return {
            "cache": str(cache),
            "geo_url": f"{self.root}/geo",
            "geo_query_url": f"{self.root}/web/geo",
            "biostudies_url": f"{self.root}/biostudies",
            "bioconductor_url": f"{self.root}/bioc",
            "retries": 3,
            "timeout": 20,
        } | changes

    def path(self, ending):
        (found,) = [path for path in self.files if path.endswith(ending)]
        return found

    def whole_downloads(self, ending):
        return [path for path, span in self.requests if path.endswith(ending) and not span]

    def add_series(self, accession, platforms, singly=True):
        """`platforms` maps each GPL to its samples: {GSM: (CEL bytes or None, characteristics)}."""
        folder, members, matrices = f"/geo/series/{bucket(accession)}", {}, []
        for platform, samples in platforms.items():
            urls = []
            for gsm, (cel, _) in samples.items():
                name = f"{gsm}_array {gsm[-2:]}.CEL.gz"
                old = f"ftp://ftp.example.invalid/DATA/{gsm}/{quote(name).replace('.', '%2E')}"
                urls.append(old if cel and singly else "NONE")
                if cel:
                    members[name] = cel
                if cel and singly:
                    self.files[f"/geo/samples/{bucket(gsm)}/suppl/{name}"] = cel
            name = f"{accession}{f'-{platform}' * (len(platforms) > 1)}_series_matrix.txt.gz"
            text = series_matrix(platform, {gsm: s[1] for gsm, s in samples.items()}, urls)
            self.files[f"{folder}/matrix/{name}"] = gzip.compress(text.encode())
            matrices.append((name, "2026-07-12 00:35", "3.1K"))
        self.files[f"{folder}/matrix/"] = listing(f"{folder}/matrix", matrices).encode()
        archive = tar({**members, "GSM1.CHP.gz": b"not an array"})
        self.files[f"{folder}/suppl/{accession}_RAW.tar"] = archive
        rows = [("Archive", f"{accession}_RAW.tar", archive)]
        rows += [("File", name, cel) for name, cel in members.items()]
        self.files[f"{folder}/suppl/filelist.txt"] = "".join(
            ["#Archive/File\tName\tTime\tSize\tType\n"]
            + [
                f"{kind}\t{name}\t01/17/2013 10:00:00\t{len(data)}\tCEL\n"
                for kind, name, data in rows
            ]
        ).encode()

    def add_platform(self, platform, symbols, curated=True):
        header = "ID\tGene title\tGene symbol" if curated else "ID\tSPOT_ID\tGene Symbol"
        rows = "".join(f"{name}\t\"5' protein\t{symbol}\n" for name, symbol in symbols.items())
        text = f"#ID = Probeset\n!platform_table_begin\n{header}\n{rows}!platform_table_end\n"
        if curated:
            path = f"/geo/platforms/{bucket(platform)}/annot/{platform}.annot.gz"
            self.files[path] = gzip.compress(f"^Annotation\n{text}".encode())
        else:
            path = f"/web/geo/query/acc.cgi?targ=self&acc={platform}&form=text&view=data"
            self.files[path] = f"^PLATFORM = {platform}\n{text}".replace("\n", "\r\n").encode()

    def add_study(self, accession, arrays, zipped=False):
        """`arrays` maps each CEL file's name to (its bytes, its design, its treatment)."""
        raw = {name: cel for name, (cel, _, _) in arrays.items()}
        archive = f"{accession}.raw.1.zip"
        sdrf = "Source Name\tAssay Name\tArray Design REF\tArray Data File\t"
        sdrf += "Comment [ArrayExpress FTP file]\tFactorValue [treatment]\n"
        for i, (name, (_, design, treatment)) in enumerate(arrays.items()):
            sdrf += (
                f"s{i}\ta{i}\t{design}\t{name}\tftp://ftp.example.invalid/{archive}\t{treatment}\n"
            )
        files = {archive: zip_of(raw)} if zipped else raw
        files[f"{accession}.sdrf.txt"] = sdrf.encode()
        listed = [{"path": name, "size": len(data), "type": "file"} for name, data in files.items()]
        section = {"type": "Assays and Data", "subsections": [{"files": [listed]}]}
        study = {"accno": accession, "section": {"subsections": [[{"type": "Author"}], section]}}
        self.files[f"/biostudies/api/v1/studies/{accession}"] = json.dumps(study).encode()
        self.files |= {f"/fire/{accession}/{name}": data for name, data in files.items()}

    def add_package(self, name, version, members):
        archive = gzip.compress(tar({f"{name}/{path}": data for path, data in members.items()}))
        self.files[f"{CONTRIB}/{name}_{version}.tar.gz"] = archive
        entry = f"Package: {name}\nVersion: {version}\nDepends: utils,\n        methods\n"
        entry += f"MD5sum: {hashlib.md5(archive).hexdigest()}\n\n"
        self.files[f"{CONTRIB}/PACKAGES"] = (
            self.files.get(f"{CONTRIB}/PACKAGES", b"") + entry.encode()
        )


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, span = unquote(self.path), self.headers.get("Range")
        self.server.requests.append((path, span))
        fault = self.server.faults[path].pop(0) if self.server.faults[path] else None
        body = self.server.files.get(path)
        if path.startswith("/biostudies/files/"):
            moved = self.path.replace("/biostudies/files", "/fire")
            if unquote(moved) not in self.server.files:  # BioStudies' answer to a missing file
                return self._reply(200, b"")
            return self._reply(302, b"", {"Location": moved})
        if isinstance(fault, int) or body is None:
            return self._reply(fault or 404, b"", {"Retry-After": "7"} if fault == 429 else {})
        if fault == "captcha":
            return self._reply(200, CAPTCHA, {"Content-Type": "text/html"})
        if fault == "first part":  # a whole reply, of the wrong length
            return self._reply(200, body[: len(body) // 2])
        if fault == "flipped":
            middle = len(body) // 2
            body = (
                body[:middle]
                + bytes(byte ^ 1 for byte in body[middle : middle + 1])
                + body[middle + 1 :]
            )
        status, headers = 200, {"ETag": f'"{hashlib.md5(self.server.files[path]).hexdigest()}"'}
        if span and fault != "no ranges":
            first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", span).groups()
            first, last = int(first), min(int(last or len(body)), len(body) - 1)
            if first > last:
                return self._reply(416, b"")
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            status, body = 206, body[first : last + 1]
        self._reply(status, body, headers, len(body) // 2 if fault in ("cut", "stall") else None)
        if fault == "stall":
            self.server.stopping.wait(30)

    def _reply(self, status, body, headers=None, sent=None):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


def bucket(accession):
    return f"{accession[:3]}{accession[3:-3]}nnn/{accession}"


def listing(folder, entries):
    """GEO's page for a folder, which stops after a last link. An entry is a name, time and size."""
    parent = f'<a href="{folder.rpartition("/")[0]}/">Parent Directory</a>'
    return "\n".join(
        [
            '<!DOCTYPE HTML PUBLIC "-//W3C//DTD HTML 3.2 Final//EN">',
            f"<html>\n <head>\n  <title>Index of {folder}</title>\n </head>\n <body>",
            f"<h1>Index of {folder}</h1>",
            f"<pre>{'Name':33}Last modified      Size  <hr>{parent}{'-':>39}",
            *(
                f'<a href="{name}">{name}</a>{" " * max(1, 33 - len(name))}{time}{size:>6}'
                for name, time, size in entries
            ),
            "<hr></pre>",
            '<a href="https://www.hhs.gov/vulnerability-disclosure-policy/index.html">'
            "HHS Vulnerability Disclosure</a>\n",
        ]
    )


def series_matrix(platform, samples, urls=None, rows=()):
    """`samples` maps each GSM to its characteristics, which GEO pads and does not align."""
    depth = max(map(len, samples.values()))
    padded = [[*cells, *[""] * (depth - len(cells))] for cells in samples.values()]
    lines = [
        ("title", [f"simulated array {i}" for i in range(len(samples))]),
        ("geo_accession", list(samples)),
        ("organism_ch1", ["Homo sapiens"] * len(samples)),
        *(("characteristics_ch1", cells) for cells in zip(*padded, strict=True)),
        ("platform_id", [platform] * len(samples)),
        ("supplementary_file", urls or ["NONE"] * len(samples)),
    ]

    def quoted(cells):
        return "\t".join(f'"{cell}"' for cell in cells)

    return "\n".join(
        [
            '!Series_title\t"A simulated series"\n',
            *(f"!Sample_{key}\t{quoted(cells)}" for key, cells in lines),
            "!series_matrix_table_begin",
            quoted(["ID_REF", *samples]),
            *rows,
            "!series_matrix_table_end\n",
        ]
    )


def tar(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return packed.getvalue()
