"""Exactly what is masked, and what is kept."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hardwon_redact
from hardwon_redact import RedactError, Redactor, Rule, find, has_secret, redact, redact_paths
from hardwon_redact._detectors.providers import MARKED, PREFIXED
from hardwon_redact._engine.literals import Literals


@pytest.mark.parametrize(
    "template",
    [
        "export DB_PASSWORD='«!qpw»' && make",
        '{"user":"ci","password":"«!qpw»","port":5}',
        "GET /v1?api_key=«!hex:32»&page=2",
        "Server=db;Password=«!pw»;User Id=ci",
        "postgres://ci:«!pw»@db.corp.io:5432/app",
        "curl -H 'Authorization: Bearer «!key»' localhost",
        "Cookie: theme=dark; sid=«!key»; lang=de",
        "mysql -uroot -p«!pw» shop",
        "connect(password=«!b62:24», retries=3)",
        "the password is «!pw». Try it.",
        "<password>«!pw»</password>",
        "password: «!pw»\r\nport: 1\r\n",
        "https://hooks.slack.com/services/T«up:9»/B«up:9»/«!b62:24»",
        "passphrase: «!phrase»\nport: 1",
        "KEY=«!hex:32»",
        '"secret" => "«!uuid»", token => 1',
        'password = "«!pw»" if a > b else None',
        '<password type="text">«!pw»</password>',
        "DEPLOY_TOKEN=«!pw»",
        '<entry key="db.password">«!pw»</entry>',
        "SET PASSWORD FOR 'ci'@'%' = '«!pw»';",
        "/app?session=«!hex:32»&page=2",
        "define( 'DB_PASSWORD',   '«!qpw»' );",
        "page.getByLabel('Password').fill('«!qpw»')",
        'password: Some("«!pw»".into()),',
        "The password for the staging database on db2 has been reset to «!pw».",
        "DbPassword:\n  Type: String\n  Default: «!pw»",
        "api_keys:\n  - «!hex:32»\nport: 1",
        "tool --token \\\n  «!hex:40»",
        "user%5Bpassword%5D=«!pw»&page=2",
        "<b>Password:</b> «!pw»",
        "token=[«!hex:40»]",
        "SMTPPASS=«!pw»",
        "PASSWORD='«!one:{qZ7#xK^2vJ9wQ|qZ7<%xK^2vJ9wQ»'",
        "the password is «!one:80417296»",
        "İİİ token=«!key» ß \ud800",
        "postgres://ci:«!one:Qx7@k9/Zk|p@ss/w0rd|Qx7@a.b/9Zk»@localhost/app",
        "redis://:«!one:Qx7ab@k9/Zk/3|12/ab@Xq9z»@cache:6379",
        'INSERT INTO "users" VALUES ($1, $2)  [["name", "ann"], ["password", "«!pw»"]]',
        '[["api_key", "«!hex:32»"], ["LIMIT", 1]]',
        "AUTH «!pw»",
        "HELLO 3 AUTH default «!pw»",
        "redis-cli -h cache auth «!pw» | head",
        '1700.1 [0 127.0.0.1:5] "auth" "ann" "«!pw»"',
        '1700.1 [0 127.0.0.1:5] "CONFIG" "SET" "requirepass" "«!pw»"',
        "*2\r\n$4\r\nAUTH\r\n$9\r\n«!pw»\r\n",
        "*3\\r\\n$4\\r\\nAUTH\\r\\n$4\\r\\nann2\\r\\n$9\\r\\n«!pw»\\r\\n",
        "command: { name: 'auth', args: [ '«!pw»' ] }",
        '  ["password"]=>\n  string(9) "«!pw»"',
        '["password":"Db":private]=> string(9) "«!pw»"',
        "[password:protected] => «!pw»",
        "'password' => string '«!pw»' (length=9)",
        's:8:"password";s:9:"«!pw»";',
        'Content-Disposition: form-data; name="password"\r\n\r\n«!pw»\r\n--b',
        'form-data; name="user[password]"\nContent-Type: text/plain\n\n«!pw»\n--b',
        '{"secrets": {"db": "«!pw»", "file": "db2.txt"}}',
        "passwords:\n  - «!pw»\nport: 1",
        "gh auth login --with-token <<< «!pw»",
        "sudo -S make install <<< «!pw»",
        "пароль от тестовой базы: «!pw»",
        "la contraseña de la base es «!pw»",
        "Passwort für die Datenbank: «!pw»",
    ],
)
def test_only_the_secret_is_masked(fill, template):
    text = fill(template)
    (secret,) = fill.__self__.secrets
    assert redact(text) == text.replace(secret, "[redacted]")
    assert [text[start:end] for start, end, _ in find(text)] == [secret]


@pytest.mark.parametrize(
    "template",
    [
        "exceeds 2 GiB, pass force_zip64 or pass --enable-x32",
        "grep -iE 'password|key2|cipher' notes",
        "e.password=null;let i={password:!0,range:!0}",
        "#define GL_DEPTH_PASS 0x0B96",
        "_ZNKSbIwSt11char_traitsIwESaIwEE2atEm",
        "xmlSecKeyDataGostR3410_2012_256GetKlass()",
        "app/x.py,sha256=r8_«b62:40»,1346",
        "arn:aws:secretsmanager:eu-west-1:«dig:12»:secret:prod/db-«b62:6»",
        "cargo test login -p core2",
        "shop:prod-«hex:40»",
        "--«b62:32»",
        "-" * 40,
        "tlsSecret: wildcard-2024-tls",
        "getSecret('db-creds-v2')",
        "push the secret to namespace2",
        "Invalid password for user: deploy22",
        '  "password": "Passwort",',
        '"@octokit/auth-token": "^5.1.1-beta.2"',
        "private_key: Secp256k1Key,",
        'token = "0x«hex:40»"',
        '"itemKey": "«uuid»"',
        "grep -i password app.log.1",
        "oci://shop:latest@sha256:«hex:64»",
        'import Hero from "@/home/banner/Hero"',
        "import { Card } from '../../home/cards/Card'",
        "see ../home/components/Card.tsx and src/../home/feed/list.ts",
        "http://localhost:3000/@vite/client@next",
        'fields = [["password", "password2"], ["password", "address1", "city"]]',
        "AUTH failed for user2",
        "250-AUTH PLAIN LOGIN XOAUTH2",
        "the password must have been used",
        "password: will only work when",
        "SMTP_PASSWORD=xxxx xxxx xxxx xxxx",
        "secrets:\n  - registry2\n  - db-creds-2",
        "secrets:\n  db_password:\n    file: ./db2.txt",
    ],
)
def test_lookalikes_from_source_code_and_tools_are_kept(fill, template):
    text = fill(template)
    assert redact(text) == text


@pytest.mark.parametrize(
    "place",
    ["SMTP_PASSWORD={}", "my app password is {}, use it", "Password: {}\n", 'curl -u "ann:{}" x'],
)
@pytest.mark.parametrize(
    "template", ["«abc:4» " * 4, "«abc:4»-" * 4, "«b62:4» " * 6], ids=["spaces", "dashes", "six"]
)
def test_a_password_in_groups_of_four_is_masked_whole(fill, place, template):
    for _ in range(10):
        assert redact(place.format(fill(template)[:-1])) == place.format("[redacted]")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("look at @/Users/ann/app/x.py", "look at @~/app/x.py"),
        ('curl -F "file=@/home/ann/x"', 'curl -F "file=@~/x"'),
        ("at ../../../Users/ann/x.js:3", "at ../../../~/x.js:3"),
        ("cd ../../home/ann", "cd ../../~"),
        ("..\\..\\Users\\ann\\x", "..\\..\\~\\x"),
    ],
)
def test_a_home_after_a_mention_or_a_climb(text, masked):
    assert redact(text) == redact_paths(text) == masked


def test_a_url_with_a_later_at_sign_keeps_its_host_and_path(fill):
    for rest in ("registry/@shop/ui", "git.corp.io/shop.git@release", "db/app?as=ann@corp"):
        assert redact(fill(f"https://ci:«pw»@{rest}")).endswith(rest.partition("/")[2])


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_json_stays_json_however_often_it_was_encoded(fill, token, depth):
    text = fill(f'one\n{token}\n\t{{"password": "«pw»\\"x1"}}')
    for _ in range(depth):
        text = json.dumps(text)
    text = redact(text)
    for _ in range(depth):
        text = json.loads(text)
    assert text == 'one\n[redacted]\n\t{"password": "[redacted]"}'


def test_a_colour_that_ends_inside_a_token_still_ends(token):
    assert redact(f"\x1b[31m{token[:3]}\x1b[m{token[3:]} ok") == "\x1b[31m[redacted]\x1b[m ok"


def test_a_private_key_keeps_its_edges_and_line_numbers(key_lines):
    def numbered(lines):
        return "".join(f"{n:4}\t{line}\n" for n, line in enumerate(lines, 5))

    masked = [key_lines[0], *["[redacted]"] * 6, key_lines[-1]]
    assert redact(numbered(key_lines)) == numbered(masked)


def test_a_private_key_on_one_line_gets_one_mask(key_lines):
    assert redact("\\n".join(key_lines)) == f"{key_lines[0]}\\n[redacted]\\n{key_lines[-1]}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('File "/home/ann/app.py"', 'File "~/app.py"'),
        ("cd /Users/ann.lee.", "cd ~."),
        ("C:\\Users\\Ann Lee\\notes", "~\\notes"),
        ("C:\\\\Users\\\\nora\\\\repo", "~\\\\repo"),
        ("/mnt/c/Users/ann/x", "~/x"),
        ("/home/josé/x", "~/x"),
        ("projects/-Users-ann-shop/a.jsonl", "projects/~-shop/a.jsonl"),
        ("/Users/Shared/x src/data/home/x", "/Users/Shared/x src/data/home/x"),
    ],
)
def test_home_folders(text, expected):
    assert redact(text) == redact_paths(text) == expected


def test_what_is_personal_is_no_secret(token):
    text = "ann@corp.io in /home/ann"
    assert redact(text) == "[email] in ~"
    assert not has_secret(text)
    assert redact_paths(f"{text} {token}") == f"ann@corp.io in ~ {token}"


def test_a_finding_names_its_kind_and_does_not_show_the_secret(token):
    (finding,) = find(f"TOKEN={token}")
    assert repr(finding) == "Finding(start=6, end=46, kind='github')"
    assert finding.is_secret


def test_every_provider_row_compiles_and_there_are_enough():
    for _, _, pattern in PREFIXED + MARKED:
        re.compile(pattern)
    assert len({kind for kind, _, _ in PREFIXED + MARKED}) >= 80


@pytest.mark.parametrize("name", ["password", "PASS", "cre", " -", "x_pat", ":*:", "k"])
def test_the_quick_search_for_literals_agrees_with_the_plain_one(name):
    wanted = ["pass", " password", "pw", "cred", "secret", " -", "_pat", ":*:", "key", "token"]
    literals = Literals(wanted)
    literals.within("." * 100_000)
    text = f"a {name} tokey".lower()
    assert literals.within(text) == {literal for literal in wanted if literal in text}


def test_extra_rules():
    rule = Rule("badge", r"Badge #(?P<secret>\d{6})", "BADGE", check=lambda n: n != "000000")
    redactor = Redactor(rules=[rule])
    assert redactor.redact("Badge #481516, Badge #000000") == "Badge #[redacted], Badge #000000"
    assert redactor.find("Badge #481516") == [(7, 13, "badge")]
    assert not has_secret("Badge #481516")


def test_a_rule_that_can_match_nothing_masks_nothing():
    assert Redactor(rules=[Rule("any", "z*")]).redact("a zz b") == "a [redacted] b"


def test_a_broken_rule_is_refused_at_once():
    with pytest.raises(RedactError, match="rule 'badge' is not valid"):
        Redactor(rules=[Rule("badge", "(")])


def test_the_allow_list(fill, token):
    redactor = Redactor(allow=[token, re.compile(r".*@corp\.io")])
    text = fill(f"TOKEN={token} ann@corp.io ann@home.io ghp_«b62:36»")
    assert redactor.redact(text) == f"TOKEN={token} ann@corp.io [email] [redacted]"


@pytest.mark.parametrize("replacement", ["***", "Gone4Good", r"\1"])
def test_other_masks(token, replacement):
    redactor = Redactor(replacement=replacement, email=None, home="$HOME")
    once = redactor.redact(f"password={token} ann@corp.io /home/ann")
    assert once == f"password={replacement} ann@corp.io $HOME"
    assert redactor.redact(once) == once


@pytest.mark.parametrize("value", [None, b"text", 5])
def test_anything_but_text_is_a_type_error(value):
    with pytest.raises(TypeError, match="expected str"):
        redact(value)


def test_every_public_name_is_there_and_no_other():
    assert all(getattr(hardwon_redact, name) for name in hardwon_redact.__all__)
    assert not hasattr(hardwon_redact, "nothing")


def run_python(program):
    return subprocess.check_output([sys.executable, "-c", program], text=True).split()


def test_importing_loads_nothing_else():
    program = (
        "import sys; a = set(sys.modules); import hardwon_redact; print(*set(sys.modules) - a)"
    )
    assert run_python(program) == ["hardwon_redact"]


@pytest.mark.parametrize("folder", ["_engine", "_detectors", "_adapters"])
def test_importing_a_subpackage_loads_nothing_else(folder):
    name = f"hardwon_redact.{folder}"
    program = f"import sys; a = set(sys.modules); import {name}; print(*set(sys.modules) - a)"
    assert set(run_python(program)) == {"hardwon_redact", name}


def test_plain_text_compiles_nothing_and_a_secret_loads_nothing_heavy(token):
    compiled, *modules = run_python(f"""
import re, sys
from hardwon_redact import redact
calls, original = [], re.compile
re.compile = lambda *arguments: calls.append(arguments) or original(*arguments)
redact("ModuleNotFoundError: No module named 'yaml'")
print(len(calls))
redact("mysql -pOtter42 TOKEN={token} ann@corp.io /home/ann")
print(*sys.modules)
""")
    assert compiled == "0"
    assert {"logging", "dataclasses", "argparse"}.isdisjoint(modules)


def test_the_examples_in_the_readme():
    readme = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert len(examples) >= 2
    for example in examples:
        printed = subprocess.check_output([sys.executable, "-c", example], text=True)
        assert printed.splitlines() == re.findall(r"(?m)^# (.*)", example)


def test_only_the_telling_columns_of_a_table_are_masked(fill):
    table = "host,password,build,api_key\ndb1,{},rc2024,{}\ndb2,,rc2025,\n\ndb3,rc2026,x,y"
    text = table.format(fill("«b62:8»7x"), fill("«hex:32»"))
    assert redact(text) == table.format("[redacted]", "[redacted]")


def test_a_list_with_one_item_to_a_line_is_no_table():
    text = '    "passwd",\n    "quad2d",\n    "rad2deg",\n'
    assert redact(text) == text


@pytest.mark.parametrize(
    "template",
    ["DB_PASSWORD={}", '{{"password": "{}"}}', "postgres://app:{}@db/x", "My password is {}."],
)
@pytest.mark.parametrize("password", ["secret123", "admin123!", "test1234", "supersecret"])
def test_a_weak_password_is_still_a_password(template, password):
    assert password.rstrip("!") not in redact(template.format(password))


@pytest.mark.parametrize(
    "text",
    ["password2 = password1", "The password is case-sensitive.", "If the password is unchanged.",
     "The password is mandatory.", "Our password is insecure", "The password is elsewhere."],
)  # fmt: skip
def test_talk_about_a_password_stays(text):
    assert redact(text) == text
