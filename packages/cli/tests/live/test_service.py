"""The hook's service, without a process around it."""

import sqlite3
from contextlib import closing
from importlib import import_module

import pytest

from conversations import Conversation, approved
from hardwon_cli.hook.service import NOTICE, HookReply, HookRequest, HookService
from hardwon_cli.live import NO_DEADLINE
from hardwon_cli.live.advice import ADVISERS

LOGIN = "Fix the login bug where expired tokens are accepted"


def request(project, event, **fields):
    payload = Conversation(project).payload(event, **fields)
    return HookRequest("claude-code", "", payload, {}, NO_DEADLINE)


def test_an_unapproved_project_gets_a_notice_and_no_graph_is_opened(project):
    service = HookService()
    assert service.answer(request(project, "SessionStart")) == HookReply(notice=NOTICE)
    assert service.graphs == []


def test_a_service_keeps_its_own_graphs_open_until_it_is_closed(project):
    Conversation(approved(project, "src/auth.py")).fix(LOGIN, "src/auth.py")
    with closing(HookService()) as service:
        reply = service.answer(request(project, "UserPromptSubmit", prompt=LOGIN))
        [graph] = service.graphs
        HookService().close()
        assert graph.has_log()
    assert "src/auth.py" in reply.context
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        graph.has_log()


@pytest.mark.parametrize("name", ADVISERS)
def test_each_registered_adviser_exists(name):
    assert callable(import_module(f"hardwon_cli.live.advice.{name}").advise)
