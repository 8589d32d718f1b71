"""Nested data and log records."""

import copy
import io
import logging

import pytest

from hardwon_redact import RedactError, RedactingFilter, Redactor, redact_data


def test_values_are_judged_by_their_keys_and_their_text(fill, token):
    data = {
        "db": {"password": fill("a\"'«pw»"), "port": 5432, "pin_password": 48151623},
        "headers": [("Authorization", fill("Bearer «key»")), ("Accept", "*/*")],
        "env": [{"name": "API_SECRET", "value": fill("«pw»")}],
        "argv": ["deploy", "--token", fill("«hex:32»"), "now"],
        "api_keys": {fill("«hex:32»")},
        "body": f"sent {token}".encode() + b"\xff",
        "usage": {"max_tokens": 4096, "password": None, "secret": True},
    }
    before = copy.deepcopy(data)
    assert redact_data(data) == {
        "db": {"password": "[redacted]", "port": 5432, "pin_password": "[redacted]"},
        "headers": [("Authorization", "Bearer [redacted]"), ("Accept", "*/*")],
        "env": [{"name": "API_SECRET", "value": "[redacted]"}],
        "argv": ["deploy", "--token", "[redacted]", "now"],
        "api_keys": {"[redacted]"},
        "body": b"sent [redacted]\xff",
        "usage": {"max_tokens": 4096, "password": None, "secret": True},
    }
    assert data == before


@pytest.mark.parametrize(
    "shape",
    [
        lambda value: {"password": {"value": value, "type": "SecureString2"}},
        lambda value: {"secrets": {"db": value}},
        lambda value: {"secrets": {"prod": {"db": [value], "host": "db1.corp.io"}}},
        lambda value: {"secrets": [{"name": "stripe2", "value": value}]},
        lambda value: {"passwords": [value, value]},
        lambda value: {"oldPasswords": {value}},
    ],
)
def test_a_key_further_out_counts_too(fill, shape):
    assert redact_data(shape(fill("«pw»"))) == shape("[redacted]")


def test_what_describes_or_names_a_secret_is_kept():
    data = {
        "password": {"type": "string", "description": "Argon 2", "minLength": 8, "widget": "input"},
        "imagePullSecrets": ["regcred", "db-creds-2"],
        "secrets": {"db": {"file": "db2.txt", "external": True}},
        "tokens": {"input": 123456789},
    }
    assert redact_data(data) == data


def test_keys_that_become_equal_lose_no_value():
    assert redact_data({"a@corp.io": 1, "b@corp.io": 2}) == {"[email]": 1, "[email] (2)": 2}


def test_data_follows_the_redactor(token):
    redactor = Redactor(allow=[token], replacement="#")
    data = {"token": token, "password": "Otter42"}
    assert redact_data(data, redactor) == {"token": token, "password": "#"}


def test_data_that_holds_itself_is_refused():
    loop = []
    loop += [loop, loop]
    with pytest.raises(RedactError, match="holds itself"):
        redact_data(loop)


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.addFilter(RedactingFilter())
    handler.setFormatter(logging.Formatter("%(message)s%(password)s", defaults={"password": ""}))
    logger = logging.Logger("test")
    logger.addHandler(handler)
    logger.output = handler.stream.getvalue
    return logger


def test_a_secret_split_between_message_and_arguments(log):
    log.warning("password=%s is 100%% %s", "Otter42", "wrong")
    assert log.output() == "password=[redacted] is 100% wrong\n"


@pytest.mark.parametrize("query", ["page=2", "token={}"])
def test_a_formatter_still_gets_each_argument(token, query):
    given = ("10.0.0.1:5", "GET", f"/v1?{query.format(token)}", "1.1", 200)
    record = logging.makeLogRecord({"msg": '%s - "%s %s HTTP/%s" %d', "args": given})
    RedactingFilter().filter(record)
    assert record.args == (*given[:2], f"/v1?{query.format('[redacted]')}", *given[3:])


def test_a_named_argument_that_the_message_leaves_out_is_masked_too():
    given = {"user": "ann", "password": "Otter42"}
    record = logging.makeLogRecord({"msg": "hello %(user)s", "args": given})
    RedactingFilter().filter(record)
    assert record.args == {"user": "ann", "password": "[redacted]"}
    assert given["password"] == "Otter42"


def test_a_secret_in_the_format_or_across_arguments(log, token):
    log.warning(f"{token} %s", "a")
    log.warning("%s%s", token[:9], token[9:])
    log.warning("password is %d", 80417296)
    assert log.output() == "[redacted] a\n[redacted]\npassword is [redacted]\n"


def test_tracebacks_and_their_causes(log, token):
    try:
        raise RuntimeError("no login") from ValueError(f"bad {token}")
    except RuntimeError:
        log.exception("failed", stack_info=True)
    assert "ValueError: bad [redacted]" in log.output()
    assert "RuntimeError: no login" in log.output()
    assert token not in log.output()


def test_extra_fields(log):
    log.warning("with ", extra={"password": "Otter42"})
    assert log.output() == "with [redacted]\n"


def test_a_record_that_cannot_be_formatted_is_logged_without_its_secret(log, token):
    log.warning("%d", token)
    assert log.output() == "'%d' % ('[redacted]',) (TypeError)\n"
