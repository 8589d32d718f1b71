import pytest

from hardwon_testkit.repositories import commit, git, new_repository
from hardwon_transcripts.attribution import Projects, relative_path
from hardwon_transcripts.errors import TranscriptError
from hardwon_transcripts.projects import find_checkout
from hardwon_transcripts.sessions import Session


def test_a_subfolder_and_a_worktree_lead_to_the_repository(project, tmp_path):
    commit(project, "Start", {"src/a.py": ""})
    tree = tmp_path.resolve() / "tree"
    git(project, "worktree", "add", "--quiet", tree)
    assert find_checkout(str(project / "src")) == (str(project), str(project))
    assert find_checkout(str(tree / "src")) == (str(tree), str(project))
    assert find_checkout(str(tmp_path)) is None


def test_a_submodule_is_a_project_of_its_own(project, tmp_path):
    library = new_repository(tmp_path / "library")
    commit(library, "Start")
    git(project, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library, "lib")
    assert find_checkout(str(project / "lib")) == (str(project / "lib"),) * 2


def test_a_folder_cannot_claim_to_be_anothers_worktree(project, tmp_path):
    commit(project, "Start")
    git(project, "worktree", "add", "--quiet", tmp_path / "real")
    copy = tmp_path.resolve() / "copy"
    copy.mkdir()
    (copy / ".git").write_bytes((tmp_path / "real/.git").read_bytes())
    assert find_checkout(str(copy)) == (str(copy), str(copy))


def test_two_clones_that_both_exist_stay_two_projects(tmp_path):
    clones = [str(new_repository(tmp_path.resolve() / name)) for name in ("one", "two")]
    projects = Projects([(clone, "git@example.com:a/b") for clone in clones])
    assert [projects.of(clone) for clone in clones] == clones


def test_another_machines_folders_are_placed_by_their_remote():
    folders = ["/u/me/.codex/worktrees/1a/app", "/u/me/code/app/web", "/u/me/code/app"]
    projects = Projects([*((f, "https://example.com/a/app") for f in folders), ("/u/me", "")])
    assert {projects.of(folder) for folder in [*folders, "/u/me/code/app/api"]} == {
        "/u/me/code/app"
    }
    assert projects.of("/u/me") == "/u/me"


def test_a_named_project_that_is_not_here_takes_in_its_subfolders():
    projects = Projects([("/gone/app/web", ""), ("/gone/apple", "")], "/gone/app")
    assert (projects.of("/gone/app/web"), projects.of("/gone/apple")) == (
        "/gone/app",
        "/gone/apple",
    )


@pytest.mark.parametrize(
    ("named", "wanted"),
    [
        ("/home/ana/app/src/deep", "/home/ana/app"),
        ("/home/ana/apple", "/home/ana/apple"),
        ("/home/ana/other", "/home/ana/other"),
        ("~/app", "/home/ana/app"),
        ("~/app/src", "/home/ana/app"),
        ("~/site/src", "C:\\Users\\bo\\site"),
        ("~\\site", "C:\\Users\\bo\\site"),
    ],
)
def test_a_project_that_is_not_here_answers_to_its_subfolders_and_to_a_tilde(named, wanted):
    folders = ["/", "/home/ana", "/home/ana/app", "C:\\Users\\bo\\site"]
    assert Projects([(folder, "") for folder in folders], named).wanted == wanted


def test_a_tilde_means_this_users_home_first_and_is_otherwise_never_guessed(home):
    recorded = [("/home/ana/app", ""), ("/Users/bo/app", "")]
    with pytest.raises(TranscriptError, match="2 home folders"):
        Projects(recorded, "~/app")
    own = str(home / "app")
    assert Projects([*recorded, (own, "")], "~/app").wanted == own


def test_a_deleted_subfolder_leads_to_the_repository_and_a_mistyped_one_does_not(project):
    recorded = [(str(project), ""), (str(project / "gone"), "")]
    assert Projects(recorded, str(project / "gone")).wanted == str(project)
    assert Projects(recorded, str(project / "typo")).wanted == str(project / "typo")


def test_a_home_folder_is_no_repository_for_having_worktrees():
    assert Projects([]).of("/Users/dev/.worktrees/fix") == "/Users/dev/.worktrees/fix"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("a.py", "web/a.py"),
        ("/app/.worktrees/x", "."),
        ("/app/src/a.py", "src/a.py"),
        ("/apple/a.py", None),
        ("../../../../etc", None),
    ],
)
def test_paths_are_from_the_root_of_the_sessions_tree(path, expected):
    assert relative_path(path, Session("s", "codex", "/app", "/app/.worktrees/x/web")) == expected


STORED = [
    "conductor/workspaces/shop/oslo",
    ".superset/worktrees/shop/fix-tax",
    ".warp/worktrees/shop/mesa",
    ".codex/worktrees/7f3a/shop",
    ".claude-worktrees/shop/brave-bell",
]


def placed(*folders, **options):
    pairs = [folder if isinstance(folder, tuple) else (folder, "") for folder in folders]
    projects = Projects(pairs, **options)
    return [projects.of(folder) for folder, _ in pairs]


@pytest.mark.parametrize("remote", ["", "git@example.com:ana/storefront.git"])
@pytest.mark.parametrize("below", ["", "/web/src", "/.claude/worktrees/agent-1"])
@pytest.mark.parametrize("layout", STORED)
def test_a_deleted_stored_worktree_goes_to_the_project_of_its_name(layout, below, remote):
    others = ["/home/bo/shop", "/home/ana/code/shop"]
    assert placed((f"/home/ana/{layout}{below}", remote), *others) == [others[1], *others]


def test_a_stored_worktree_on_windows_finds_its_project_on_another_drive():
    tree = "C:\\Users\\bo\\.codex\\worktrees\\a1b2\\shop"
    assert placed(tree, "D:\\code\\Shop") == ["D:\\code\\Shop"] * 2


@pytest.mark.parametrize("namesakes", [[], ["/home/ana/work/shop", "/home/ana/play/shop"]])
def test_stored_worktrees_stay_together_when_their_project_cannot_be_known(namesakes):
    trees = [f"/home/ana/conductor/workspaces/shop/{name}" for name in ("oslo", "lima/web")]
    assert placed(*trees, *namesakes) == ["/home/ana/conductor/workspaces/shop"] * 2 + namesakes


def test_a_remote_outweighs_a_name():
    tree, shop, fork = "/home/ana/.codex/worktrees/1a/shop", "/home/ana/shop", "/home/ana/fork"
    assert placed((tree, "h:b/shop"), (shop, "h:a/shop")) == [tree, shop]
    assert placed((tree, "h:b/shop"), (shop, "h:a/shop"), (fork, "h:b/shop"))[0] == fork


def test_a_worktree_that_still_exists_places_those_beside_it(project, home):
    commit(project, "Start")
    store = home.resolve() / "conductor/workspaces/renamed"
    git(project, "worktree", "add", "--quiet", store / "oslo")
    assert placed(str(store / "lima")) == [str(project)]


def test_the_wanted_project_needs_no_session_of_its_own(project, home):
    tree = str(home / ".warp/worktrees" / project.name / "mesa")
    assert placed(tree, named=str(project)) == [str(project)]


def test_a_map_overrules_all_else_and_its_longest_folder_counts(project):
    project_map = {
        "/ci/job-*": "/home/ana/shop",
        "/ci/job-*/vendor": "~/lib",
        "~/old": str(project),
        "D:\\shop": "/home/ana/shop",
    }
    folders = ["/ci/job-1/web", "/ci/job-2/vendor/x", "/ci/jobs", "/home/ana/lib", "d:\\shop\\web"]
    assert placed(*folders, project_map=project_map) == [
        "/home/ana/shop", "/home/ana/lib", "/ci/jobs", "/home/ana/lib", "/home/ana/shop",
    ]  # fmt: skip
    moved = ["/Users/bo/old", "/Users/bo/old-worktrees/a", "/Users/bo/.warp/worktrees/old/a"]
    assert placed(*moved, project_map=project_map) == [str(project)] * 3


@pytest.mark.parametrize(
    ("cwd", "expected"),
    [
        ("/Users/ana/app/.worktrees/ana/login", "a.py"),
        ("/Users/ana/app/.worktrees/feat/login/web", "web/a.py"),
        ("/Users/ana/app/.worktrees/bo/eng-108", "a.py"),
        ("/Users/ana/app/.worktrees/fix", "a.py"),
        ("/Users/ana/conductor/workspaces/app/oslo/web", "web/a.py"),
    ],
)
def test_a_worktrees_root_is_told_by_its_names_if_the_project_is_not_here(cwd, expected):
    assert relative_path(f"{cwd}/a.py", Session("s", "codex", "/Users/ana/app", cwd)) == expected


@pytest.mark.parametrize(
    ("start", "path", "expected"),
    [
        (".worktrees/bo/login", "new/a.py", "new/a.py"),
        (".worktrees/bo/login/web", "a.py", "web/a.py"),
        (".worktrees/fix/web", "a.py", "web/a.py"),
        (".", ".worktrees/bo/login/web/a.py", "web/a.py"),
    ],
)
def test_a_deleted_worktrees_root_is_told_by_the_projects_folders(project, start, path, expected):
    (project / "web").mkdir()
    session = Session("s", "codex", str(project), str(project / start))
    assert relative_path(path, session) == expected
