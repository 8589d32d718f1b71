from hardwon_cli.home import project_folder
from hardwon_reflect.workspace.folders import private_folder


def test_hooks_and_the_library_agree_on_a_projects_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", "~/elsewhere")
    assert str(private_folder(tmp_path / "café")) == project_folder(str(tmp_path / "café"))
