"""`config.toml`, as hardwon, people and Windows save it."""

import shutil
from pathlib import Path

import pytest

from command_line import hardwon, hardwon_json
from hardwon_cli import projects
from hardwon_cli.errors import Refusal
from hardwon_cli.home import project_folder
from hardwon_cli.settings import Settings, change_setting, load_settings
from hardwon_testkit.transcripts import Claude

SAMPLES = Path(__file__).parent.parent / "samples"


@pytest.fixture
def file(home):
    (home / ".hardwon").mkdir()
    return home / ".hardwon/config.toml"


def test_settings_of_the_first_format_are_read(file):
    shutil.copy(SAMPLES / "config-1.toml", file)
    assert load_settings() == Settings(read_transcripts=False, alerts=False, holdout=0.1)


def test_an_approval_of_the_first_format_is_read_and_a_newer_one_refused():
    path = Path(project_folder("/home/dev/app"), "approval.json")
    path.parent.mkdir(parents=True)
    shutil.copy(SAMPLES / "approval-1.json", path)
    assert projects.is_approved("/home/dev/app")
    path.write_text('{"version": 2}', encoding="utf-8")
    with pytest.raises(Refusal, match="newer"):
        projects.approve("/home/dev/app")


def test_config_lists_reads_and_sets():
    assert hardwon_json("config") == Settings()._asdict()
    hardwon("config", "read-transcripts", "off")
    assert hardwon("config", "read_transcripts").stdout == "false\n"


@pytest.mark.parametrize(
    "arguments",
    [("colour",), ("alerts", "0.5"), ("holdout", "-1"), ("holdout", "nan"), ("holdout", "yes")],
)
def test_a_bad_key_or_value_is_refused(file, arguments):
    assert arguments[0] in hardwon("config", *arguments, status=1).stderr
    assert not file.exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_change_keeps_comments_line_ends_and_encoding(file, encoding):
    text = "# 設定\r\nversion = 1\r\nalerts = true  # for now\r\n"
    file.write_bytes(text.encode(encoding))
    change_setting("alerts", "no")
    assert file.read_bytes() == text.replace("true", "false").encode(encoding)
    assert not load_settings().alerts


def test_an_empty_file_gives_the_defaults(file):
    file.touch()
    assert load_settings() == Settings()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"alerts = ", "not valid TOML"),
        (b"read_transcript = false", "no setting 'read_transcript'"),
        (b'read_transcripts = "false"', "must be true or false"),
        (b"version = 2", "newer hardwon"),
        (b'projects = {old = "/shop"}', "table of whole paths"),
        (b"# caf\xe9", "neither UTF-8 nor UTF-16"),
    ],
)
def test_a_file_that_is_not_understood_is_refused_and_left_alone(file, data, cause):
    file.write_bytes(data)
    for action in (load_settings, lambda: change_setting("holdout", "0.1")):
        with pytest.raises(Refusal, match=cause):
            action()
    assert file.read_bytes() == data


def test_setting_a_value_mends_it(file):
    file.write_text("holdout = 7\n", encoding="utf-8")
    assert change_setting("holdout", "0.07").holdout == 0.07


def test_the_projects_are_in_the_file_only_while_there_are_some(file):
    change_setting("alerts", "off")
    plain = file.read_text(encoding="utf-8")
    assert "projects" not in plain
    change_setting("projects", "~/old/shop-* = ~/shop")
    file.write_text(file.read_text(encoding="utf-8").rstrip() + "  # moved\n", encoding="utf-8")
    change_setting("projects", "C:\\ci=~/shop")
    change_setting("holdout", "0.5")
    assert "# moved" in file.read_text(encoding="utf-8")
    both = {"~/old/shop-*": "~/shop", "C:\\ci": "~/shop"}
    assert load_settings() == Settings(alerts=False, holdout=0.5, projects=both)
    for folder in both:
        change_setting("projects", f"{folder}=")
    assert "projects" not in file.read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["~/shop", "=~/shop", "/never/mapped=", "/a\n=/b"])
def test_a_bad_mapping_is_refused(file, text):
    with pytest.raises(Refusal, match="projects"):
        change_setting("projects", text)
    assert not file.exists()


def test_a_mapped_folder_counts_for_its_project_in_every_command(project):
    Claude("/ci/job-7/web").prompt("Fix the cart").edit().shell("pytest").write()
    hardwon("config", "projects", "/ci/job-*=.", cwd=project)
    assert hardwon_json("config", "projects") == {"projects": {"/ci/job-*": str(project)}}
    assert hardwon_json("usage", "--project", project)["totals"]["tokens"] == 220
    assert hardwon_json("reflect", "--no-write", cwd=project)["sessions"] == 1
    hardwon("approve", cwd=project)
    assert hardwon_json("backfill", cwd=project)["sessions"] == 1
