"""Judges a value whose name suggests a secret: `Otter42` is one, `${DB_PASSWORD}` is not."""

from hardwon_redact._engine.literals import word_set
from hardwon_redact._engine.names import KEY, OPAQUE, PASSWORD
from hardwon_redact._engine.quoting import GROUPS
from hardwon_redact._engine.randomness import (
    has_digit,
    holds_words,
    is_hex,
    is_mixed_case,
    is_placeholder,
    is_random,
    words,
)
from hardwon_redact._engine.rules import compiled

# The place where a value stands, and what it could be there if it is not a secret.
DATA = "data"  # nothing else: it is quoted, or in a URL, a flag or an environment variable
CODE = "code"  # a variable or a type
PROSE = "prose"  # the next word of a sentence

SHORTEST = {PASSWORD: 4, KEY: 8, OPAQUE: 12}
_SHORTEST_UNQUOTED = 6  # of a password outside DATA
_SHORTEST_SCRAMBLE = 10  # letters alone that can be told from a name
_SURELY_RANDOM = 16  # letters and digits in a row; fewer can look random by accident
_SHORTEST_PIECE = 7  # of a generated value, between its dashes
_NUMBER_LENGTHS = (*range(16), 42)  # with their 0x: a constant, or a wallet's address
_WORDY_GROUPS = 0.75  # the share of common pairs from which four groups count as words
_SAMPLE = 100  # characters of a value that are enough to judge it by
_MARKS_TO_SPACES = "".join(c if c.isalnum() else " " for c in map(chr, range(128)))
_RESOURCE_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789-_./:"
_SYMBOLS = "!@#$%^&"  # that people put into passwords, and not into names

# Anywhere in a value, these show that it is filled in later, shortened, an address or a pattern.
_TEMPLATE_MARKS = ("${", "$(", "{{", "#{", "%{", "<%")
_SHORTENED_OR_URL = ("...", "\u2026", "***", "\u2022", "://")
_PATTERN_MARKS = ("[A-Z", "[a-z", "[0-9", "[^", "(?:", "\\w", "\\d", "[email]", "XYZabc", "xyzABC")
_MARKUP = ("&lt;", "&#x3C;", "&rdquo")
_STAND_IN = (
    r"\$(?:[A-Z_0-9]+(?:/.*)?|[A-Za-z_]+\d?|[a-z]+[:.>_-].*)"  # variables
    r"|%\w+%|%(?:\(\w+\))?[a-z](?:\W.*)?"  # and those of Windows and printf
    r"|<.*>|\[.*\]?|\(.*\)|\{.*|.*\{[\w.!]*\}.*|__\w+__|@\w+@|\+.*\+"  # slots in a template
    r"|[*&!:@][a-z_-]+|--?[a-z][a-z\d-]*(?:=.*)?"  # aliases and flags
    r"|(?:arn|aws|env|file|vault|ref|workspace):.*"  # references
    r"|[\w./-]+\.(?:json|ya?ml|toml|txt|pem|key|crt|p12|env|[jt]sx?|py|rs|go|md|html|sh)(?::.*)?"
    r"|\w*(?:\|\w+){2,}|(?:required|nullable|string)\|.*"  # alternatives
    r"|[~^=<>]{0,2}v?\d+\.\d+\.\d[\w.+-]*|\d{4}-\d\d-\d\d(?:T[\d:.+Z-]+)?"  # versions and times
    r"|pk_(?:live|test)_.*"  # made to be published
)
_CALL = r"[&*!(]{0,3}([A-Za-z_$][\w$]{0,60})(?:(?:\??\.|::|->)\w{1,60}){0,8}!?[(\[]"
_MEMBER = r"[&*!]?[A-Za-z_$][\w$]{0,40}(?:(?:[?!]?\.|::)[A-Za-z_$][\w$]{0,40}){1,8}!?"
_JARGON = (
    r"(?i:sha|md|base|utf|aes|rsa|argon|bcrypt|pbkdf|pkcs|rfc|oauth|ed|[her]s|u?int|float|bytes|python"
    r"|ipv|line|step|[xvuif])-?\d{1,5}(?:[a-z]{1,2}|Array|[._-][\w.-]{1,16})?"  # base64-encoded
    r"|\d[\d.,:+-]{0,18}(?:-[a-z-]{1,16}|[A-Za-z%]{1,4})?"  # 3600s, 8-character
)

_TYPE_ENDINGS = ("String", "Bytes", "Key", "Token")
_CONSTANTS = word_set("null true false undefined None")
_SECRET_WORDS = word_set("password passwd pass pwd pw secret token key hash")
_WEAK_STEMS = word_set("""
    password passwd pass secret mypassword mysecret mypass testpass testpassword newpassword test
    testing demo dev admin root guest user postgres mysql redis abc
""")
_WEAK_PHRASES = ("supersecret", "topsecret", "verysecret")
# Words that make up placeholders, well-known defaults, types and messages.
_ORDINARY = _SECRET_WORDS | word_set("""
    passwords passphrase secrets api apikey auth access private credential credentials mypassword
    mysecret mypass testpass testpassword newpassword my the a an some any no not new old current
    confirm test testing demo dev local default user username name admin root guest postgres mysql
    redis db database client app bearer basic jwt abc abcdef abcdefg bar baz true false yes on off
    none null nil undefined empty unset set required optional str string text bytes bool boolean int
    number object unknown value input env prompt ask auto enabled disabled inherit read write hashed
    encrypted plain plaintext stdin incorrect correct missing expired valid ok error failed reset
    changed is are be must should was to of for in and or with enter please forgot show hide this
    that it if use field characters least too match command option argument flag something weak
    strong short long min chars symbols mismatch warning generate random id outdated rotated
""")
# Words that name the parts of a system, and that nobody would pick for a password.
_TECHNICAL = word_set("""
    db creds credentials tls ssl cert ca rsa ssh kms api app auth oauth token key registry runner
    config env webhook svc service east west central id alias
""")


def is_secret(value: str, kind: str, place: str = DATA) -> bool:
    """Whether a value is a secret, given the kind that its name suggests and its place."""
    value = value[:_SAMPLE]
    if len(value) < SHORTEST[kind]:
        return False
    if kind != OPAQUE and is_grouped(value):
        return True
    if value.split() != [value]:
        is_plausible = kind == PASSWORD and place == DATA and _is_passphrase(value)
    elif kind == PASSWORD:
        is_plausible = _is_password(value, place)
    else:
        is_plausible = _is_generated(value) or (
            kind == KEY and place != PROSE and (_is_key(value) or _is_weak(value, place))
        )
    return is_plausible and (place == DATA or not _is_code(value)) and not _is_stand_in(value)


def is_grouped(value: str) -> bool:
    """Whether it is random characters in groups of four."""
    if value[4:5] not in (" ", "-") or not compiled(GROUPS).fullmatch(value):
        return False
    groups = value.lower().split(value[4])
    is_varied = len(set(groups)) == len(groups) and not is_placeholder(value)
    return is_varied and is_random(value, _WORDY_GROUPS) and _ORDINARY.isdisjoint(groups)


def is_resource_name(value: str) -> bool:
    """Whether it is like `db-creds-2`: the name of a secret in a vault or a cluster."""
    pieces = [piece.rstrip("0123456789") for piece in value.translate(_MARKS_TO_SPACES).split()]
    is_joined = len(pieces) > 1 and not value.strip(_RESOURCE_CHARACTERS)
    return is_joined and not _TECHNICAL.isdisjoint(pieces) and not _is_generated(value)


def _is_password(value: str, place: str) -> bool:
    parts = words(value)
    if not parts:
        is_number = value.isdigit() and len(value) > 5 and value not in "1234567890"
        return is_number and (place == DATA or len(set(value)) > 4)  # so not 1000000
    if len(value) >= _SURELY_RANDOM and not value.isidentifier() and _is_generated(value):
        return True
    is_complex = has_digit(value) or any(symbol in value[1:] for symbol in _SYMBOLS)
    if _is_weak(value, place):
        return True
    if _ORDINARY.issuperset(parts) and not (is_complex and is_mixed_case(value)):
        return False
    if place == DATA:
        return is_complex or (value.isascii() and _SECRET_WORDS.isdisjoint(parts))
    if len(value) < _SHORTEST_UNQUOTED:
        return False
    if is_complex:
        return not compiled(_JARGON).fullmatch(value) and not (place != CODE and _is_address(value))
    is_wordlist = len(parts) >= 3 and value == "-".join(parts) and _ORDINARY.isdisjoint(parts)
    return (is_wordlist and place == CODE) or _is_scrambled(value)


def _is_weak(value: str, place: str) -> bool:
    """Whether it is like `admin123` or `supersecret`, which are in real use."""
    stem = value.rstrip(_SYMBOLS).rstrip("0123456789")
    if stem.isalpha() and len(value) - len(stem) >= (1 if place == DATA else 2):
        return stem.lower() in _WEAK_STEMS or stem.lower() in _WEAK_PHRASES
    return place == DATA and any(phrase in "".join(words(value)) for phrase in _WEAK_PHRASES)


def _is_address(value: str) -> bool:
    return is_resource_name(value) or ("/" in value and not is_random(value))


def _is_passphrase(value: str) -> bool:
    parts = value.split(" ")
    if not value.isascii() or not all(part[:1].isalnum() for part in parts):
        return False
    ordinary = sum(word in _ORDINARY for word in words(value))
    if len(parts) >= 3 and value.islower() and all(map(str.isalpha, parts)):
        return ordinary * 3 < len(parts) and _SECRET_WORDS.isdisjoint(parts)
    return has_digit(value) and not ordinary


def _is_scrambled(value: str) -> bool:
    """Whether it is random letters, which change case more often than a name does."""
    if len(value) < _SHORTEST_SCRAMBLE or not value.isascii() or set(value) & set("=./_-([:"):
        return False
    return is_mixed_case(value[1:]) and (is_random(value) or len(words(value)) * 3 > len(value))


def _is_generated(value: str) -> bool:
    if len(value) < SHORTEST[OPAQUE] or not value.isascii():
        return False
    if is_hex(value):
        return not value.replace("-", "").isdigit()
    longest = max(value.translate(_MARKS_TO_SPACES).split(), key=len, default="")
    if len(longest) >= _SURELY_RANDOM and is_random(longest):
        return True
    is_varied = has_digit(value) or is_mixed_case(value)
    return (
        len(longest) >= _SHORTEST_PIECE
        and is_varied
        and is_random(value)
        and not holds_words(value)
    )


def _is_key(value: str) -> bool:
    """Whether it could be a key that a person made up."""
    parts = words(value)
    return (
        has_digit(value)
        and not _ORDINARY.issuperset(parts)
        and ("test" not in parts or parts[0] == "sk" or is_random(value))
        and not (is_resource_name(value) and (len(value) < _SURELY_RANDOM or "/" in value))
        and not compiled(_JARGON).fullmatch(value)
    )


def _is_code(value: str) -> bool:
    if value.partition(",")[0] in _CONSTANTS:  # minified: a.password=null,b()
        return True
    if ("(" in value or "[" in value) and (call := compiled(_CALL).match(value)):
        is_closed = ")" in value or "]" in value
        return is_closed or "_" in call[1] or len(value) < _SURELY_RANDOM or not is_random(value)
    if ("." in value or "::" in value) and compiled(_MEMBER).fullmatch(value):
        return len(value) < _SURELY_RANDOM or not is_random(value)
    name = value.rstrip("?!")
    if name.isalnum() and name.endswith(_TYPE_ENDINGS) and len(name) <= _SURELY_RANDOM:
        return True
    if not name.isidentifier() or (len(name) >= SHORTEST[KEY] and is_random(name)):
        return False
    is_numbered = name[-1].isdigit() and (name[0].isupper() or name[-2:].isdigit())
    is_snake_case = "_" in name and name.islower() and not name[-1].isdigit()
    return is_snake_case or (not is_numbered and not _SECRET_WORDS.isdisjoint(words(name)))


def _is_from_password_manager(value: str) -> bool:
    """Whether a password manager made it, so that any bracket or `$` is there by chance."""
    if len(value) < SHORTEST[OPAQUE] or not is_mixed_case(value) or value[-1] in "})]>":
        return False
    marks = {character for character in value if not character.isalnum()}
    return len(marks - set("${}()[]<>_-.:,/=")) >= 2 and is_random(value) and not holds_words(value)


def _is_stand_in(value: str) -> bool:
    if any(mark in value for mark in _SHORTENED_OR_URL + _PATTERN_MARKS + _MARKUP):
        return True
    if is_placeholder(value) or len(set(value)) < 3 or value in "0123456789abcdef":
        return True
    if value.isalnum() or _is_from_password_manager(value):
        return value[:2].lower() == "0x" and is_hex(value[2:6]) and len(value) in _NUMBER_LENGTHS
    if any(mark in value for mark in _TEMPLATE_MARKS) or compiled(_STAND_IN).fullmatch(value):
        return True
    is_path = value.startswith(("/", "./", "../", "~", "\\")) or value[1:3] in (":\\", ":/")
    is_constant = value.isupper() and "_" in value and value.isidentifier()
    if is_path or is_constant or value.count("/") >= 2:
        return not (is_random(value) and (has_digit(value) or len(value) >= 2 * _SURELY_RANDOM))
    return value[:2].lower() == "0x" and is_hex(value[2:6]) and len(value) < _SURELY_RANDOM
