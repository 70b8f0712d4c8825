"""The settings of a command: its config file, overridden by its flags."""

from argparse import Namespace

from celweave.errors import InputError
from celweave.settings.resolve import overridden, resolve
from celweave.settings.run import PATHS, Settings
from celweave.settings.yaml_text import read_assignment, read_config


def settings_of(options: Namespace) -> Settings:
    given = read_config(options.config) if options.config else {}
    for assignment in options.set:
        given = overridden(given, dict([read_assignment(assignment)]))
    for key in (*PATHS, "gene_sets", "organism", "chip", "out", "replace"):
        if value := getattr(options, key, None):
            given[key] = value
    for key in ("studies", "match", "orthologues"):
        if value := getattr(options, key, None):
            given = overridden(given, {f"combine.{key}": value})
    if getattr(options, "out", None) == "":  # as from a shell variable that is not set
        raise InputError("--out", "is empty", "Name the results folder.")
    return resolve(given, [options.config] if options.config else [])
