"""A chat model on a server that speaks OpenAI's protocol: vLLM, llama.cpp's server, Ollama."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from urllib.parse import unquote, urlsplit

import openai
from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel

from assistant.errors import ModelError
from assistant.settings import Settings
from assistant.text.hosts import is_loopback

_CONNECT_SECONDS = 3
# Thinking is on by default, and would use up `answer_tokens`.
_FOR_TEMPLATES: dict[str, Any] = {"chat_template_kwargs": {"enable_thinking": False}}
_FOR_OLLAMA: dict[str, Any] = {"reasoning_effort": "none"}


def connect(settings: Settings) -> BaseChatModel:
    """`model` is the server's address. After a `#` it names the model; else the first listed is used."""
    address = urlsplit(settings.model)
    url = f"{address.scheme}://{address.netloc}{address.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}"
    # Never OPENAI_API_KEY: that is for another host.
    key = settings.model_key.get_secret_value() if settings.model_key else "none"
    timeout = openai.Timeout(
        settings.model_timeout, connect=min(settings.model_timeout, _CONNECT_SECONDS)
    )
    http = openai.DefaultHttpxClient(
        trust_env=not is_loopback(address.hostname or ""), follow_redirects=False
    )
    client = openai.OpenAI(
        base_url=url, api_key=key, timeout=timeout, max_retries=0, http_client=http
    )
    name = unquote(address.fragment) or _first_model(client)
    model = init_chat_model(
        name,
        model_provider="openai",
        base_url=url,
        api_key=lambda: key,
        root_client=client,
        client=client.chat.completions,
        temperature=0,
        use_responses_api=False,
        stream_usage=False,
    )
    # `max_tokens` is the name that every server knows. A strict one refuses a switch that it does not.
    first, *others = (
        model.model_copy(update={"extra_body": {"max_tokens": settings.answer_tokens, **switches}})
        for switches in (_FOR_TEMPLATES | _FOR_OLLAMA, _FOR_TEMPLATES, {})
    )
    refusals = (openai.BadRequestError, openai.UnprocessableEntityError)
    return cast(BaseChatModel, first.with_fallbacks(others, exceptions_to_handle=refusals))


def _first_model(client: openai.OpenAI) -> str:
    with explained():
        return str(client.models.list().data[0].id)


@contextmanager
def explained() -> Iterator[None]:
    """Names the cause without the server's own words, which may repeat the key or the question."""
    try:
        yield
    except Exception as error:  # A broken stream raises the HTTP library's errors too.
        status = getattr(error, "status_code", None)
        if status in (401, 403):
            cause = "refuses the key. Set ASSISTANT_MODEL_KEY"
        elif status == 404:
            cause = "knows no such address or model. Give `model` as http://HOST:PORT/v1#NAME"
        elif status in (400, 413, 422):
            cause = f"refused the request ({status}). Check that its context holds `context_tokens`"
        elif status:
            cause = f"answered {status}. See its log"
        elif "Timeout" in type(error).__name__:
            cause = "did not answer in time. Check it, or raise `model_timeout`"
        else:
            cause = (
                "cannot be reached, or broke off. Check that it runs, and the address in `model`"
            )
        raise ModelError(f"The model server {cause}.") from None
