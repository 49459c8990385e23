"""Looks for what would keep the assistant from answering. It downloads and changes nothing."""

import os
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from assistant.answering.thinking import visible
from assistant.api import Assistant
from assistant.errors import AssistantError, InputError, StoreError
from assistant.frontends.bots.running import checked_platform
from assistant.models.choice import SMALLEST_MODEL, describe, is_stand_in, local_gguf
from assistant.models.encoders import OnnxEncoder
from assistant.models.on_device import DeviceEmbedder
from assistant.settings import Settings, Source
from assistant.sources.git import Checkout
from assistant.sources.listing import named
from assistant.sources.remote import is_fetched
from assistant.store.schema import connect, is_built, is_outdated, read_meta
from assistant.store.snapshot import Store
from assistant.store.vectors import has_whole_file
from assistant.team.schema import checked
from assistant.workspace import Workspace

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

_LITTLE_SPACE = 500_000_000
_TRIAL_QUESTION = "The loader hangs on start. What do I set?"
_TRIAL_SOURCE = "Set `pool_size=8`, and the loader no longer hangs on start."


@dataclass(frozen=True)
class Finding:
    subject: str
    state: Literal["ok", "warning", "fault"]
    detail: str
    """Of a warning or a fault, the cause and the cure."""


class _Warning(AssistantError):
    """It answers all the same."""


def check_up(offline: bool, **overrides: Any) -> Iterator[Finding]:
    try:
        settings = Settings.load(**overrides)
        assistant = Assistant(settings.model_copy(update={"model": "none"}))
        sources = named(settings.workspace_sources())
    except AssistantError as error:
        yield Finding("settings", "fault", str(error))
        return
    checks: dict[str, Callable[[], str]] = {
        "settings": partial(_settings, settings),
        **{f"source {source.name}": partial(_source, source) for source in sources},
        "index": partial(_index, assistant),
        "disk": partial(_disk, settings),
        "team data": partial(_team_data, assistant.ledger.database.path),
        "embedder": partial(_encoder, assistant.embedder),
        "reranker": partial(_encoder, assistant.reranker),
        "checker": partial(_encoder, assistant.checker),
        "chat model": partial(_chat_model, settings, offline),
        **{
            f"{name} bot": partial(_bot, name, settings, offline)
            for name in ("dingtalk", "slack", "feishu")
        },
    }
    for subject, check in checks.items():
        try:
            yield Finding(subject, "ok", check())
        except AssistantError as error:
            yield Finding(
                subject, "warning" if isinstance(error, _Warning) else "fault", str(error)
            )


def _settings(settings: Settings) -> str:
    from assistant.answering.prompt import load_template

    for language in ("en", "zh"):
        load_template(settings.locate(f"prompts/answer.{language}.md"))
    known = {f"ASSISTANT_{name.upper()}" for name in (*Settings.model_fields, "cache_dir")}
    if unknown := sorted(
        n for n in os.environ if n.upper().startswith("ASSISTANT_") and n.upper() not in known
    ):
        raise _Warning(f"{unknown[0]} is no setting, and is ignored. Check its spelling.")
    path = Workspace(settings.workspace).settings_file
    return str(path) if path.exists() else f"the defaults, in the workspace {settings.workspace}"


def _source(source: Source) -> str:
    if source.service:
        if not is_fetched(source):
            raise _Warning("It has not been fetched. Run `assistant sync`.")
        if source.token_variable and not os.environ.get(source.token_variable):
            raise _Warning(f"{source.token_variable} is not set, so it cannot be synced. Set it.")
        return source.remote
    if not source.git:
        if not os.access(source.path, os.R_OK):
            raise InputError(
                f"{source.path} is missing or cannot be read. Restore it, or run `assistant remove {source.name}`."
            )
        return str(source.path)
    if shutil.which("git") is None:
        raise InputError("git is not installed. Install it.")
    if (checkout := Checkout.of(source)) is None:
        raise _Warning("It has not been fetched. Run `assistant sync`.")
    if gone := [inner for inner in source.paths if not (source.path / inner).exists()]:
        raise InputError(
            f"{gone[0]} is no longer in the repository. Correct `paths` in assistant.toml."
        )
    return f"{source.git} at {checkout.commit[:10]}"


def _index(assistant: Assistant) -> str:
    folder = assistant.settings.index_dir
    if not is_built(folder):
        raise _Warning(f"There is none in {folder} yet. Run `assistant index`.")
    with Store(folder, assistant.embedder.name).snapshot() as snapshot:
        contents = snapshot.contents()
    with connect(folder) as database:
        if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise StoreError(f"The index in {folder} is damaged. Run `assistant index --rebuild`.")
        meta = read_meta(database)
    if not meta["parts"]:
        raise _Warning("It holds nothing to answer from. Run `assistant add PATH`.")
    if is_outdated(folder):
        raise _Warning("It answers, but is of the former format. `assistant sync` moves it over.")
    if not has_whole_file(folder, meta["generation"]):
        raise _Warning("Its vector file is missing or damaged. `assistant index` rebuilds it.")
    aside = (
        f"; {len(contents.set_aside)} set aside, see `assistant status`"
        if contents.set_aside
        else ""
    )
    return f"{sum(contents.passages.values())} passages from {contents.files} files{aside}"


def _team_data(path: Path) -> str:
    if not path.exists():
        return "none yet"
    return f"{checked(path)} decisions"


def _disk(settings: Settings) -> str:
    folder = next(
        path for path in (settings.index_dir, *settings.index_dir.parents) if path.exists()
    )
    if not os.access(folder, os.W_OK):
        raise _Warning(
            f"{folder} cannot be written, so the index cannot be updated. Check its permissions."
        )
    free = shutil.disk_usage(folder).free
    if free < _LITTLE_SPACE:
        raise _Warning(f"Only {free // 10**6} MB are free in {folder}. Free some space.")
    return f"{free / 1e9:.0f} GB free"


def _encoder(encoder: object) -> str:
    if isinstance(encoder, DeviceEmbedder):
        return f"{encoder.name}, through sentence-transformers; not tried"
    if not isinstance(encoder, OnnxEncoder):
        return "none"
    if not encoder.folder.is_dir():
        raise _Warning(f"{encoder.name} is not on this machine yet. Run `assistant download`.")
    encoder.load()
    return encoder.name


def _chat_model(settings: Settings, offline: bool) -> str:
    if settings.model == "none":
        return "none: answers are quoted"
    if settings.model_is_remote:
        return settings.model if offline else _model_server(settings)
    path = local_gguf(settings.model, settings.models_dir)
    if path is None:
        raise _Warning(
            f"{describe(settings.model)} is not on this machine yet. Run `assistant download`, "
            'or set `model = "none"` for quoted answers.'
        )
    if is_stand_in(path, settings.model):
        raise _Warning(
            f"{describe(settings.model)} is not on this machine, so the smaller {SMALLEST_MODEL} "
            "writes. Run `assistant download` to try again."
        )
    from assistant.models.chat import LlamaChat

    return _judged(
        _reply_of(LlamaChat(path=path, context_tokens=2048, answer_tokens=80), settings), str(path)
    )


def _model_server(settings: Settings) -> str:
    from assistant.models.server import connect, explained

    model = connect(settings)
    with explained():
        reply = _reply_of(model, settings)
    return _judged(reply, settings.model)


def _reply_of(model: "BaseChatModel", settings: Settings) -> str:
    from assistant.answering.prompt import load_template

    template = load_template(settings.locate("prompts/answer.en.md"))
    messages = template.format_messages(question=_TRIAL_QUESTION, sources=f"[1] {_TRIAL_SOURCE}")
    return visible("".join(chunk.text for chunk in model.stream(messages)))[0].strip()


def _judged(reply: str, name: str) -> str:
    if not reply:
        raise _Warning(
            f"{name} writes nothing but thoughts, so answers will be quoted. "
            "Turn its thinking off, or choose another `model`."
        )
    if "pool_size" not in reply:
        raise _Warning(
            f"{name} did not pass on a one-line fix, so most answers will be quoted. Choose another `model`."
        )
    return f"{name} writes answers"


def _bot(name: str, settings: Settings, offline: bool) -> str:
    if name not in settings.model_fields_set and not any(
        v.startswith(f"{name.upper()}_") for v in os.environ
    ):
        return "not set up"
    checked_platform(name, settings, call=not offline)
    return "its credentials are set" if offline else "its credentials are accepted"
