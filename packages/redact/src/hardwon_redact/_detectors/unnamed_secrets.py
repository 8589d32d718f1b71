"""Finds secrets that no name directly precedes, as in `Bearer x` and `IDENTIFIED BY 'x'`."""

from collections.abc import Callable, Iterator
from functools import cache

from hardwon_redact._engine.rules import Rule, Span, apply, compiled
from hardwon_redact._engine.view import View

_QUOTE = r"\\{0,3}[\"']"
_QUOTED = rf"{_QUOTE}(?P<secret>[^\"'\n\\]{{1,200}}){_QUOTE}"
_WORD = r"[\"'`]?(?P<secret>(?<=[\"'`])[^\"'`\n]{1,200}+|[^\s\"'`]{1,200}(?<![.,;]))[\"'`]?"
_ARGUMENT = r"(?:[\"'][^\"'\n]{0,160}[\"']|[\w.$]{1,40}), ?"
_ECHO = r"(?:echo|printf)(?: -n| '%s')? "


def _value_check(kind: str, place: str) -> Callable[[str], bool]:
    def check(value: str) -> bool:
        from hardwon_redact._engine.values import is_secret  # few texts need it

        return is_secret(value, kind, place)

    return check


def _password(pattern: str, *literals: str, place: str = "data") -> Rule:
    return Rule("password", pattern, literals, _value_check("password", place))


def _credential(pattern: str, *literals: str) -> Rule:
    return Rule("credential", pattern, literals, _value_check("credential", "data"))


_RULES = (
    # HTTP
    _credential(
        r"[Bb]earer (?:[\"'] ?\+ ?[\"'])?(?P<secret>[\w.~+/=-]{12,4096})(?<!\.)", "bearer "
    ),
    _credential(r", ?Signature=(?P<secret>[0-9a-f]{16,64})", "signature="),
    _credential(
        r"(?:sessionid|SESSIONID|SESSID)[\"']?[=:\t] ?[\"']?(?P<secret>\w{16,256})",
        "sessionid",
        "phpsessid",
    ),
    _credential(r"[?&]session=(?P<secret>\w{16,256})", "session="),
    _credential(  # a link that lets its holder in
        r"/(?:reset.password|password.reset|magic.link)/(?P<secret>[\w-]{24,400})",
        *("password/", "password-reset/", "password_reset/", "link/"),
    ),
    _credential(r"_HEADERS=[\"']?[\w-]{1,40}=(?P<secret>[\w+/=-]{16,400})", "_headers="),
    # A user and a password in one value
    _password(
        r"(?:(?i:(?<!o)auth|creds|credentials?)|BUNDLE_\w{1,80}__\w{1,24})[\"']?(?: ?= ?|:? )[\"']?"
        r"[\w.@-]{1,64}+(?::(?![/:])|(?<=4j)/)(?P<secret>[^\s\"'`]{1,200})",
        *("auth=", "auth:", 'auth"', "auth =", "-auth ", "creds", "credential", "bundle_"),
        place="prose",
    ),
    _password(r"(?i:proxy)[ =:\"']{1,4}[\w.-]{1,64}:(?!/)(?P<secret>[^\s\"'@]{1,200})@", "proxy"),
    # Databases
    _password(  # Redis's command, with or without a user
        r"(?m)(?:> auth|(?:^|[>\"'] ?|HELLO \d )AUTH|-cli [^\n|;&]{0,200}?(?i:auth)) "
        rf"(?!PLAIN|LOGIN|CRAM|XOAUTH)(?:[a-z][a-z_-]{{0,30}} (?=[^\s|&;>-]))?{_WORD}",
        "auth ",
        place="prose",
    ),
    _password(  # the same as MONITOR shows it, in a list, and in a client's error
        rf"(?:\] {_QUOTE}auth{_QUOTE}|{_QUOTE}AUTH{_QUOTE},?|'auth', args: \[) "
        rf"(?:{_QUOTE}[\w.@-]{{1,40}}{_QUOTE},? )?{_QUOTED}",
        *('auth"', "auth'", "auth\\"),
        place="prose",
    ),
    _password(rf"PASSWORD FOR \S{{1,120}} = (?:PASSWORD\()?{_QUOTED}", "set password"),
    _password(
        r"(?:IDENTIFIED (?:WITH \w{1,40} )?BY|(?:create|alter|grant) .{1,120}? identified by) "
        + _WORD,
        "identified ",
    ),
    _password(
        r"(?:sqlplus(?: -\w)? |oracle:thin:)\w{1,40}/(?P<secret>[^\s@]{1,80})", "sqlplus ", ":thin:"
    ),
    _password(  # .pgpass
        r"(?<![\w*.-])(?<!:aws:)(?:(?<!:)\*|(?<!\*:)[\w.-]{1,253}+):"
        r"(?:\d{0,2}43\d|6543|\*):"  # not in an ARN
        r"[\w*-]{1,64}:[\w*.@-]{1,64}:(?P<secret>[^\s\"':]{1,200}+)(?!:/)",
        *(":543", ":6543", "432:", ":*:"),
    ),
    # Code
    _password(
        rf"(?:auth ?= ?|[Bb]asic_?[Aa]uth|Credentials?|\.login)\({_ARGUMENT}"
        rf"(?:Some\()?{_QUOTED}",
        *("auth=(", "auth = (", "auth(", "credential", "login"),
    ),
    _password(rf"getConnection\({_ARGUMENT}{_ARGUMENT}{_QUOTED}", "getconnection("),
    _password(
        rf"(?:[_.]connect|PDO|mysqli|Sequelize|create_superuser)\((?!this)"
        rf"(?:{_ARGUMENT}){{2}}{_QUOTED}",
        *("connect(", "pdo(", "new mysqli(", "sequelize(", "superuser("),
        place="prose",
    ),
    _password(
        rf"(?:(?:[Aa]uth|\.authenticate|WiFi\.begin)\({_ARGUMENT}|bcrypt\.hash\w{{0,4}}\(b?)"
        + _QUOTED,
        *("auth(", "authenticate(", "wifi.", "bcrypt."),
        place="prose",
    ),
    _credential(  # a signing key, or a key passed to a client's constructor
        r"(?:Hmac|hmac\.[Nn]ew|jwt\.|\bClient\()[^\n;]{0,80}?(?:(?<=\()|, )b?[\"']"
        r"(?P<secret>(?!AC)[\w+/=]{24,200})[\"'][,)]",
        *("hmac", "jwt.", "client("),
    ),
    _password(rf"\w, (?:password|passwd|pwd?) :?= {_ARGUMENT}{_QUOTED}", ", passw", ", pw"),
    _password(rf"SecureString (?:-String )?{_QUOTED}", "securestring "),
    # Commands
    _password(
        rf"{_ECHO}{_WORD} ?\|[^|\n]{{0,200}}?"
        r"(?:-stdin|--with-token|sudo -k?S| secrets? (?:create|set|put|versions add) "
        r"| env add \w{0,80}(?:KEY|TOKEN|SECRET|PASSWORD))",
        *("-stdin", "--with-token", "sudo -", " secret ", " secrets ", "vercel env "),
    ),
    _password(rf"(?:/u(?:ser)?:\S{{1,80}}|\.pfx\"?) /p[: ]{_WORD}", " /p:", " /p "),
    _password(rf" /user:\S{{1,80}} {_WORD}", " /user:", place="prose"),
    _password(
        rf"(?:-stdin|--with-token|sudo -k?S)\b[^\n|;&<]{{0,200}}<<< ?{_WORD}",
        *("-stdin", "--with-token", "sudo -"),
    ),
    _password(
        rf"{_ECHO}[\"']?[\w.-]{{1,40}}:(?P<secret>[^\s\"']{{1,200}})[\"']? ?\| ?(?:sudo )?chpasswd",
        "chpasswd",
    ),
    _password(
        r"htpasswd -(?=\w{0,5}b)(?:\w{0,5}n\w{0,5}|\w{1,6} \S{1,200}) \S{1,80} " + _WORD, "htpasswd"
    ),
    _password(
        rf"(?:\bnet user|rabbitmqctl (?:add_user|change_password)) [\w.-]{{1,40}} {_WORD}",
        *("net user ", "rabbitmqctl "),
    ),
    _password(rf"mc alias set \S{{1,80}} http\S{{1,200}} \S{{1,80}} {_WORD}", "mc alias "),
    _credential(
        r"(?:(?:vault|wandb) login|operator unseal|pypi-token\.\S{1,80}) "
        r"(?P<secret>[\w.+/=-]{16,400})",
        *("login", " unseal ", "pypi-token"),
    ),
    _credential(r"\.login[=:] ?(?P<secret>\w{32,256})", "login"),  # a token as the user name
    _credential(r"\.dockerconfigjson\"?: \"?(?P<secret>[\w+/=]{16,8192})", "dockerconfig"),
    # Sentences
    _password(
        r"(?m)(?i:passphrase)(?::| ?=) ?(?P<secret>[a-z]{2,16}(?: [a-z]{2,16}){2,23})\r?$", "phrase"
    ),
    _password(
        r"(?i:mnemonic|seed.phrase)[\"']?(?: is|:| ?=) ?[\"']?"
        r"(?P<secret>(?:[a-z]{3,8} ){8,23}[a-z]{3,8})\b",
        *("mnemonic", "phrase"),
    ),
    _password(
        rf"(?<!\S){_WORD} (?:as|is|for) "
        rf"(?:(?:the|my|your|its|our) (?:\w{{1,20}} )?|(?<=as ))password",
        " password",
        place="prose",
    ),
    _password(
        r"(?:[Cc]red(?:ential)?s|[Ll]og ?in|[Ss]ign in|name and password)(?: are| is| with| as|:) "
        r"[\w.@-]{1,64}+"
        rf"(?: / |/|:(?!/)| and ){_WORD}",
        *("creds", "credential", "login", "log in", "sign in", "name and pass"),
        place="prose",
    ),
)

# "Password" in other languages, keyed by one of its letters, which is quick to search for.
TRANSLATIONS = {
    "密": "密[码碼]",
    "パ": "パスワード",
    "밀": "비밀번호",
    "ь": "ароль",
    "ñ": "ontraseña",
}
_TRANSLATED = _password(
    rf"(?:{'|'.join(TRANSLATIONS.values())})"
    r"(?: (?:от|для|к|на|de|del|para)(?: [^\s:,;]{1,40}){1,4}?(?=:| [=\u2014-] | es ))?"  # "for"
    r"(?: [\u2014-](?= )|是|为|為|は|는| es)? ?[:=\uff1a]? ?[\"'`]?"
    r"(?P<secret>[!#-&(-_a-~]{1,200})(?<![.,;])",
    place="prose",
)

_KUBERNETES, _JSON_WEB_KEY, _REDIS_WIRE = "data:", '"kty', "auth\r"
LITERALS = {_KUBERNETES, _JSON_WEB_KEY, _REDIS_WIRE}
LITERALS.update(literal for rule in _RULES for literal in rule.literals)

# How far a block is read. It must fit in the context that `redact_stream` keeps.
_BLOCK = 3000
_DATA_BLOCK = r"(?m)^( {0,8})(data|stringData):\r?$((?:\n\1 {1,8}[\w.-]{1,80}: .{1,3000}){1,64})"
_DATA_VALUE = r"(?m): [\"']?([^\s\"']{1,3000})[\"']?\r?$"
_PRIVATE_MEMBER = _credential(
    rf"\"(?:d|p|q|dp|dq|qi|k)\\{{0,3}}\": ?{_QUOTE}(?P<secret>[\w-]{{22,2048}})"
)
_SENT_TO_REDIS = _password(
    r"(?:\*2|(\*3))\s{2,6}\$4\s{2,6}(?i:auth)(?(1)\s{2,6}\$\d{1,3}\s{2,6}\S{1,64})"
    r"\s{2,6}\$\d{1,3}\s{2,6}(?P<secret>\S{1,200})"
)


def find(view: View, literals: set[str]) -> Iterator[Span]:
    text = view.text
    for literal in sorted(literals):
        if rules := _rules_with(literal):
            for start, end in _lines_with(view, literal):
                for rule in rules:
                    yield from apply(rule, text, start, end)
    if not literals.isdisjoint(TRANSLATIONS):
        yield from apply(_TRANSLATED, text, 0, len(text))
    if _KUBERNETES in literals and ("data:\n" in view.lower or "data:\r" in view.lower):
        yield from _secret_data(text)
    if _REDIS_WIRE in literals:
        yield from apply(_SENT_TO_REDIS, text, 0, len(text))
    if _JSON_WEB_KEY in literals:
        for start, end in _lines_with(view, _JSON_WEB_KEY, _BLOCK):
            yield from apply(_PRIVATE_MEMBER, text, start, end)


@cache
def _rules_with(literal: str) -> list[Rule]:
    return [rule for rule in _RULES if literal in rule.literals]


def _lines_with(view: View, literal: str, beyond: int = 0) -> Iterator[tuple[int, int]]:
    """Yield each line that holds a literal, with the lines that begin within `beyond` of it."""
    end = 0
    for hit in view.hits(literal):
        if hit >= end:
            end = view.text.find("\n", hit + beyond) + 1 or len(view.text)
            yield view.text.rfind("\n", 0, hit) + 1, end


def _secret_data(text: str) -> Iterator[Span]:
    """The values of a Kubernetes Secret can have any name. Those of a ConfigMap are not Base64."""
    from hardwon_redact._engine.names import PASSWORD
    from hardwon_redact._engine.randomness import is_encoded_text
    from hardwon_redact._engine.values import CODE, is_secret

    for block in compiled(_DATA_BLOCK).finditer(text):
        for match in compiled(_DATA_VALUE).finditer(text, *block.span(3)):
            value = match[1]
            if block[2] == "data":
                is_found = len(value) % 4 == 0 and len(value) > 4 and is_encoded_text(value)
            else:
                is_found = is_secret(value, PASSWORD, CODE)
            if is_found and match.start() - block.start() < _BLOCK:
                yield *match.span(1), "credential"
