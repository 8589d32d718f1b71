"""What the usual development tools are for, by their names and their arguments."""

from hardwon_transcripts._commands.launchers import is_python, skip_options
from hardwon_transcripts.events import Category
from hardwon_transcripts.shell import program_name


def _table(names: dict[Category, str]) -> dict[str, Category]:
    return {name: category for category, text in names.items() for name in text.split()}


# Programs with one purpose.
_PROGRAMS = _table({
    "test": "pytest py.test unittest doctest nosetests nose2 trial ward behave robot jest vitest "
            "mocha ava tap jasmine karma uvu wdio testcafe rspec cucumber cucumber-js phpunit "
            "pest paratest behat codecept ctest gotestsum ginkgo bats prove busted kaocha "
            "Invoke-Pester vstest.console",
    "lint": "mypy pyright basedpyright pyrefly ty pytype flake8 pylint pyflakes pycodestyle "
            "pydocstyle bandit lint-imports eslint oxlint tslint stylelint xo svelte-check "
            "markdownlint golangci-lint staticcheck golint rubocop standardrb phpstan psalm phpcs "
            "shellcheck hadolint yamllint actionlint tflint swiftlint ktlint detekt checkstyle "
            "clang-tidy cppcheck luacheck hlint clj-kondo sqlfluff codespell pre-commit prek "
            "ruff biome knip",
    "format": "black isort autopep8 yapf prettier dprint gofmt gofumpt goimports rustfmt "
              "clang-format shfmt stylua swiftformat php-cs-fixer pint scalafmt ormolu",
    "build": "gcc g++ cc c++ clang clang++ rustc javac kotlinc scalac swiftc ghc gfortran nvcc "
             "tsc tsgo vue-tsc webpack rollup esbuild tsup msbuild cmake py_compile compileall "
             "sphinx-build latexmk pdflatex",
    "vcs": "git gh glab hg svn jj",
    "web": "curl wget http Invoke-WebRequest Invoke-RestMethod",
})  # fmt: skip

# The words that subcommands, tasks and scripts are named with.
_TASKS = _table({
    "test": "test tests spec specs e2e unittest unittests runtests runtest pytest nextest check "
            "checks verify coverage cov tarpaulin llvm-cov eunit",
    "lint": "lint lints typecheck types type tsc mypy clippy vet analyze analyse credo dialyzer "
            "validate checkstyle",
    "format": "fmt format prettier",
    "build": "build compile assemble package",
    "install": "install add i ci sync require restore get tidy uninstall remove update upgrade",
})  # fmt: skip

# Programs whose subcommand or task says what they do.
_PLAIN_TASK_RUNNERS = (
    "deno turbo nx lerna ng next nuxt vite astro react-scripts playwright cypress task rake rails "
    "mix rebar3 sbt mill lein ant bazel bazelisk buck2 pants dotnet swift dart flutter zig cabal "
    "stack dune meson forge composer artisan manage.py setup.py django-admin django hatch poetry "
    "pdm pipenv pixi poe invoke mise pip pip3 pipx conda mamba micromamba gem bundle apt apt-get "
    "dnf yum apk brew choco winget pod terraform tofu mkdocs crystal nimble gleam lake R"
)
# The same, with their options that take a value.
_TASK_RUNNERS = {
    "npm": "--prefix -w --workspace -C",
    "pnpm": "--filter -F -C --dir",
    "yarn": "--cwd",
    "bun": "--cwd --filter",
    "make": "-C -f -I --directory",
    "gmake": "-C -f -I --directory",
    "ninja": "-C -j -f",
    "just": "-f --justfile -d",
    "mvn": "-pl -f -P -s -T --projects",
    "mvnw": "-pl -f -P -s -T --projects",
    "gradle": "-p -x --tests --exclude-task",
    "gradlew": "-p -x --tests --exclude-task",
    "xcodebuild": "-scheme -project -workspace -destination -configuration -sdk -target",
    "go": "-C",
    "cargo": "--manifest-path -Z --config",
    "uv": "--project --directory",
    **dict.fromkeys(("docker", "podman", "docker-compose"), "-f --file -p --profile --env-file"),
    **dict.fromkeys(_PLAIN_TASK_RUNNERS.split(), ""),
}
_NODE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
# These run every task that they are given, and build when given none.
_BUILD_TOOLS = frozenset(
    {"make", "gmake", "ninja", "mvn", "mvnw", "gradle", "gradlew", "xcodebuild", "sbt", "ant",
     "turbo"}
)  # fmt: skip
_EXCEPTIONS: dict[tuple[str, str], Category] = {
    ("npm", "t"): "test",
    ("cargo", "t"): "test",
    ("cargo", "check"): "lint",
    ("deno", "check"): "lint",
    ("astro", "check"): "lint",
    ("manage.py", "check"): "lint",
    ("poetry", "check"): "run",
    ("pip", "check"): "run",
    ("cypress", "run"): "test",
    ("cypress", "verify"): "run",
    ("mvn", "install"): "build",
    ("mvnw", "install"): "build",
    ("make", "all"): "build",
}
# Subcommands to skip, because the next word gives the purpose.
_RUN = frozenset({"run", "run-script", "task"})
_CONNECTIVES = frozenset(
    {"pip", "tool", "mod", "pub", "compose", "buildx", "CMD", "run-many", "affected"}
)
_RUN_PROGRAMS = frozenset({"go", "cargo", "dotnet", "swift", "docker", "podman", "docker-compose"})
_INTERPRETERS = frozenset(
    {"node", "tsx", "ts-node", "ruby", "php", "perl", "sh", "bash", "zsh", "pwsh", "powershell",
     "Rscript", "lua", "julia", "elixir"}
)  # fmt: skip
# With one of these a tool only describes itself or its work, or never ends.
_NO_WORK = frozenset(
    {"--version", "-version", "--help", "-h", "--collect-only", "--collectonly", "--co", "--list",
     "-list", "--listTests", "--list-tests", "--fixtures", "--markers", "--setup-plan",
     "--dry-run", "--showConfig", "--show-config", "--print-config", "--init", "--watch",
     "--watchAll", "--show-only"}
)  # fmt: skip
# The same, for options that mean something else to other tools.
_OWN_NO_WORK = {
    "make": ("-n", "-q", "-v"), "gmake": ("-n", "-q", "-v"), "ninja": ("-n", "-t"),
    "mvn": ("-v",), "mvnw": ("-v",), "gradle": ("-m", "-v"), "gradlew": ("-m", "-v"),
    "ctest": ("-N",), "go": ("-c", "-n"), "tox": ("-l", "--notest"), "nox": ("-l",),
}  # fmt: skip
_NO_WORK_SUBCOMMANDS = frozenset(
    {"version", "help", "list", "init", "watch", "install", "autoupdate", "clean", "rule", "-V"}
)
_NO_TESTS = frozenset({"--no-run", "-DskipTests", "-DskipTests=true", "-Dmaven.test.skip=true"})
_ONLY_CHECKS = frozenset({"--check", "--check-only", "--verify-no-changes", "--list-different"})
# A task or a script that starts with one of these prepares checks, as "generate_tests" does.
_PREPARING = frozenset(
    {"setup", "seed", "clean", "generate", "gen", "create", "make", "install", "update", "add",
     "fix", "write", "list", "find", "start", "debug", "deploy"}
)  # fmt: skip
# A task with one of these anywhere in its name, such as "test:watch", gives no verdict.
_ENDLESS = frozenset({"watch", "serve", "open", "setup", "seed", "clean", "report"})
# A script is named more freely than a task: `analyze.py` and `types.ts` check nothing.
_SCRIPTS = _table({
    "test": "test tests runtests e2e unittests check checks verify",
    "lint": "lint typecheck",
    "format": "fmt format",
    "build": "build compile",
})  # fmt: skip
# What `hatch run`, `pdm run` or `python -m` is given in place of a program.
_BARE_TASKS = frozenset({"test", "tests", "check", "lint", "typecheck", "build", "format"})
_INLINE_TESTS = ("Pkg.test(", "devtools::test(", "testthat::test_", "pytest.main(")
_MAX_ARGUMENTS = 50  # enough to tell a task's purpose, and a bound on the recursion
_RANK: tuple[Category, ...] = ("lint", "format", "test", "build")
_SEPARATORS = str.maketrans(":_-./", "     ")


def purpose(word: str, arguments: list[str]) -> Category:
    """What running the program `word` is for: "run" unless it is a known kind of tool."""
    name = program_name(word)
    if name.rfind("@") > 0:  # as in `npx jest@29`
        name = name.rpartition("@")[0]
    category = _by_program(name, word, arguments)
    if category in ("run", "vcs", "web"):
        return category
    if not _NO_WORK.union(_OWN_NO_WORK.get(name, ())).isdisjoint(arguments):
        return "run"
    if category == "test" and not _NO_TESTS.isdisjoint(arguments):
        return "build"
    if category == "format" and not _ONLY_CHECKS.isdisjoint(arguments):
        return "lint"
    return "lint" if category == "build" and "--noEmit" in arguments else category


def _by_program(name: str, word: str, arguments: list[str]) -> Category:
    first = arguments[0] if arguments else ""
    if category := _PROGRAMS.get(name):
        if category in ("vcs", "web"):
            return category
        if first in _NO_WORK_SUBCOMMANDS or (arguments == ["-v"] and category != "test"):
            return "run"
        return "format" if first == "format" else category
    if name in _TASK_RUNNERS:
        return _by_task(name, arguments)
    if name in ("tox", "nox"):
        return _by_session(arguments)
    if name in _INTERPRETERS or is_python(name):
        return _by_script(arguments)
    if name in _BARE_TASKS or ":" in name:
        return _by_task_name(name)
    # Any other bare name is the system's. With a folder or an extension it is the project's.
    return _by_script_name(word) if name != word or "." in name else "run"


def _by_task(name: str, arguments: list[str], *, scripted: bool = False) -> Category:
    valued = _TASK_RUNNERS[name]
    index = skip_options(arguments, 0, valued)
    if name in _BUILD_TOOLS:
        return _by_targets(name, arguments, valued)
    if index >= len(arguments):
        return "install" if name in ("yarn", "bundle") and not arguments else "run"
    task, rest = arguments[index], arguments[index + 1 : index + _MAX_ARGUMENTS]
    if known := _EXCEPTIONS.get((name, task)):
        return known
    if task in _RUN:
        return "run" if name in _RUN_PROGRAMS else _by_task(name, rest, scripted=True)
    if task in _CONNECTIVES or task == "workspace":
        return _by_task(name, rest[1:] if task == "workspace" else rest)
    if name in _NODE_MANAGERS and (task in _PROGRAMS or task in _TASK_RUNNERS):
        return purpose(task, rest)
    if name == "zig" and rest[:1] == ["test"]:
        return "test"
    if _TASKS.get(task) == "install" and not scripted:
        return "install"
    return _by_script_name(task) if "." in task else _by_task_name(task)


def _by_targets(name: str, arguments: list[str], valued: str) -> Category:
    found: list[Category] = []
    index = skip_options(arguments, 0, valued)
    while index < len(arguments):
        target = arguments[index]
        if "=" not in target and not target.isdigit():
            found.append(_EXCEPTIONS.get((name, target)) or _by_task_name(target))
        index = skip_options(arguments, index + 1, valued)
    order: tuple[Category, ...] = ("test", "build", "lint", "format")
    return next((each for each in order if each in found), "run") if found else "build"


def _by_session(arguments: list[str]) -> Category:
    index = skip_options(arguments, 0, "")
    named = _by_task_name(arguments[index]) if index < len(arguments) else "run"
    return "test" if named == "run" else named


def _by_script(arguments: list[str]) -> Category:
    index = skip_options(
        arguments, 0, "-W -X -I -r --require --import --loader -o -ExecutionPolicy"
    )
    options = arguments[:index]
    if "--test" in options:
        return "test"
    if "--check" in options:
        return "lint"
    if index >= len(arguments):
        return "run"
    script, rest = arguments[index], arguments[index + 1 : index + _MAX_ARGUMENTS]
    if not {"-c", "-e", "-p", "-", "--eval", "-n"}.isdisjoint(options):
        return "test" if any(call in script for call in _INLINE_TESTS) else "run"
    tool = program_name(script).removesuffix(".js").removesuffix(".mjs")
    if tool in _PROGRAMS or tool in _TASK_RUNNERS:
        return purpose(tool, rest)
    return _by_script_name(script)


def _by_task_name(name: str) -> Category:
    """What a task such as `test:unit`, `check-types` or `testDebugUnitTest` is for."""
    words = _words(name)
    if not words or words[0] in _PREPARING or not _ENDLESS.isdisjoint(words):
        return "run"
    found = {_TASKS.get(word) for word in words}
    if "format" in found and "check" in words:
        return "lint"
    if _TASKS.get(words[0]) == "build" or "compile" in words:
        return "build"
    return next((category for category in _RANK if category in found), "run")


def _by_script_name(path: str) -> Category:
    """What a file such as `run_tests.sh`, `check.py` or `app.spec.ts` is for."""
    folder, _, name = path.replace("\\", "/").rpartition("/")
    words = _words(name.rpartition(".")[0] or name)
    if not words or words[0] in _PREPARING:
        return "run"
    if len(words) > 1 and words[-1] == "spec":
        return "test"
    if words in (["run"], ["all"], ["run", "all"]):
        words = _words(folder.rpartition("/")[2]) or words
    first, *others = words[1:] if words[0] == "run" and len(words) > 1 else words
    category = _SCRIPTS.get(first, "test" if words[-1] in ("test", "tests") else "run")
    # `build_index.py` builds, and `format_date.py` formats, something other than the project.
    return "run" if others and category in ("format", "build") else category


def _words(name: str) -> list[str]:
    if not name.islower() and not name.isupper():
        name = "".join(f" {char}" if char.isupper() else char for char in name)
    return name.lower().translate(_SEPARATORS).split()
