"""Shows an answer at a terminal, or as plain Markdown in a pipe."""

from collections.abc import Iterator
from itertools import groupby

from rich.console import Console, Group
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner

from assistant.answering.messages import say
from assistant.frontends.markdown import answer_parser
from assistant.records import Answer, Checked, Event, Mode, Preview, Status
from assistant.text.markup import FENCE, fenced_lines


def show_events(events: Iterator[Event], out: Console) -> Answer:
    """At a terminal the quote shows at once, and the checked sentences follow as they come."""
    first = next(events)
    if not (out.is_terminal and isinstance(first, Preview)):
        *_, answer = first, *events
        assert isinstance(answer, Answer)
        _show(answer, out)
        return answer
    answer, written = first.answer, ""
    _show(answer, out)
    out.print()
    spinner = Spinner("dots", say("writing", answer.language), style="dim")
    with Live(spinner, console=out, transient=True, refresh_per_second=4) as live:
        for event in events:
            if isinstance(event, Checked):
                written += event.text
                live.update(Group(_markdown(written), spinner))
            elif isinstance(event, Answer):
                answer = event
    if answer.mode is Mode.WRITTEN:
        out.rule(say("written", answer.language), style="dim")
        _show(answer, out)
    else:
        out.print(say("quote_stands", answer.language), *_withheld_note(answer), style="dim")
    return answer


def _markdown(text: str) -> Markdown:
    rendered = Markdown(text, code_theme="ansi_dark", inline_code_theme="ansi_dark")
    # Rich drops HTML, and with it the <placeholders> of a command.
    rendered.parsed = answer_parser().parse(text)
    return rendered


def _print_markdown(text: str, out: Console) -> None:
    """Code is left for the terminal to wrap, so that a long command can be copied whole."""
    lines = text.split("\n")
    runs = groupby(zip(lines, fenced_lines(lines), strict=True), key=lambda pair: pair[1])
    for is_code, run in runs:
        block = [line for line, _ in run if not (is_code and FENCE.match(line))]
        if is_code:
            out.print("", *block, "", sep="\n", style="cyan", soft_wrap=True)
        elif any(block):
            out.print(_markdown("\n".join(block)))


def _show(answer: Answer, out: Console) -> None:
    if out.is_terminal:
        _print_markdown(answer.text, out)
    else:
        print(answer.text)
    lines = ["", say("sources", answer.language)] if answer.citations else []
    for citation in answer.citations:
        facts = filter(
            None,
            [
                citation.place,
                "maintainer" if citation.standing == "role" else citation.standing,
                citation.date,
                citation.url,
            ],
        )
        lines.append(f"[{citation.n}] {' · '.join(facts)}")
    if answer.left_out and answer.status is Status.ANSWERED:
        lines.append(say("left_out", answer.language, count=len(answer.left_out)))
    for line in [*lines, *_withheld_note(answer)]:
        out.print(line, style="dim", soft_wrap=True)


def _withheld_note(answer: Answer) -> list[str]:
    return [say("withheld", answer.language, count=len(answer.withheld))] if answer.withheld else []
