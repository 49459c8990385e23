"""A GGUF model run by llama.cpp, as a LangChain chat model."""

import threading
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import llama_cpp
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.language_models.chat_models import BaseChatModel, generate_from_stream
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from llama_cpp.llama_chat_format import Jinja2ChatFormatter
from pydantic import PrivateAttr

from assistant.errors import ModelError
from assistant.models.machine import usable_cores
from assistant.models.prompt_cache import PromptCache

_ROLES = {"human": "user", "ai": "assistant"}
_CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n"
)


class _Cancelled(Exception):
    pass


class _InterruptibleLlama(llama_cpp.Llama):
    """Reads a prompt in slices, so that a deadline holds before the first token too."""

    cancel: threading.Event | None = None
    slice_tokens = 64

    def eval(self, tokens: Sequence[int]) -> None:
        for start in range(0, len(tokens), self.slice_tokens):
            if self.cancel and self.cancel.is_set():
                raise _Cancelled
            super().eval(tokens[start : start + self.slice_tokens])


class LlamaChat(BaseChatModel):
    """Greedy decoding on all cores, and on the GPU where the build has one."""

    path: Path
    context_tokens: int = 4096
    answer_tokens: int = 320
    threads: int | None = None
    gpu_layers: int = -1

    _llama: _InterruptibleLlama = PrivateAttr()
    _cache: PromptCache = PrivateAttr()
    _formatter: Jinja2ChatFormatter = PrivateAttr()
    _lock: threading.Lock = PrivateAttr(default_factory=threading.Lock)

    def model_post_init(self, context: Any) -> None:
        threads = self.threads or usable_cores()
        try:
            self._llama = llama = _InterruptibleLlama(
                str(self.path),
                n_ctx=self.context_tokens,
                n_threads=threads,
                n_threads_batch=threads,
                n_gpu_layers=self.gpu_layers,
                verbose=False,
            )
        except (ValueError, RuntimeError):
            raise ModelError(
                f"llama.cpp cannot load {self.path}: it is damaged, too large for this machine "
                "or no GGUF file. Download it again or pass --model another."
            ) from None
        self._cache = PromptCache(llama)
        if self.gpu_layers and llama_cpp.llama_supports_gpu_offload():
            llama.slice_tokens = llama.n_batch
        self._formatter = Jinja2ChatFormatter(
            llama.metadata.get("tokenizer.chat_template", _CHATML),
            eos_token=self._token_text(llama.token_eos()),
            bos_token=self._token_text(llama.token_bos()),
        )

    @property
    def _llm_type(self) -> str:
        return "llama.cpp"

    def _token_text(self, token: int) -> str:
        return self._llama.detokenize([token], special=True).decode() if token >= 0 else ""

    def _prompt_tokens(self, messages: Sequence[BaseMessage]) -> list[int]:
        turns: Any = [{"role": _ROLES.get(m.type, m.type), "content": m.text} for m in messages]
        prompt = self._formatter(messages=turns, enable_thinking=False).prompt
        if prompt.rstrip().endswith("<think>"):
            prompt += "\n</think>\n\n"
        return self._llama.tokenize(prompt.encode(), add_bos=False, special=True)

    def _opening(self, messages: Sequence[BaseMessage]) -> list[int]:
        """The tokens that come before the last message, whatever it says."""
        first, second = (
            self._prompt_tokens([*messages[:-1], messages[-1].model_copy(update={"content": text})])
            for text in ("a", "?")
        )
        return [
            token
            for token, _ in takewhile(lambda pair: eq(*pair), zip(first, second, strict=False))
        ]

    def get_num_tokens_from_messages(self, messages: list[BaseMessage], tools: Any = None) -> int:
        return len(self._prompt_tokens(messages))

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        with self._lock:
            self._llama.cancel = None
            self._cache.start_from(self._opening(messages))
            self._llama.cancel = kwargs.get("cancel")
            chunks: Any = self._llama.create_completion(
                self._prompt_tokens(messages),
                max_tokens=self.answer_tokens,
                temperature=0,
                stop=stop,
                stream=True,
            )
            try:
                for chunk in chunks:
                    choice = chunk["choices"][0]
                    ended = (
                        {"finish_reason": choice["finish_reason"]}
                        if choice["finish_reason"]
                        else None
                    )
                    yield ChatGenerationChunk(
                        message=AIMessageChunk(content=choice["text"]), generation_info=ended
                    )
            except _Cancelled:
                return
            finally:
                chunks.close()

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        return generate_from_stream(self._stream(messages, stop, run_manager, **kwargs))
