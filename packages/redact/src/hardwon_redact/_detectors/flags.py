"""Finds passwords after flags such as `-p`, whose meaning depends on the program."""

from collections.abc import Iterator

from hardwon_redact._engine.rules import Span, compiled
from hardwon_redact._engine.view import View

_REACH = 400  # how far before its flag a program is looked for

# How a flag takes its secret.
_ATTACHED = "attached"  # -pSECRET only: in `mysql -p shop`, shop is the database
_VALUE = "value"  # -p SECRET or -pSECRET
_AFTER_USER = "after user"  # -u name:SECRET
_COOKIES = "cookies"
_BESIDE_USER = "beside user"  # -u name -p SECRET, of a program that is not listed

_MYSQL = (
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za unrar"
)
_MONGO = "mongo mongosh mongodump mongorestore mongoexport mongoimport"
_HTTP = "curl curl.exe"
_FLAGS = {
    "-p": (
        (_ATTACHED, _MYSQL),
        (_VALUE, f"login twine sshpass cqlsh xfreerdp unlock-keychain {_MONGO}"),
    ),
    "-P": ((_VALUE, "sqlcmd bcp isql zip unzip ipmitool mosquitto_pub mosquitto_sub"),),
    "-a": ((_VALUE, "redis-cli valkey-cli"), (_AFTER_USER, "http https xh")),
    "-w": ((_VALUE, "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami add-generic-password"),),
    "-k": ((_VALUE, "openssl nuget"),),
    "-N": ((_VALUE, "ssh-keygen"),),
    "-u": ((_AFTER_USER, f"{_HTTP} lftp"),),
    "-U": ((_AFTER_USER, f"{_HTTP} smbclient rpcclient"),),
    "-b": ((_COOKIES, _HTTP),),
    "--user": ((_AFTER_USER, f"{_HTTP} etcdctl"),),
    "--proxy-user": ((_AFTER_USER, _HTTP),),
    "--auth": ((_AFTER_USER, "http https xh"),),
}
_USER_FLAGS = ("-u", "-U", "--user", "--username")
_NOT_LOGINS = (  # programs whose -u is no login
    "docker podman diff patch rsync cp mkdir python python3 sudo cargo git ssh ps journalctl pytest"
)
_SIGNS_OF_LOGIN = ("-u", "--username", "docker", "podman", "helm", "az", "oc", "cf")
_GAPS = (" ", "=", '", ', '",', "', ")  # between a flag and its value, also in a list
_LONGEST_FLAG = 16
_CURL_SWITCHES = "fsSLkvi"
_CANDIDATE = rf"-(?<=[ \"']-)(?:{'|'.join(flag[1:] for flag in _FLAGS)}|[{_CURL_SWITCHES}]{{1,8}}u)"
_CAN_ATTACH = ("-p", "-P", "-u", "-U")
_NOT_ATTACHED = ("-print", "-prune", "-path", "-perm", "-pthread", "-pedantic", "-parent")


def find(view: View, literals: set[str]) -> Iterator[Span]:
    text = view.text
    done = 0
    for match in compiled(_CANDIDATE).finditer(text):
        hit = match.start()
        if hit < done or not (written := _flag_at(text[hit : hit + _LONGEST_FLAG])):
            continue
        command = _command_words(text[max(0, hit - _REACH) : hit])
        if style := _style(written, command):
            for span in _secrets(text, hit + len(written), style):
                yield span
                done = span[1]


def _style(flag: str, command: set[str]) -> str | None:
    styles = _FLAGS.get(flag, _FLAGS["-u"])
    listed = [style for style, programs in styles if not command.isdisjoint(programs.split())]
    if listed:
        return listed[-1]
    has_user = not command.isdisjoint(_USER_FLAGS) and command.isdisjoint(_NOT_LOGINS.split())
    return _BESIDE_USER if has_user and flag in ("-p", "-P") else None


def _flag_at(text: str) -> str:
    """Return the flag of interest that the text begins with, if any."""
    word = text.partition(" ")[0].partition("=")[0].rstrip("\"',")
    is_cluster = word.endswith("u") and not word[1:-1].strip(_CURL_SWITCHES)  # curl -fsSLu
    if word in _FLAGS or is_cluster:
        return word
    return word[:2] if word[:2] in _CAN_ATTACH and not word.startswith(_NOT_ATTACHED) else ""


def _command_words(lead: str) -> set[str]:
    """Return the base names in the last command of a text."""
    lead = lead.replace("\\\r\n", " ").replace("\\\n", " ")
    for separator in ("\n", "&&", " | ", "; "):
        lead = lead.rpartition(separator)[2]
    for opener in "\"'`(/":
        lead = lead.replace(opener, " ")
    names = set(lead.split())
    return names - {"login"} if names.isdisjoint(_SIGNS_OF_LOGIN) else names  # may be tests/login


def _secrets(text: str, position: int, style: str) -> list[Span]:
    from hardwon_redact._detectors.cookies import read_cookies
    from hardwon_redact._engine.names import PASSWORD
    from hardwon_redact._engine.quoting import read_value
    from hardwon_redact._engine.values import DATA, PROSE, is_secret

    gap = next((gap for gap in _GAPS if text.startswith(gap, position)), "")
    if style == (_ATTACHED if gap else _BESIDE_USER):
        return []
    position += len(gap)
    start, end, _ = read_value(text, position)
    if style == _COOKIES:
        return read_cookies(text, start)[0]
    if style == _AFTER_USER:
        return _after_user(text, start, end)
    value = text[start:end]
    is_port = ":" in value and not value.removesuffix("/tcp").strip("0123456789.:-")
    if style == _BESIDE_USER:
        is_found = "/" not in value and is_secret(value, PASSWORD, PROSE)
    else:
        is_found = is_secret(value, PASSWORD, DATA)
    return [(start, end, "password")] if is_found and not is_port else []


def _after_user(text: str, start: int, end: int) -> list[Span]:
    from hardwon_redact._engine.names import OPAQUE, PASSWORD
    from hardwon_redact._engine.quoting import read_value
    from hardwon_redact._engine.values import is_secret

    value = text[start:end]
    separator = next((mark for mark in ":%," if mark in value), None)
    if separator is None and text.startswith((":'", ':"'), end):  # name:'SECRET'
        start, end, _ = read_value(text, end + 1)
    elif separator is None or value.endswith(":"):  # `-u KEY:`, with no password
        return [(start, end, "key")] if is_secret(value, OPAQUE) else []
    else:
        start += value.index(separator) + 1
    return [(start, end, "password")] if is_secret(text[start:end], PASSWORD) else []
