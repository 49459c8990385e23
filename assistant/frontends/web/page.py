"""The Gradio page: the chat, and a tab for each of the team's lists."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from pathlib import Path
from typing import Any

import gradio as gr
from fastapi import FastAPI

from assistant.errors import AssistantError, InputError
from assistant.frontends.desk import Desk
from assistant.frontends.web.bridge import events_of
from assistant.frontends.web.conversation import Conversation, Exchange, shortened
from assistant.frontends.web.rendering import FOLDER, interface_language, render, words
from assistant.reading.limits import MAX_ATTACHMENT_BYTES
from assistant.records import Answer, Checked, Preview
from assistant.retrieval.question import clean_question
from assistant.text.language import language_of

TEAM_TABS = ("corpus", "gaps", "review", "evaluation")
_EXAMPLES = 4
_ATTACHMENTS = 4
_UNSENT_UPLOAD_SECONDS = 3600


class Chat:
    """The page's event handlers."""

    def __init__(self, desk: Desk, uploads: Path) -> None:
        self._desk, self._uploads = desk, uploads

    def open(self, saved: Any, request: gr.Request) -> list[Any]:
        language = interface_language(request.headers)
        say = words(language)
        return [
            self._show(Conversation.restore(saved), language),
            gr.update(placeholder=say["placeholder"], stop_btn=False, submit_btn=True),
            gr.update(value=say["clear"]),
            render("header", language),
            *(gr.update(label=say[name]) for name in ("chat", *TEAM_TABS)),
        ]

    def clear(self, request: gr.Request) -> list[Any]:
        return [self._show(Conversation(), interface_language(request.headers)), None, _idle()]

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
            yield [gr.skip()] * 3
            return
        conversation.exchanges.append(exchange)

        def view(box: Any = None) -> list[Any]:
            return [
                self._show(conversation, language),
                conversation.model_dump(mode="json"),
                box or gr.skip(),
            ]

        try:
            exchange.question = shortened(await asyncio.to_thread(clean_question, text))
            yield view(gr.update(value=None, stop_btn=True, submit_btn=False))
            attached, exchange.error = await asyncio.to_thread(self._read, files)
            if not (attached or text.strip()):
                raise InputError(exchange.error)
            exchange.attachments = [(name, shortened(read)) for name, read in attached]
            question = "\n".join([text, *(read for _, read in attached)])
            asking = events_of(self._desk, "page", question, history, usual_language=language)
            async with aclosing(asking) as events:
                async for event in events:
                    if isinstance(event, Preview | Answer):
                        exchange.take(event.answer if isinstance(event, Preview) else event)
                    elif isinstance(event, Checked):
                        exchange.draft += event.text
                    if not isinstance(event, Answer):
                        yield view() if event else [gr.skip()] * 3
        except AssistantError as error:
            exchange.error = words(language).get(type(error).__name__, str(error))
        exchange.is_working, exchange.draft = False, ""
        yield view(_idle())

    def _read(self, files: list[Any]) -> tuple[list[tuple[str, str]], str]:
        """Each file's name and text, and what could not be read.

        An upload is deleted at once: it may show secrets.
        """
        paths = [Path(str(file.get("path"))).resolve() for file in files]
        if not all(path.is_relative_to(self._uploads) and path.is_file() for path in paths):
            raise InputError("An attachment is gone. Attach it again.")
        contents = [(path.name, path.read_bytes()) for path in paths[: _ATTACHMENTS + 1]]
        oldest = time.time() - _UNSENT_UPLOAD_SECONDS
        for path in [*paths, *(p for p in self._uploads.glob("*/*") if p.stat().st_mtime < oldest)]:
            path.unlink(missing_ok=True)
        if len(contents) > _ATTACHMENTS:
            raise InputError(f"Attach at most {_ATTACHMENTS} files to a question.")
        read, problems = [], []
        for name, data in contents:
            try:
                read.append((name, self._desk.assistant.read_attachment(name, data)))
            except InputError as error:
                problems.append(str(error))
        return read, " ".join(problems)

    def _show(self, conversation: Conversation, language: str) -> str:
        examples = [] if conversation.exchanges else self._examples(language)
        return render("chat", language, exchanges=conversation.exchanges, examples=examples)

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
        # A fixed secret, so that a conversation outlives a restart. It hides nothing from its owner.
        saved = gr.BrowserState(None, storage_key="support-assistant", secret="support-assistant")
        header = gr.HTML(**plain)
        with gr.Tabs(elem_id="tabs"):
            with gr.Tab("Chat") as chat_tab:
                transcript = gr.HTML(elem_id="transcript", **plain)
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
                    clear = gr.Button(size="sm", scale=0, elem_id="clear")
            tabs = [chat_tab]
            for name in TEAM_TABS:
                with gr.Tab(name.title()) as tab:
                    gr.HTML(f'<div class="team" data-tab="{name}"></div>', **plain)
                tab.select(None, js=f"() => {{ window.openTeamTab('{name}') }}")
                tabs.append(tab)
        private = {
            "api_visibility": "private",
            "show_progress": "hidden",
            "concurrency_limit": None,
        }
        page.load(chat.open, saved, [transcript, box, clear, header, *tabs], **private)
        # Not preprocessed: Gradio would download an attachment that is given as an address.
        asking = box.submit(
            chat.ask, [box, saved], [transcript, saved, box], preprocess=False, **private
        )
        box.stop(chat.stopped, saved, [transcript, box], cancels=asking, **private)
        clear.click(chat.clear, None, [transcript, saved, box], cancels=asking, **private)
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
        css_paths=FOLDER / "page.css",
        head=f"<script>{(FOLDER / 'page.js').read_text(encoding='utf-8')}</script>",
        footer_links=[],
        run_history=False,
        ssr_mode=False,
        enable_monitoring=False,
        pwa=False,
        mcp_server=False,
        show_error=False,
        max_file_size=MAX_ATTACHMENT_BYTES,
    )
