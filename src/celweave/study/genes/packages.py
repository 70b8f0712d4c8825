"""The annotation packages of one study: given as files, cached, or fetched when first needed."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import orjson

from celweave.code_digest import code_digest
from celweave.errors import InputError
from celweave.files import atomic, digest, sha256, stamp
from celweave.formats import annotation_package
from celweave.formats.annotation_package import CHIP, GO, ORGANISM, Package, package_file
from celweave.formats.wording import listed
from celweave.settings.run import Settings
from celweave.study.genes.organisms import Organism, find_organism, named_organism
from celweave.study.locate import existing
from celweave.study.sources.bioconductor import Bioconductor
from celweave.study.sources.cache import record_of
from celweave.study.sources.layouts import annotation_package_names

_SETTING_FOR = {CHIP: "--annotation", ORGANISM: "--organism", GO: "--gene-sets"}


class Packages:
    def __init__(
        self, config: Settings, chips: Sequence[str], likely: Organism | None, online: bool
    ) -> None:
        """`likely` is the organism where neither the user nor the chip's package names one."""
        self.config, self.online = config, online
        self._chips, self._likely = chips, likely
        self._repository = Bioconductor(config.downloads, "annotation", optional=True)
        self._folders: list[Path] = []  # of the given packages, where the others may lie too
        self._given_chip: Package | None = None
        self.inputs: list[dict[str, str]] = []  # for provenance
        self.lacking: list[str] = []  # why a package could not be had
        self.failed = False  # another try may bring more

        self._given_organism, self._named = None, None
        if config.organism and Path(config.organism).is_absolute():
            self._given_organism = self.given(Path(config.organism), ORGANISM)
        elif config.organism:
            self._named = named_organism(config.organism)

    def given(self, path: Path, kind: str) -> Package:
        package = self._read(existing(path))
        if package.kind != kind:
            remedy = f"Give it as {_SETTING_FOR[package.kind]}."
            raise InputError(path, f"is {package.kind}, and {kind} is needed here", remedy)
        self._folders.append(path.parent)
        self._given_chip = package if kind == CHIP else self._given_chip
        return package

    @cached_property
    def chips(self) -> list[Package]:
        if self._given_chip:
            return [self._given_chip]
        wanted = map(annotation_package_names, self._chips if self.online else [])
        return [package for names in wanted if (package := self._find(*names))]

    @cached_property
    def species(self) -> Organism | None:
        if self._named:
            return self._named
        return find_organism(self.chips[0].organism) if self.chips else self._likely

    @cached_property
    def organism(self) -> Package | None:
        if self._given_organism or not self.in_use:
            return self._given_organism
        return self._find(self.species.package) if self.species else None

    @cached_property
    def go(self) -> Package | None:
        return self._find("GO.db")

    @property
    def in_use(self) -> bool:
        """Whether packages may be fetched, or some were given."""
        return self.online or bool(self._folders)

    @property
    def has_read_organism(self) -> bool:
        return bool(self._given_organism or vars(self).get("organism"))

    def check_organism_of(self, chip: Package) -> None:
        chosen = self._given_organism.organism if self._given_organism else self.config.organism
        if chosen and chip.organism and find_organism(chosen) != find_organism(chip.organism):
            cause = f"is {chosen}, but {chip.name} has the genes of {chip.organism}"
            raise InputError("organism", cause, "Leave it out: the chip's organism is used.")

    def _find(self, *names: str) -> Package | None:
        for folder in self._folders:
            beside = [*folder.glob(f"{names[0]}_*.tar.gz"), *folder.glob(names[0])]
            if beside:
                return self._read(max(beside))
        try:
            path = self._repository.cached(*names)
            if not path and self.online and not self.failed:
                path = self._repository.package(*names)
                if not path:
                    self.lacking.append(f"Bioconductor has no package {listed(names)}")
            return self._read(path) if path else None
        except InputError as error:
            self.lacking.append(f"{names[0]} could not be fetched ({error.cause})")
            self.failed = True
            return None

    def _read(self, path: Path) -> Package:
        """Human's takes seconds to unpack and query, so what is read of a package is cached."""
        file = package_file(path)
        key = [stamp(file), code_digest(annotation_package.__name__)]
        kept = self._repository.folder / "read" / f"{digest(str(file))}.json"
        content = {}
        with suppress(OSError, orjson.JSONDecodeError):
            content = orjson.loads(kept.read_bytes())
        if content.get("key") != key:
            package = vars(annotation_package.read_package(path))
            content = {"key": key, "sha256": sha256(file), "package": package}
            with suppress(OSError), atomic(kept) as partial:  # the cache may be read-only
                partial.write_bytes(orjson.dumps(content))
        return self._record(file, content["sha256"], Package(**content["package"]))

    def _record(self, file: Path, checksum: str, package: Package) -> Package:
        entry = {"role": "annotation package", "path": str(file), "sha256": checksum}
        entry |= {"package": package.name, "version": package.version, "data": package.date}
        self.inputs.append(entry | ({"url": url} if (url := record_of(file).get("url")) else {}))
        return package
