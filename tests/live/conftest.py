"""Fixtures that run the real agent programs. Where that cannot be done, they say why and skip."""

import os

import pytest

from rig import network, programs
from rig.agents import ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode
from rig.machine import Machine

# Taken before any test has a scratch home, as npm needs the user's registry settings.
NPM_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session")
def agent_programs():
    if reason := network.missing_for_isolation() or programs.missing_for_install():
        pytest.skip(reason)
    return programs.install(NPM_ENVIRONMENT)


@pytest.fixture
def machine(agent_programs, tmp_path):
    machine = Machine(tmp_path.resolve(), agent_programs)
    yield machine
    log = machine.home / ".hardwon/logs/errors.log"
    assert not log.exists(), log.read_text(encoding="utf-8")


@pytest.fixture(params=[ClaudeCode, Codex, CodexCodeMode, Copilot, OpenCode])
def agent(request, machine):
    return request.param(machine)
