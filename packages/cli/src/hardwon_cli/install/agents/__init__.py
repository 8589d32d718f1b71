"""A module for each agent, named as its folder in `hardwon_transcripts.agents` is."""

from importlib import import_module

from hardwon_cli.install.installer import Installer
from hardwon_transcripts.agents import NAMES

INSTALLERS: dict[str, Installer] = {
    name: import_module(f"{__name__}.{name.replace('-', '_')}").INSTALLER for name in NAMES
}
