"""Turns pages into HTML. Whatever a transcript, a lesson or a prompt holds stays text."""

import re
from datetime import date, datetime
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from hardwon_cli.commands.output import printable
from hardwon_cli.lookback.spending import cost_text, left_out
from hardwon_cli.panel.replies import Page
from hardwon_cli.panel.state import PERIODS, PROJECTS
from hardwon_redact import redact
from hardwon_reflect import excerpts, phrases
from hardwon_transcripts.agents.registry import AGENTS

_CODE_SPAN = r"(?s)(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)"


class Renderer:
    """Renders the templates, with links under `root`."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=_visible,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.globals.update(url=self.url, date=date, PERIODS=PERIODS, PROJECTS=PROJECTS)
        self._templates.filters.update(
            agent=lambda name: AGENTS[name].title if name in AGENTS else name,
            compact=phrases.compact,
            cost=cost_text,
            counted=phrases.count,
            day=lambda time: _local(time, "{0.day} {0:%b %Y}"),
            dollars=phrases.dollars,
            duration=_duration,
            figure=format,
            folder_name=lambda path: re.split(r"[\\/]", str(path).rstrip("\\/"))[-1] or str(path),
            hour=lambda time: _local(time, "{0:%H:%M}"),
            left_out=left_out,
            listing=phrases.listing,
            place=lambda path: excerpts.place(str(path)),
            prose=prose,
            redact=redact,
            sentence=lambda text: text[:1].upper() + text[1:],
            signed=signed,
            times=phrases.times,
        )

    def url(self, page: str = "", /, **fields: object) -> str:
        given = {name: value for name, value in fields.items() if value not in ("", None)}
        return f"{self._root}{page}?{urlencode(given, errors='replace')}".removesuffix("?")

    def render(self, page: Page, **common: object) -> str:
        return self._templates.get_template(f"{page.template}.html").render(page.values, **common)


def prose(text: str) -> Markup:
    """Text with its Markdown code spans as `<code>`. No other Markdown or HTML takes effect."""
    html, position = Markup(), 0
    for span in re.finditer(_CODE_SPAN, text):
        code = span[2]
        if code[0] == code[-1] == " " and code.strip():
            code = code[1:-1]
        html += Markup("{}<code>{}</code>").format(text[position : span.start()], code)
        position = span.end()
    return html + escape(text[position:])


def signed(number: float, form: str) -> str:
    """A difference with its sign. One that rounds to zero gets both, to stay a difference."""
    size = format(abs(number), form)
    if size == format(0, form):
        return f"±{size}"
    return ("+" if number > 0 else "\N{MINUS SIGN}") + size


def _visible(value: object) -> object:
    """Direction overrides and the like would let text look other than it is."""
    return type(value)(printable(str(value))) if isinstance(value, str) else value


def _local(time: float | date, form: str) -> str:
    try:
        return form.format(
            time if isinstance(time, date) else datetime.fromtimestamp(time).astimezone()
        )
    except (ValueError, OverflowError, OSError):
        return "unknown"


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
