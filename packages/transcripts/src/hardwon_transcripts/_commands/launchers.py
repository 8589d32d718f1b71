"""Sees through the programs that only start another: `sudo`, `uv run`, `npx`, `python -m`."""

from hardwon_transcripts.shell import program_name

_MAX_LAUNCHERS = 10  # more than anyone stacks; it bounds the work on a hostile command

_UV = (
    "--with --with-editable --with-requirements --python -p --project --directory --package "
    "--extra --group --only-group --no-group --env-file --from --index --cache-dir"
)
_NODE = "-p --package -w --workspace --prefix -C --dir --filter -F --cwd"
_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network "
    "--platform --entrypoint --mount -f --file --profile --project-name -m --memory --cpus"
)

# For each launcher: the options that take a value, and how many operands precede the command.
_LAUNCHERS = {
    "env": ("-u --unset -C --chdir", 0),
    "sudo": ("-u --user -g --group -D", 0),
    "doas": ("-u", 0),
    "time": ("-f -o", 0),
    "timeout": ("-s --signal -k --kill-after", 1),
    "gtimeout": ("-s --signal -k --kill-after", 1),
    "nice": ("-n", 0),
    "ionice": ("-c -n", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e", 0),
    "unbuffer": ("", 0),
    "caffeinate": ("-t -w", 0),
    "exec": ("", 0),
    "command": ("", 0),
    "builtin": ("", 0),
    "noglob": ("", 0),
    "call": ("", 0),
    "wsl": ("-d -u --cd", 0),
    "xcrun": ("--sdk", 0),
    "xargs": ("-I -n -P -L -d -s -a -E", 0),
    "xvfb-run": ("-s -n --server-args", 0),
    "cross-env": ("", 0),
    "dotenv": ("-e -f -v", 0),
    "corepack": ("", 0),
    "fvm": ("", 0),
    "c8": ("-r --reporter", 0),
    "nyc": ("-r --reporter", 0),
    "npx": (_NODE, 0),
    "pnpx": (_NODE, 0),
    "bunx": (_NODE, 0),
    "uvx": (_UV, 0),
    "uv run": (_UV, 0),
    "uv tool run": (_UV, 0),
    "poetry run": ("-C --directory -P --project", 0),
    "pipenv run": ("", 0),
    "pipx run": ("--spec --python", 0),
    "pdm run": ("-p --project", 0),
    "hatch run": ("-e --env", 0),
    "rye run": ("", 0),
    "pixi run": ("-e --environment", 0),
    "conda run": ("-n --name -p --prefix --cwd", 0),
    "mamba run": ("-n --name -p --prefix --cwd", 0),
    "micromamba run": ("-n --name -p --prefix --cwd", 0),
    "coverage run": ("--source --rcfile --include --omit --data-file", 0),
    "npm exec": (_NODE, 0),
    "pnpm exec": (_NODE, 0),
    "pnpm dlx": (_NODE, 0),
    "yarn exec": (_NODE, 0),
    "yarn dlx": (_NODE, 0),
    "bun x": (_NODE, 0),
    "bundle exec": ("", 0),
    "composer exec": ("", 0),
    "mise exec": ("", 0),
    "asdf exec": ("", 0),
    "pyenv exec": ("", 0),
    "rbenv exec": ("", 0),
    "opam exec": ("", 0),
    "rustup run": ("", 1),
    "direnv exec": ("", 1),
    "devbox run": ("", 0),
    "nix develop": ("", 0),
    "docker exec": (_CONTAINER, 1),
    "docker run": (_CONTAINER, 1),
    "docker compose exec": (_CONTAINER, 1),
    "docker compose run": (_CONTAINER, 1),
    "docker-compose exec": (_CONTAINER, 1),
    "docker-compose run": (_CONTAINER, 1),
    "podman exec": (_CONTAINER, 1),
    "podman run": (_CONTAINER, 1),
    "kubectl exec": ("-n --namespace -c --container --context", 1),
}
# The options of each program that launches only with a subcommand, which they may precede.
_BEFORE_SUBCOMMAND = {name.split()[0]: row[0] for name, row in _LAUNCHERS.items() if " " in name}


def launched(argv: list[str]) -> list[str]:
    """The command that `argv` runs in the end. It is empty only if `argv` is."""
    for _ in range(_MAX_LAUNCHERS):
        inner = _inner(argv) if len(argv) > 1 else None
        if not inner:
            break
        argv = inner
    return argv


def detaches(argv: list[str], inner: list[str]) -> bool:
    """Whether the launchers in `argv` return at once, and leave the command `inner` running."""
    launchers = argv[: len(argv) - len(inner)]
    if "setsid" in launchers:
        return "-f" in launchers
    containers = not {"docker", "docker-compose", "podman"}.isdisjoint(launchers)
    return containers and not {"-d", "-dit", "-itd", "--detach"}.isdisjoint(launchers)


def is_python(name: str) -> bool:
    """Whether it names a Python interpreter, or a variable such as `$PYTHON` that holds one."""
    return name.strip("${}").rstrip("0123456789.").lower() in ("python", "py", "pypy")


def skip_options(argv: list[str], index: int, valued: str) -> int:
    """The index of the next operand. `valued` lists the options that take a value."""
    while index < len(argv) and argv[index].startswith(("-", "+")):
        index += 2 if f" {argv[index]} " in f" {valued} " else 1
    return index


def _inner(argv: list[str]) -> list[str] | None:
    name, index = program_name(argv[0]), 1
    if is_python(name):
        return _module(argv)
    if name in _BEFORE_SUBCOMMAND:
        valued = _BEFORE_SUBCOMMAND[name]
        while name not in _LAUNCHERS and name.count(" ") < 2:
            index = skip_options(argv, index, valued) + 1
            name = f"{name} {''.join(argv[index - 1 : index])}"
    if name not in _LAUNCHERS or (name == "command" and argv[1] in ("-v", "-V")):
        return None
    valued, operands = _LAUNCHERS[name]
    if name == "mise exec" and "--" in argv:
        return argv[argv.index("--") + 1 :]
    index = skip_options(argv, index, valued) + operands
    while index < len(argv) and ("=" in argv[index] or argv[index] == "--"):
        index += 1
    return argv[index:]


def _module(argv: list[str]) -> list[str] | None:
    end = skip_options(argv, 1, "-W -X")
    for index, option in enumerate(argv[1:end], 2):
        if option.startswith("-m") and option != "-m":
            return [option[2:], *argv[index:]]
        if option.lstrip("-uBIsE") == "m":
            return argv[index:]
    return None
