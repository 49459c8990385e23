"""The Gradio page: the chat, and a tab for each of the team's lists."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI

from assistant.errors import AssistantError, InputError
from assistant.frontends.desk import Desk
from assistant.frontends.web.bridge import events_of
from assistant.frontends.web.chinese import in_language
from assistant.frontends.web.conversation import Conversation, Exchange, shortened
from assistant.frontends.web.rendering import FOLDER, interface_language, render, words
from assistant.reading.limits import MAX_ATTACHMENT_BYTES
from assistant.records import Answer, Checked, Preview
from assistant.retrieval.question import clean_question
from assistant.text.language import language_of

TEAM_TABS = ("overview", "gaps", "answers", "review", "corpus", "evaluation")
_SCRIPTS = ("copying", "page", "conversations", "chat", "team")
_EXAMPLES = 4
_ATTACHMENTS = 4
_UNSENT_UPLOAD_SECONDS = 3600


class Chat:
    """The page's event handlers."""

    def __init__(self, desk: Desk, uploads: Path) -> None:
        self._desk, self._uploads = desk, uploads

    def open(self, saved: Any, former: Any, request: gr.Request) -> list[Any]:
        """`former` is the one conversation that the first release kept."""
        language, conversation = interface_language(request.headers), Conversation.restore(saved)
        say, moved = words(language), Conversation.restore(former).exchanges
        conversation.exchanges += moved
        return [
            self._show(conversation, language, moved),
            gr.update(
                label=say["question"],
                placeholder=say["placeholder"],
                stop_btn=False,
                submit_btn=True,
            ),
            gr.update(value=say["clear"]),
            render("header", language),
            render("toolbar", language),
            *(gr.update(label=say[name]) for name in ("chat", *TEAM_TABS)),
        ]

    def stopped(self, saved: Any, request: gr.Request) -> list[Any]:
        return [
            self._show(Conversation.restore(saved), interface_language(request.headers)),
            _idle(),
        ]

    async def ask(self, message: Any, saved: Any, request: gr.Request) -> AsyncIterator[list[Any]]:
        language, conversation = interface_language(request.headers), Conversation.restore(saved)
        history, exchange = conversation.history, Exchange(question="", is_working=True)
        text, files = str(message.get("text") or ""), message.get("files") or []
        if not (text.strip() or files):
            yield [gr.skip()] * 2
            return

        def view(box: Any = None) -> list[Any]:
            return [self._show(conversation, language, [exchange]), box or gr.skip()]

        try:
            exchange.question = shortened(await asyncio.to_thread(clean_question, text))
            paths = self._uploaded(files)
        except InputError as error:  # It all stays in the box.
            problem = words(language).get(type(error).__name__) or in_language(str(error), language)
            yield [self._show(conversation, language, problem=problem), gr.skip()]
            return
        conversation.exchanges.append(exchange)
        yield view(gr.update(value=None, stop_btn=True, submit_btn=False))
        try:
            attached, problems = await asyncio.to_thread(self._read, paths)
            exchange.error = " ".join(in_language(problem, language) for problem in problems)
            exchange.attachments = [(name, shortened(read)) for name, read in attached]
            if question := "\n".join([text, *(read for _, read in attached)]).strip():
                asking = events_of(self._desk, "page", question, history, usual_language=language)
                async with aclosing(asking) as events:
                    async for event in events:
                        if isinstance(event, Preview | Answer):
                            exchange.take(event.answer if isinstance(event, Preview) else event)
                        elif isinstance(event, Checked):
                            exchange.draft += event.text
                        if not isinstance(event, Answer):
                            yield view() if event else [gr.skip()] * 2
        except AssistantError as error:
            exchange.error = in_language(str(error), language)
        exchange.is_working, exchange.draft = False, ""
        yield view(_idle())

    def _uploaded(self, files: list[Any]) -> list[Path]:
        paths = [Path(str(file.get("path"))).resolve() for file in files]
        if len(paths) > _ATTACHMENTS:
            raise InputError(f"Attach at most {_ATTACHMENTS} files to a question.")
        if not all(path.is_relative_to(self._uploads) and path.is_file() for path in paths):
            raise InputError("An attachment is gone. Attach it again.")
        return paths

    def _read(self, paths: list[Path]) -> tuple[list[tuple[str, str]], list[str]]:
        """Each file's name and text, and what could not be read.

        An upload is deleted at once: it may show secrets.
        """
        contents = [(path.name, path.read_bytes()) for path in paths]
        oldest = time.time() - _UNSENT_UPLOAD_SECONDS
        for path in [*paths, *(p for p in self._uploads.glob("*/*") if p.stat().st_mtime < oldest)]:
            path.unlink(missing_ok=True)
        read, problems = [], []
        for name, data in contents:
            try:
                read.append((name, self._desk.assistant.read_attachment(name, data)))
            except InputError as error:
                problems.append(str(error))
        return read, problems

    def _show(
        self,
        conversation: Conversation,
        language: str,
        new: Sequence[Exchange] = (),
        problem: str = "",
    ) -> str:
        """The browser stores the `new` exchanges."""
        return render(
            "chat",
            language,
            exchanges=conversation.exchanges,
            examples=[] if conversation.exchanges else self._examples(language),
            id=conversation.id,
            new=[exchange.model_dump(mode="json") for exchange in new],
            problem=problem,
            drawing=uuid.uuid4().hex,
        )

    def _examples(self, language: str) -> list[str]:
        with self._desk.assistant.store.snapshot() as snapshot:
            titles = [
                p.title
                for p in snapshot.sample(60)
                if not p.problem_lost and 14 < len(p.title) < 90
            ]
        return sorted(dict.fromkeys(titles), key=lambda title: language_of(title) != language)[
            :_EXAMPLES
        ]


def _idle() -> Any:
    return gr.update(stop_btn=False, submit_btn=True)


def mount_page(app: FastAPI, desk: Desk, uploads: Path) -> None:
    chat = Chat(desk, uploads)
    plain = {"apply_default_css": False, "js_on_load": None}
    with gr.Blocks(title="Support assistant", analytics_enabled=False, fill_width=True) as page:
        former = gr.BrowserState(None, storage_key="support-assistant", secret="support-assistant")
        # The page's scripts fill this in from the browser's storage, as each event is sent.
        saved = gr.Textbox(visible=False)
        header = gr.HTML(**plain)
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Chat", id="chat") as chat_tab:
                toolbar = gr.HTML(**plain)
                transcript = gr.HTML(elem_id="transcript", **plain)
                gr.HTML('<div id="trouble"></div>', **plain)
                with gr.Row(elem_id="composer"):
                    box = gr.MultimodalTextbox(
                        show_label=False,
                        container=False,
                        file_count="multiple",
                        max_lines=8,
                        max_plain_text_length=10**7,
                        autofocus=True,
                        elem_id="question",
                    )
                    clear = gr.Button("", size="sm", scale=0, elem_id="clear")
                    redraw, refresh = (
                        gr.Button("", elem_id=name) for name in ("redraw", "refresh")
                    )
            tabs = {"chat": chat_tab}
            for name in TEAM_TABS:
                with gr.Tab(name.title(), id=name) as tabs[name]:
                    gr.HTML(f'<div class="team" data-tab="{name}"></div>', **plain)
        for name, tab in tabs.items():
            tab.select(None, js=f"() => {{ team.open('{name}') }}")
        private = {
            "api_visibility": "private",
            "show_progress": "hidden",
            "concurrency_limit": None,
            "trigger_mode": "multiple",
        }
        page.load(
            chat.open,
            [saved, former],
            [transcript, box, clear, header, toolbar, *tabs.values()],
            js="(_, former) => [chat.saved(), former]",
            **private,
        ).then(None, js="() => { setTimeout(team.reopen, 100) }")
        # Not preprocessed: Gradio would download an attachment that is given as an address.
        asking = box.submit(
            chat.ask,
            [box, saved],
            [transcript, box],
            js="(message) => [message, chat.saved()]",
            preprocess=False,
            **private,
        )
        box.change(None, box, js="(message) => { chat.attach(message) }")
        for event, before, cancels in (
            (box.stop, "", asking),
            (redraw.click, "", asking),
            (clear.click, "chat.clear(), ", asking),
            (refresh.click, "", None),
        ):
            script = f"() => ({before}chat.saved())"
            event(chat.stopped, saved, [transcript, box], js=script, cancels=cancels, **private)
    scripts = "".join((FOLDER / f"{name}.js").read_text(encoding="utf-8") for name in _SCRIPTS)
    system = ["system-ui", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", "sans-serif"]
    theme = gr.themes.Base(
        primary_hue="teal",
        neutral_hue="slate",
        radius_size="lg",
        font=[gr.themes.Font(name) for name in system],
        font_mono=[
            gr.themes.Font(name) for name in ("ui-monospace", "Menlo", "Consolas", "monospace")
        ],
    )
    gr.mount_gradio_app(
        app,
        page.queue(api_open=False, max_size=4 * desk.assistant.settings.queue),
        "/",
        theme=theme,
        css_paths=[FOLDER / "page.css", FOLDER / "team.css"],
        head=f"<script>(() => {{{scripts}}})()</script>",
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        pwa=False,
        mcp_server=False,
        show_error=False,
        max_file_size=MAX_ATTACHMENT_BYTES,
    )
