"""Checks the configuration of each agent that hardwon is installed into."""

from collections.abc import Iterator

from hardwon_cli.doctor.findings import Checkup
from hardwon_cli.install.agents import INSTALLERS
from hardwon_cli.install.installer import Installer, Obstacle, Site, served_twice
from hardwon_cli.install.parts import Part, decode
from hardwon_cli.install.plans import own_parts, parts_at
from hardwon_reflect.changes import read_file, shown
from hardwon_reflect.errors import ReflectError


def check_agents(site: Site, *, captured: bool) -> list[Checkup]:
    findings = [
        finding for installer in INSTALLERS.values() for finding in _check_agent(installer, site)
    ]
    # Calls can arrive through a plugin or a user-level hook that we cannot see.
    if findings or captured:
        return findings
    fix = f"hardwon install AGENT, where AGENT is one of {', '.join(INSTALLERS)}"
    return [Checkup("Agents", "hardwon is installed into none here.", fix)]


def _check_agent(installer: Installer, site: Site) -> list[Checkup]:
    parts = parts_at(installer, site)
    present = [part for part in parts if part.is_present()]
    places = [shown(part.path, site.tree) for part in present if not part.optional]
    plugin = installer.has_plugin(site)
    own = own_parts(installer, site) if places else []  # which looks at every other agent's files
    if not plugin and not any(part in present and not part.optional for part in own):
        return []
    # The plugin supplies every part, so only the files that are present are checked.
    expected = present if plugin else parts
    problems = [problem for part in expected for problem in _check_part(part, installer, site)]
    problems += [*installer.version_obstacles(), *installer.obstacles(site)]
    title, places = installer.agent.title, places + ["the plugin"] * plugin
    findings = [Checkup(title, *problem) for problem in problems]
    findings = findings or [Checkup(title, f"Set up in {', '.join(places)}.")]
    return findings + [Checkup(title, limit) for limit in installer.limits(site)]


def _check_part(part: Part, installer: Installer, site: Site) -> Iterator[Obstacle]:
    name, reinstall = shown(part.path, site.tree), f"hardwon install {installer.agent.name}"
    try:
        content = read_file(part.path) or b""
        text = decode(content)
        complete = part.add(text) == text
    except (ValueError, ReflectError) as error:
        cause = f"{name} cannot be used: {str(error).rstrip('.')}."
        yield Obstacle(cause, f"Mend the file, then run: {reinstall}")
        return
    if flaw := part.flaw(content):
        yield Obstacle(f"It ignores {name}.", f"Remove the {flaw} from that file.")
    if not complete and part.optional:
        yield Obstacle(f"The skill is {'out of date' if text else 'missing'}: {name}.", reinstall)
    elif not complete:
        state = "incomplete or out of date" if part.is_in(text) else "missing"
        yield Obstacle(f"hardwon's part of {name} is {state}.", reinstall)
    yield from served_twice(part, site)
    if events := ", ".join(part.narrowed(text)):
        cause = f"In {name}, a matcher hides some of these events from hardwon: {events}."
        yield Obstacle(cause, "Move hardwon's hook to an entry that has no matcher.")
