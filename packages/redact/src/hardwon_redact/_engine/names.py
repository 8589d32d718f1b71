"""What the name of a variable, field, header or flag says about its value."""

from functools import lru_cache

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.randomness import words

# The kinds of secret that a name can suggest. Findings are reported under the same kinds.
PASSWORD = "password"  # a person may have chosen the value, so it can be anything
KEY = "key"  # the value counts only if it is more than plain words
OPAQUE = "credential"  # the name has harmless uses too, so only a random value counts

_LONGEST = 80  # of a name; only its end matters

_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passcode", "secret", "pwd"),
    *("passwort", "senha", "wachtwoord"),  # German, Portuguese and Dutch
)
_GLUED_OWNERS = (  # as in dbpass and rootpw
    "db user root admin require store key srcstore deststore ssh bind smtp mail ftp mysql"
)
_SHORT_PASSWORDS = word_set("pass pw psk masterauth passin passout") | {
    owner + ending for owner in _GLUED_OWNERS.split() for ending in ("pass", "pw")
}
_KEY_ENDINGS = ("apikey", "accesskey", "secretkey", "privatekey", "authkey", "authtoken")
_KEY_OWNERS = word_set("""
    api secret access private auth signing encryption master license account subscription client app
    shared session service admin bearer refresh bot unseal recovery
""")
_OPAQUE_WORDS = word_set("auth authorization credential credentials creds pat salt pepper jwt")
_IDEMPOTENCY_TOKENS = ("ClientToken", "--client-token")  # AWS's; but client_token is a secret
_IN_QUERY = word_set("key sig signature code appid")

# A last word that changes nothing: DB_PASSWORD_PROD. `words` drops digits, so b64 is listed as b.
_QUALIFIERS = word_set("""
    prod production dev development staging stage test qa local live old new current default value
    val string str text plain raw b base hex data confirm confirmation admin root v
""")
# A last word that makes the value something other than the secret: TOKEN_URL.
_ATTRIBUTES = word_set("""
    commit id ids uuid name names file path dir url uri endpoint host type kind length len size
    count limit ref arn version hash digest sha checksum fingerprint header field label prefix
    pattern regex format address mint policy algorithm env var expiry ttl at time user username
    owner job request trace revision
""")
# The other fields that stand beside a secret's value.
_DESCRIPTIONS = word_set("""
    description title help hint message error source target provider engine driver backend region
    namespace mode status enabled external required port scope created updated expires
""")
# A word before "key" or "token" that makes it no secret: cache_key.
_HARMLESS_OWNERS = word_set("""
    public pub publishable site cache primary foreign sort partition row object s idempotency host
    recv gpg pgp dedup lock group map index lookup routing storage translation issue project
    websocket socket data page next continuation sync cursor pagination resume cancel
    cancellation request eos bos pad unk file item node message entity record event task unique
    hash artifact dedupe kms change update progress starting concurrency
""")
# A word before "password" that makes it a switch or a label: showPassword.
_SWITCHES = word_set("""
    show hide toggle forgot is has require requires existing ask no skip use change invalid wrong
    weak missing icon label
""")
# A word before "pass" that gives it another meaning: render_pass.
_HARMLESS_PASSES = word_set("""
    debug depth first second third single multi render shader compiler low high band by proxy
    fastcgi test tests should must will all num running
""")


def secret_kind(name: str, in_query: bool = False) -> str | None:
    """Return PASSWORD, KEY, OPAQUE, or None for a name that suggests no secret."""
    return _secret_kind(name[-_LONGEST:], in_query)


def member_kind(name: str) -> str | None:
    """Return the kind of secret that a list or a mapping of this name holds: `passwords`."""
    return secret_kind(name) or secret_kind(name[:-1] if name.endswith(("s", "S")) else "")


def is_attribute(name: str) -> bool:
    """Whether a field of this name only describes a secret, as `type` and `expires` do."""
    last = "".join(words(name[-_LONGEST:])[-1:])
    return last in _ATTRIBUTES or last in _DESCRIPTIONS


@lru_cache(maxsize=2048)
def _secret_kind(name: str, in_query: bool) -> str | None:
    parts = words(name)
    if not parts or name == "PASS" or parts[-3:-1] == ["public", "key"]:  # PASS is a test's result
        return None
    if name in _IDEMPOTENCY_TOKENS:
        return None
    if in_query and parts[-1] in _IN_QUERY and (len(parts) == 1 or parts[-1] == "signature"):
        return OPAQUE
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    if kind := _kind_of_last_word(parts):
        return KEY if name.endswith("_TOKEN") else kind  # GH_TOKEN, but not a lexer's token
    if parts[-1] in _ATTRIBUTES:
        return None
    inner = (_kind_of_last_word(parts[:count]) for count in range(1, len(parts)))
    return OPAQUE if any(kind in (PASSWORD, KEY) for kind in inner) else None


def _kind_of_last_word(parts: list[str]) -> str | None:
    *others, last = parts
    owner = others[-1] if others else ""
    if last.endswith(_PASSWORD_ENDINGS):
        return OPAQUE if owner in _SWITCHES else PASSWORD
    if last in _SHORT_PASSWORDS or (last == "auth" and owner.startswith("redis")):
        return None if owner in _HARMLESS_PASSES else PASSWORD
    if last.endswith(_KEY_ENDINGS) or (
        last in ("key", "keys", "token", "tokens") and owner in _KEY_OWNERS
    ):
        return None if "publishable" in others else KEY
    if last.endswith(("key", "token")):
        return None if owner in _HARMLESS_OWNERS or parts in (["key"], ["pubkey"]) else OPAQUE
    return OPAQUE if last in _OPAQUE_WORDS else None
