"""The manual's Python commands need a corpus and hours, so only their parsers run."""

import argparse
import importlib.util
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest

LISTER = Path(__file__).parents[1] / "docs/list-commands.sh"
START = ".venv/bin/python -m "
COMMANDS = sorted(
    {
        line.split("\t")[1].split(START)[1]
        for line in subprocess.check_output(LISTER, text=True).splitlines()
        if START in line and line.endswith("block")
    }
)
# Only `scripts/python-environment.sh --all` installs these.
OPTIONAL = {"ai_edge_litert": ["interpreter"], "matplotlib": ["figure"], "resemblyzer": []}


class ParsedError(Exception):
    """Ends a program once it has accepted its arguments."""


def parse(command, monkeypatch):
    parse_args = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        raise ParsedError(parse_args(parser))

    for package, parts in OPTIONAL.items():
        if importlib.util.find_spec(package) is None:
            for name in [package, *(f"{package}.{part}" for part in parts)]:
                monkeypatch.setitem(sys.modules, name, MagicMock())
    module, *arguments = shlex.split(command)
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
    monkeypatch.setattr(sys, "argv", [module, *arguments])
    runpy.run_module(module, run_name="__main__")


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_documented_command_is_accepted(command, monkeypatch):
    with pytest.raises(ParsedError):
        parse(command, monkeypatch)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
def test_a_stale_option_is_refused(monkeypatch):
    with pytest.raises(SystemExit):
        parse(f"{COMMANDS[0]} --gone", monkeypatch)
