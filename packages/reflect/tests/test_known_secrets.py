"""A value that a session shows to be secret is masked wherever that session shows it."""

import pytest

from hardwon_reflect import trajectories
from hardwon_reflect.analysis import analyze
from hardwon_reflect.known_secrets import mask_secrets
from hardwon_reflect.signals import measure
from hardwon_testkit.transcripts import Claude, read_all, read_one

VALUE = "Otter42xq"
FILLER = "a line of no interest\n" * 500


def shown(*transcripts):
    for transcript in transcripts:
        transcript.write()
    analysis = analyze(read_all()[1])
    return repr(analysis) + trajectories.render(analysis.ranked[0], analysis.timelines[0])


def test_a_draft_and_its_keys_hold_no_value_that_an_error_repeats():
    command, error = f"DB_PASSWORD={VALUE} python migrate.py", f"Error: bad login {VALUE}"
    text = shown(*(Claude("/app").shell(command, error, 1) for _ in range(3)))
    assert "keys=('Error: bad login [redacted]'," in text
    assert VALUE not in text


def test_a_value_is_masked_before_it_is_given_away_and_in_every_kind_of_text():
    transcript = Claude("/app").prompt(f"Try {VALUE}").read(f"{VALUE}/notes").rejected("ls", VALUE)
    transcript.attachment("hook_non_blocking_error", hookEvent="Stop", command=VALUE, stderr=VALUE)
    session = read_one(transcript.shell(f"./{VALUE}").shell(f"export DB_PASSWORD={VALUE}"))
    assert VALUE not in repr(mask_secrets(session).events)
    assert VALUE in session.first_prompt


def test_what_an_error_repeats_is_looked_up_in_long_outputs():
    transcript = Claude("/app").read("db.py", f'{FILLER}password = "{VALUE}"\n{FILLER}')
    session = read_one(transcript.shell("./go", f"Error: bad login {VALUE}", 1))
    assert VALUE not in repr(mask_secrets(session).events)


def test_a_trajectory_knows_a_secret_from_any_text():
    transcript = Claude("/app").read("db.py", f'{FILLER}password = "violet#otter!"\n{FILLER}')
    transcript.shell("./show", "using violet#otter!").shell("./go", "Error: boom", 1)
    assert "violet" not in shown(transcript)


@pytest.mark.parametrize("word", ["postgres", "test", "shop", "keycloak", "production", "neo4j"])
def test_a_password_that_is_a_common_word_or_a_name_garbles_nothing(word):
    transcript = Claude("/app").shell(f"PGPASSWORD={word} psql -U keycloak", "ok")
    session = read_one(transcript.shell(f"./{word}.sh", f"Error: no {word} here", 1))
    assert mask_secrets(session).events[1] is session.events[1]


def test_a_short_word_is_masked_in_the_error_of_its_own_call():
    assert "otter" not in shown(Claude("/app").shell("PGPASSWORD=otter ./x", "Error: otter", 1))


def test_commands_with_different_secrets_stay_different():
    transcript = Claude("/app")
    for value in (VALUE, "Lynx77zzk", VALUE):
        transcript.shell(f"DB_PASSWORD={value} ./go", "Error: boom", 1)
    assert measure(read_one(transcript)).repeated == 1


def test_a_printed_secret_is_withheld_whatever_it_looks_like_but_its_error_is_not():
    transcript = Claude("/app").shell("echo $DB_PASSWORD", "teal")
    text = shown(transcript.shell("op read op://a/b/c", "bash: op: command not found", 127))
    assert "teal" not in text
    assert "op: command not found" in text
