"""`hardwon demo`."""

from typing import TYPE_CHECKING, Annotated

import typer

from hardwon_cli.commands import lessons, reflect
from hardwon_cli.commands.output import AsJson, emit, emit_json

if TYPE_CHECKING:
    from hardwon_cli.demo.tour import Tour


def demo(
    ui: Annotated[bool, typer.Option("--ui", help="Show the sample data in a browser.")] = False,
    no_open: Annotated[
        bool, typer.Option("--no-open", help="With --ui, only print the address.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run the whole loop on made-up sessions, in a scratch folder. Your files are not touched.

    Example: hardwon demo
    """
    from hardwon_cli.demo.tour import tour

    with tour() as done:
        if ui:
            from hardwon_cli.panel.server import serve

            serve(done.project, done.scope, open_browser=not no_open, is_demo=True)
        elif as_json:
            measured = lessons.document(done.lessons, done.project)["lessons"]
            emit_json(
                {
                    **reflect.document(done.lookback),
                    "lessons": measured,
                    "context": done.context,
                    "denial": done.denial,
                }
            )
        else:
            _print(done)


def _print(done: "Tour") -> None:
    from hardwon_cli.commands.findings import print_findings
    from hardwon_cli.demo.story import NEXT_MISTAKE, NEXT_TASK, SINCE
    from hardwon_cli.review import cards

    def command(comment: str, line: str) -> None:
        emit(f"\n# {comment}", style="dim")
        emit(f"$ hardwon {line}", style="bold magenta")

    emit("The sessions are made up, and are kept in a scratch folder. The analysis is real.")
    command("Where did the agents struggle, and what would have spared them?", "reflect --top 3")
    print_findings(done.lookback, None)

    lesson, drafts = done.accepted.lesson, done.lookback.analysis.drafts
    command("Decide on each draft with one key.", "reflect review")
    for number, draft in enumerate(drafts, 1):
        if lesson and lesson.draft == draft.id:
            cards.print_card(draft, draft.rule, number, len(drafts))
    cards.print_changes(done.accepted, done.project)
    cards.print_keys(cards.KEYS.keys() - {"u"})
    emit(f"Your choice: a\nSaved lesson {done.accepted.id}.")

    command(f"{len(SINCE)} sessions later: did it help?", "reflect lessons")
    lessons.print_overview(done.lessons, done.project)

    command(
        "A rule can be ignored. Switch on its guard.", f"reflect lesson guard {done.accepted.id}"
    )
    emit(f"An agent now sends `{NEXT_MISTAKE}`, and gets this in place of the result:")
    emit(done.denial, style="yellow")

    command(
        "With hooks installed, this is what an agent hears before a task.", f'context "{NEXT_TASK}"'
    )
    emit(done.context)
    emit("\nNow try yours: run `hardwon reflect` in a project.", style="bold")
