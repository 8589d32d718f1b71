"""From transcripts to a draft, a lesson and a measured verdict, by the commands alone."""

from datetime import UTC, datetime, timedelta

from command_line import hardwon, hardwon_json
from hardwon_testkit.transcripts import Claude

NOT_FOUND = "/bin/bash: line 1: python: command not found"


def write_session(folder, project, start, commands):
    transcript = Claude(project, start=start.timestamp())
    for command in commands:
        transcript.shell(command, *((NOT_FOUND, 127) if command.startswith("python ") else ()))
    transcript.write(folder)


def test_a_lesson_is_measured_after_the_transcripts_behind_it_are_gone(project, tmp_path):
    earlier, later = tmp_path / "earlier", tmp_path / "later"
    for day in range(1, 6):
        commands = ["python build.py", "python3 build.py"][day == 5 :]
        write_session(earlier, project, datetime.now(UTC) - timedelta(days=day), commands)
    (draft,) = hardwon_json("reflect", "--transcripts", earlier)["drafts"]
    hardwon("reflect", "lesson", "add", "--draft", draft["id"][:4], "--apply")
    assert "`python3`" in (project / "CLAUDE.md").read_text(encoding="utf-8")
    assert hardwon_json("reflect", "--transcripts", earlier)["drafts"] == []

    for _ in range(6):
        write_session(later, project, datetime.now(UTC), ["python3 build.py"])
    write_session(later, project, datetime.now(UTC) - timedelta(hours=1), ["python build.py"])
    listed = hardwon("reflect", "lessons", "--transcripts", later).stdout
    assert (
        "before: 4 of 5 sessions; since: 0 of 6\n    The figures suggest that it helped" in listed
    )

    hardwon("config", "read_transcripts", "false")
    document = hardwon_json("reflect", "lessons", "--transcripts", later)
    (lesson,) = document["lessons"]
    assert (lesson["before"], lesson["since"]) == ({"hits": 4, "chances": 5}, None)
    assert "switched off" in document["unmeasured"]
