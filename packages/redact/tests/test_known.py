"""Values that one text gives away, masked in another."""

import base64

import pytest

from hardwon_redact import has_secret, known, redact


def test_each_passage_of_many_texts_is_found(fill):
    templates = ["export A_TOKEN=«!key»", "curl -u 'ann:«!pw»' x", "ls", "mysql -p«!pw» shop"]
    text = "\0".join(map(fill, templates))
    values = {value for passage in known.passages(text) for value in known.values_in(passage)}
    assert values == set(fill.__self__.secrets)


def test_ordinary_commands_have_no_passage():
    assert not known.passages("mkdir -p a/b2 && git push -u origin main\0echo 12 passed, key: str")


@pytest.mark.parametrize("others", [0, 200])
def test_a_stand_in_is_found_anywhere_and_tells_values_apart(others):
    secrets = known.Known(["Otter42", "p@ss w0rd", *(f"Lynx{n}x" for n in range(others))])
    assert redact(secrets.mask("a/Otter42.txt 'p@ss w0rd'")) == "a/[redacted].txt '[redacted]'"
    assert has_secret(secrets.mask("Otter42"))
    assert secrets.mask("Otter42") != secrets.mask("p@ss w0rd")


def test_a_short_value_is_left_inside_a_longer_word():
    mask = known.Known(["Otter42"]).mask
    assert mask("Otter421 seaOtter42") == "Otter421 seaOtter42"
    assert "Otter42" not in mask("-pOtter42 \\nOtter42 %3DOtter42 \x1b[31mOtter42")


def test_other_spellings():
    assert "p@ss/w0rd" in known.spellings("p%40ss%2Fw0rd")
    assert "p%40ss%2Fw0rd" in known.spellings("p@ss/w0rd")
    assert "Otter42!" in known.spellings(base64.b64encode(b"Otter42!").decode())


def test_of_a_printed_secret_only_the_values_count():
    output = '{\n "Name": "shop2db",\n "SecretString": "Otter42x"\n}\nlen=717\nnot-set-2'
    assert known.printed_values(output, "x || echo not-set-2") == {"Otter42x"}
