"""The one object that programs and every front end use."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from assistant.answering.choosing import quote_for
from assistant.answering.rendering import render
from assistant.answering.verifier import Verifier
from assistant.errors import InputError, TooLargeError
from assistant.models.acts import ActReader
from assistant.models.choice import check_name, find_gguf
from assistant.models.encoders import Embedder, OnnxChecker, OnnxEmbedder, OnnxReranker, Reranker
from assistant.models.ocr import is_image, read_image
from assistant.models.on_device import DeviceEmbedder
from assistant.models.runner import ChatRunner, Remote
from assistant.reading.decoding import decode
from assistant.reading.entries import Unreadable
from assistant.reading.limits import MAX_ATTACHMENT_BYTES
from assistant.records import Answer, Event, Hit, Passage, Preview, Progress, Turn
from assistant.retrieval.glossary import Glossary
from assistant.retrieval.retriever import Retrieval, Retriever
from assistant.retrieval.slips import mend_slips
from assistant.settings import FORMER_EMBEDDER, Settings, Source
from assistant.store.contents import Contents
from assistant.store.layered import LayeredStore
from assistant.store.overlay import Overlays
from assistant.store.snapshot import Visible
from assistant.team.in_force import InForce
from assistant.team.ledger import Ledger
from assistant.team.pages import Pages
from assistant.text.language import language_named
from assistant.text.secrets import mask_secrets

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import Runnable

    from assistant.answering.writing import Writer
    from assistant.corpus import Corpus
    from assistant.passages import Judged
    from assistant.store.indexer import IndexReport

_ATTACHED_CHARS = 200_000


class Assistant:
    """Indexes a corpus and answers from it. Models load on first use; threads may share one.

    >>> assistant = Assistant(Settings.load(model="none"))
    >>> assistant.index(["docs/"])
    >>> print(assistant.ask("bazel: Exec format error").text)
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        chat_model: "BaseChatModel | None" = None,
        embedder: Embedder | None = None,
        reranker: Reranker | None = None,
    ) -> None:
        self.settings = settings = settings or Settings.load()
        local = settings.models_dir, settings.threads
        self.embedder: Embedder = embedder or (
            DeviceEmbedder(settings.embedder, settings.device, settings.models_dir)
            if settings.device
            else OnnxEmbedder(settings.embedder, *local)
        )
        self.reranker = reranker or (
            None if settings.reranker == "none" else OnnxReranker(settings.reranker, *local)
        )
        self.checker = None if settings.checker == "none" else OnnxChecker(settings.checker, *local)
        self.acts = ActReader(*local)
        self.verifier = Verifier(self.embedder, self.checker)
        self.ledger = Ledger(settings.workspace / "data", settings.keep_days)
        self.pages = Pages(self.ledger.database, settings)
        glossary = Glossary(settings.workspace / "glossary.toml")
        former = OnnxEmbedder(FORMER_EMBEDDER, *local)
        team = InForce(self.ledger.database).state
        overlays = Overlays(settings.index_dir, team, [former, self.embedder], self.acts)
        self.store = LayeredStore(settings.index_dir, self.embedder.name, overlays)
        self.retriever = Retriever(
            self.store,
            self.embedder,
            self.reranker,
            glossary,
            settings.strictness,
            former,
            self.acts,
        )
        self.runner: ChatRunner | None = None
        if chat_model is not None:
            self.runner = ChatRunner(lambda: chat_model)
        elif settings.model_is_remote:
            self.runner = ChatRunner(self._connect, Remote(settings.model_requests))
        elif settings.model != "none":
            check_name(settings.model)
            self.runner = ChatRunner(self._load_chat_model)

    def index(
        self,
        paths: Sequence[Path | str] = (),
        *,
        rebuild: bool = False,
        progress: Progress | None = None,
    ) -> "IndexReport":
        """Makes the index mirror `paths`; without any, those of last time or the workspace's."""
        return self._corpus.index(paths, rebuild, progress)

    def sync(self, *, progress: Progress | None = None) -> "IndexReport":
        """Fetches the repositories and live sources, and then indexes."""
        return self._corpus.sync(progress)

    def add(self, *sources: Source, progress: Progress | None = None) -> "IndexReport":
        """Lists the sources in assistant.toml, and indexes them."""
        return self._corpus.add(sources, progress)

    def remove(self, name: str, *, progress: Progress | None = None) -> "IndexReport":
        """Takes a source off the list and out of the index. Its own files stay where they are."""
        return self._corpus.remove(name, progress)

    def inspect(self, path: Path | str) -> "list[tuple[str, Judged | str]]":
        """By name, how each file there is read and trusted, or why it is set aside."""
        return list(self._corpus.inspect(path))

    def contents(self) -> Contents:
        with self.store.snapshot() as snapshot:
            return snapshot.contents()

    def passages(self) -> list[Passage]:
        """Everything in the index, rejected replies too."""
        with self.store.snapshot() as snapshot:
            return list(snapshot.each_passage())

    def setup(self) -> str:
        """Differs whenever the same question might get another answer."""
        with self.store.snapshot() as snapshot:
            return f"{snapshot.generation} {self.settings.model_dump_json()}"

    def read_attachment(self, name: str, data: bytes) -> str:
        """The text of a screenshot or a log file, secrets masked, to be sent with a question."""
        if len(data) > MAX_ATTACHMENT_BYTES:
            raise TooLargeError(
                f"{name} is over {MAX_ATTACHMENT_BYTES // 10**6} MB. Send a part of it."
            )
        if is_image(data):
            text = read_image(name, data)
            with self.store.snapshot() as snapshot:
                text = mask_secrets(mend_slips(text, snapshot.knows))
        else:
            try:
                # A long log is read from its end, where the error is.
                text = mask_secrets(decode(data)[-_ATTACHED_CHARS:])
            except Unreadable as reason:
                raise InputError(f"{name} is {reason}, or attach a PNG or JPEG picture.") from None
        if not text.strip():
            raise InputError(f"No text was found in {name}. Paste the error as text.")
        return text.strip()

    def sources_named(self, names: Sequence[str] | None) -> list[str] | None:
        """What `retrieve` takes for sources or folders that a person names. None for no limit."""
        if not names:
            return None
        with self.store.snapshot() as snapshot:
            return snapshot.sources_named([names] if isinstance(names, str) else names)

    def search(
        self, question: str, history: Sequence[Turn] = (), *, sources: Sequence[str] | None = None
    ) -> tuple[Hit, ...]:
        """The ten best passages, of any trust and whether or not they answer the question."""
        return self.retrieve(question, history, sources=self.sources_named(sources)).hits

    def retrieve(
        self,
        question: str,
        history: Sequence[Turn] = (),
        *,
        visible: Visible | None = None,
        sources: Sequence[str] | None = None,
        language: str | None = None,
        usual_language: str | None = None,
    ) -> Retrieval:
        """What the message does, the ranked passages, and the gate's decision on them.

        `usual_language` is the reply's until the asker's own words show another.
        """
        chosen = language_named(language)
        found = self.retriever.retrieve(question, history, visible, sources, usual_language)
        return (
            replace(found, question=replace(found.question, language=chosen)) if chosen else found
        )

    def ask(
        self,
        question: str,
        history: Sequence[Turn] = (),
        *,
        deadline: float | None = None,
        sources: Sequence[str] | None = None,
        language: str | None = None,
    ) -> Answer:
        """`retrieve` takes the message through conversation, retrieval and the gate; `respond`
        through the extract, the model and the verifier, and renders the answer."""
        *_, answer = self.stream(
            question, history, deadline=deadline, sources=sources, language=language
        )
        assert isinstance(answer, Answer)
        return answer

    def stream(
        self,
        question: str,
        history: Sequence[Turn] = (),
        *,
        deadline: float | None = None,
        sources: Sequence[str] | None = None,
        language: str | None = None,
    ) -> Iterator[Event]:
        """Yields the quote, then checked sentences, then the final answer.

        `deadline` is the model's time in seconds: 0 for no limit, None for the setting.
        `sources` limits the search, and `language` is the reply's: "zh" or "en".
        """
        found = self.retrieve(
            question, history, sources=self.sources_named(sources), language=language
        )
        yield from self.respond(found, deadline=deadline)

    def respond(
        self,
        retrieval: Retrieval,
        *,
        deadline: float | None = None,
        cancel: threading.Event | None = None,
        write: bool = True,
    ) -> Iterator[Event]:
        """The second half of `stream`, for a caller who has called `retrieve`.

        Without `write`, or once another thread sets `cancel`, the quote is the answer.
        """
        started = time.perf_counter()
        seconds, contact, written = {"retrieval": retrieval.seconds}, self.settings.contact, None
        quote = quote_for(retrieval)
        if write and quote.parts and self.runner and not self.runner.has_failed:
            yield Preview(replace(render(retrieval, quote), seconds=dict(seconds)))
            allowed = self.settings.deadline if deadline is None else deadline
            written = yield from self._writer.write(retrieval.question, quote, allowed, cancel)
            seconds["writing"] = time.perf_counter() - started
        answer = render(retrieval, quote, written, contact)
        yield replace(answer, seconds=seconds | {"total": sum(seconds.values())})

    def as_retriever(self) -> "BaseRetriever":
        """A LangChain retriever of the trusted passages that pass the gate."""
        from assistant.langchain_adapters import TrustedRetriever

        return TrustedRetriever(retrieve=self.retrieve)

    def as_runnable(self) -> "Runnable[str | dict[str, Any], Answer]":
        """A LangChain runnable from a question, or `{question, history}`, to an `Answer`."""
        from assistant.langchain_adapters import answering_runnable

        return answering_runnable(self.ask)

    @cached_property
    def _corpus(self) -> "Corpus":
        from assistant.corpus import Corpus  # A question needs none of the readers.

        return Corpus(self.settings, self.embedder, self.ledger, self.acts, self.store)

    @cached_property
    def _writer(self) -> "Writer":
        from assistant.answering.writing import Writer  # LangChain takes a second to import.

        assert self.runner is not None
        return Writer(
            self.runner,
            self.verifier,
            lambda language: self.settings.locate(f"prompts/answer.{language}.md"),
            self.settings.context_tokens,
            self.settings.answer_tokens,
        )

    def _connect(self) -> "BaseChatModel":
        from assistant.models.server import connect

        return connect(self.settings)

    def _load_chat_model(self) -> "BaseChatModel":
        settings = self.settings
        path = find_gguf(settings.model, settings.models_dir)
        from assistant.models.chat import LlamaChat

        return LlamaChat(
            path=path,
            context_tokens=settings.context_tokens,
            answer_tokens=settings.answer_tokens,
            threads=settings.threads,
            gpu_layers=settings.gpu_layers,
        )
