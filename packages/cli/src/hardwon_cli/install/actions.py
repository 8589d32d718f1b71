"""Installing and uninstalling, each as one journaled transaction."""

from collections.abc import Callable
from typing import NamedTuple

from hardwon_cli.install.installer import Installer, Site, served_twice
from hardwon_cli.install.plans import parts_at, plan_install, plan_uninstall
from hardwon_cli.install.program import is_on_lasting_path, path_advice
from hardwon_cli.projects import Checkout, approve, is_approved
from hardwon_reflect.changes import Plan, read_file, shown
from hardwon_reflect.journal import Journal
from hardwon_reflect.workspace.folders import journal_for


class InstallResult(NamedTuple):
    """What was done, or on a dry run what would be."""

    plan: Plan
    to_do: list[str]  # what is left for the user
    approves: bool = False  # the project was not approved before


def install(installer: Installer, checkout: Checkout, *, dry_run: bool = False) -> InstallResult:
    site = Site.of(checkout)
    approves = not is_approved(checkout.project)
    plan = _carry_out(lambda: plan_install(installer, site), journal_for(site.tree), dry_run)
    if not dry_run:
        approve(checkout.project)

    to_do, title = [], installer.agent.title
    if not is_on_lasting_path():
        to_do.append(f"Put hardwon on PATH, where {title} looks for it: {path_advice()}.")
    to_do += [" ".join(obstacle) for obstacle in installer.version_obstacles()]
    to_do += installer.limits(site)
    for part in parts_at(installer, site):
        to_do += [" ".join(twice) for twice in served_twice(part, site)]
        if flaw := part.flaw(read_file(part.path) or b""):
            name = shown(part.path, site.tree)
            to_do.append(f"Remove the {flaw} from {name}, or {title} ignores that file.")
    return InstallResult(plan, [*to_do, installer.next_step], approves)


def uninstall(installer: Installer, checkout: Checkout, *, dry_run: bool = False) -> InstallResult:
    site = Site.of(checkout)
    journal = journal_for(site.tree)
    plan = _carry_out(
        lambda: plan_uninstall(installer, site, list(journal.history())), journal, dry_run
    )
    to_do = list(installer.after_uninstall(site, plan))
    if installer.has_plugin(site):
        to_do.append(f"The hardwon plugin is still on in {installer.agent.title}. Remove it there.")
    return InstallResult(plan, to_do)


def _carry_out(make_plan: Callable[[], Plan], journal: Journal, dry_run: bool) -> Plan:
    if dry_run:
        return make_plan()
    with journal.locked():
        plan = make_plan()
        journal.commit(plan)
    return plan
