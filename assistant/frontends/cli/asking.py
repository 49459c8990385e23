"""`ask`, `chat` and `search`."""

import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from assistant.errors import InputError
from assistant.frontends.cli.console import console, print_json
from assistant.frontends.cli.options import (
    DeadlineOption,
    IndexOption,
    JsonOption,
    LanguageOption,
    ModelOption,
    SourcesOption,
    StrictnessOption,
    open_assistant,
    open_desk,
)
from assistant.records import Turn

if TYPE_CHECKING:
    from assistant.api import Assistant

QuestionArgument = Annotated[
    str, typer.Argument(help="A question or an error; - reads standard input.")
]


def _question(argument: str) -> str:
    from assistant.reading.decoding import decode
    from assistant.reading.entries import Unreadable
    from assistant.retrieval.question import MAX_QUESTION_BYTES, TOO_LONG

    if argument != "-":
        return argument
    data = sys.stdin.buffer.read(MAX_QUESTION_BYTES + 1)
    if len(data) > MAX_QUESTION_BYTES:
        raise InputError(TOO_LONG)
    try:
        return decode(data)
    except Unreadable as reason:
        raise InputError(f"Standard input is {reason}.") from None


def _attached(path: Path, assistant: "Assistant") -> str:
    from assistant.models.ocr import is_image
    from assistant.reading.limits import MAX_ATTACHMENT_BYTES

    try:
        with path.open("rb") as file:
            data = file.read(MAX_ATTACHMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name.") from None
    text = assistant.read_attachment(path.name, data)
    if is_image(data):
        print(f"Read from {path.name}:\n{text}\n", file=sys.stderr)
    return text


def ask(
    question: QuestionArgument = "",
    attach: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A screenshot or a log file.")
    ] = None,
    as_json: JsonOption = False,
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
    sources: SourcesOption = None,
    language: LanguageOption = None,
) -> None:
    """Answer a question, with citations."""
    text = _question(question)
    desk = open_desk(index=index, model=model, deadline=deadline, strictness=strictness)
    text = "\n".join([text, *(_attached(path, desk.assistant) for path in attach or ())])
    sources = desk.assistant.sources_named(sources)
    if as_json:
        print_json(desk.ask("terminal", text, sources=sources, language=language).to_dict())
    else:
        from assistant.frontends.cli.display import show_events

        show_events(desk.stream("terminal", text, sources=sources, language=language), console())


def chat(
    index: IndexOption = None,
    model: ModelOption = None,
    deadline: DeadlineOption = None,
    strictness: StrictnessOption = None,
) -> None:
    """Talk in the terminal; follow-ups keep their topic."""
    from assistant.frontends.cli.display import show_events

    desk = open_desk(index=index, model=model, deadline=deadline, strictness=strictness)
    out, notices = console(), console(stderr=True)
    notices.print(
        "Ask, or paste an error. /new starts over, Ctrl-C stops an answer, /quit leaves.",
        style="dim",
    )
    history: list[Turn] = []
    read = _line_reader()
    while True:
        try:
            question = read("› ").strip()
        except (EOFError, KeyboardInterrupt):
            return
        if question in ("/quit", "/exit"):
            return
        if question == "/new":
            history = []
        elif question:
            with suppress(KeyboardInterrupt):
                try:
                    answer = show_events(desk.stream("terminal", question, history), out)
                    history += [Turn("user", question), Turn("assistant", answer.text)]
                except InputError as error:
                    notices.print(str(error))
            out.print()


def _line_reader() -> Callable[[str], str]:
    """At a terminal, a pasted log of many lines arrives as one question."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return lambda prompt: input()
    from prompt_toolkit import PromptSession

    session: PromptSession[str] = PromptSession()
    return session.prompt


def search(
    question: QuestionArgument,
    as_json: JsonOption = False,
    index: IndexOption = None,
    sources: SourcesOption = None,
) -> None:
    """List the best passages for a question, and why each ranks where it does."""
    from assistant.retrieval.weights import weights

    text = _question(question)
    assistant = open_assistant(index=index, model="none")
    retrieval = assistant.retrieve(text, sources=assistant.sources_named(sources))
    weight = weights("ranking")
    rows: list[dict[str, Any]] = [
        hit.to_dict()
        | {
            "why": {
                name: round(weight[name] * value, 2)
                for name, value in hit.signals.items()
                if name in weight
            },
            "matched": list(hit.matched),
            "copies": [copy.file for copy in hit.copies],
        }
        for hit in retrieval.hits
    ]
    if as_json:
        print_json(rows)
        return
    out = console()
    for rank, row in enumerate(rows, 1):
        out.print(f"{rank:>2}. {row['title'][:120]}", style="bold", soft_wrap=True)
        places = ", also in ".join([f"{row['file']}:{row['lines'][0]}", *row["copies"]])
        points = " ".join(
            f"{name} {value:+.1f}" for name, value in row["why"].items() if abs(value) >= 0.05
        )
        for line in (
            f"{places} · {row['trust']}",
            f"score {row['score']:.1f} = {points}",
            f"words: {' '.join(row['matched']) or 'none'}",
        ):
            out.print(f"    {line}", style="dim", soft_wrap=True)
    decision = retrieval.decision
    out.print(f"\nThe gate says {decision.status.value} (confidence {decision.confidence:.2f}).")
