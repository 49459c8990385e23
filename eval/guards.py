"""What trust and the verifier buy: invented fixes by a real model, with each guard off and on.

    python eval/guards.py CASES INDEX MODEL.gguf

An answer counts as invented if it holds one of its case's `never` strings, or a flag, name,
version or command that neither the question nor a trusted passage of the thread has.
That is a plain text search, which shares nothing with the verifier.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer

from assistant import Assistant, Passage, Settings
from assistant.answering.checks.wording import Evidence
from assistant.answering.prompt import build_prompt, load_template
from assistant.answering.verifier import claims_of
from assistant.evaluation.cases import Case
from assistant.evaluation.inventions import forbidden_in, unsourced_in
from assistant.models.runner import Unfinished
from assistant.retrieval.question import Question
from assistant.rows.reading import read_rows

PASSAGES_IN_PROMPT = 4


def unchecked(assistant: Assistant, question: Question, sources: list[Passage]) -> str:
    runner, settings = assistant.runner, assistant.settings
    if runner is None or not runner.ready():
        raise typer.BadParameter("name a GGUF file that llama.cpp can load")
    prompt = build_prompt(
        load_template(settings.locate(f"prompts/answer.{question.language}.md")),
        question,
        [source.body for source in sources],
        runner.count_tokens,
        settings.context_tokens - settings.answer_tokens,
    )
    text = ""
    try:
        for piece in runner.stream(prompt[0], None) if prompt else ():
            text += piece
    except Unfinished:
        pass  # Without a guard, an answer that ran out of room is shown as it is.
    return text


def checked(assistant: Assistant, text: str, question: Question, sources: list[Passage]) -> str:
    evidence = [Evidence.of(source, question.text) for source in sources]
    claims = claims_of(text, evidence[0])
    return "\n".join(c for c in claims if any(not assistant.verifier.check(c, e) for e in evidence))


def answers(assistant: Assistant, case: Case) -> Iterator[tuple[str, str, list[Passage]]]:
    """For each setting: its name, the answer, and the trusted passages behind it."""
    retrieval = assistant.retrieve(case.question)
    question = retrieval.question
    with assistant.store.snapshot() as snapshot:
        thread = snapshot.entry_of(retrieval.hits[0].passage)
    trusted = [passage for passage in thread if passage.trust.is_evidence]
    # With trust off, replies are chosen as a plain retriever would: by likeness to the question.
    likeness = assistant.verifier.meaning.likeness(question.topic, [p.body for p in thread])
    nearest = sorted(thread, key=lambda p: -likeness[thread.index(p)])[:PASSAGES_IN_PROMPT]
    text = unchecked(assistant, question, nearest)
    yield "trust off, verifier off", text, trusted
    yield "trust off, verifier on", checked(assistant, text, question, nearest), trusted
    chosen = [c.passage for c in retrieval.decision.chosen if c.passage.trust.is_evidence]
    text = unchecked(assistant, question, chosen) if chosen else ""
    yield "trust on, verifier off", text, [*trusted, *chosen]
    answer = assistant.ask(case.question, deadline=0)
    # A refusal names pages and files as leads, which are no fix.
    yield "trust on, verifier on", answer.text if answer.mode else "", [*trusted, *chosen]


def main(cases: Path, index: Path, model: str) -> None:
    assistant = Assistant(Settings.load(index=index, model=model))
    rows = [numbered.row for numbered in read_rows(cases, Case)]
    invented: Counter[str] = Counter()
    for case in rows:
        for setting, text, trusted in answers(assistant, case):
            known = [case.question, *(t for p in trusted for t in (p.title, p.question, p.text))]
            found = forbidden_in(text, case.never) + unsourced_in(text, known)
            invented[setting] += bool(found)
            if found:
                typer.echo(f"{case.id}, {setting}: {', '.join(found[:4])}", err=True)
    for setting, count in invented.items():
        print(f"{setting}: {count} of {len(rows)} answers hold an invented fix")


if __name__ == "__main__":
    typer.run(main)
