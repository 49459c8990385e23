"""A GGUF model run by llama.cpp, as a LangChain chat model."""

import ctypes
import threading
from collections.abc import Iterator, Sequence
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
from assistant.models.encoders import usable_cores

_ROLES = {"human": "user", "ai": "assistant"}
_SEQUENCE: Any = 0
_LARGEST_SAVED_BYTES = 300_000_000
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


class _PromptCaches:
    """llama.cpp remembers one prompt. This keeps each language's, so that its start is read once."""

    def __init__(self, llama: llama_cpp.Llama) -> None:
        self._llama, self._current = llama, ""
        self._saved: dict[str, tuple[list[int], Any]] = {}

    def switch_to(self, opening: str) -> None:
        llama, leaving, self._current = self._llama, self._current, opening
        if opening == leaving:
            return
        wanted = self._saved.pop(opening, None)
        size = llama_cpp.llama_state_seq_get_size(llama.ctx, _SEQUENCE)
        self._saved.clear()  # With the one in use, that makes two.
        if llama.n_tokens and size <= _LARGEST_SAVED_BYTES:
            state = (ctypes.c_uint8 * size)()
            if llama_cpp.llama_state_seq_get_data(llama.ctx, state, size, _SEQUENCE):
                self._saved[leaving] = llama.input_ids[: llama.n_tokens].tolist(), state
        if wanted:
            tokens, state = wanted
            llama.reset()  # type: ignore[no-untyped-call]
            if llama_cpp.llama_state_seq_set_data(llama.ctx, state, len(state), _SEQUENCE):
                llama.input_ids[: len(tokens)], llama.n_tokens = tokens, len(tokens)


class LlamaChat(BaseChatModel):
    """Greedy decoding on all cores, and on the GPU where the build has one."""

    path: Path
    context_tokens: int = 4096
    answer_tokens: int = 320
    threads: int | None = None
    gpu_layers: int = -1

    _llama: _InterruptibleLlama = PrivateAttr()
    _caches: _PromptCaches = PrivateAttr()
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
        self._caches = _PromptCaches(llama)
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
            self._caches.switch_to(messages[0].text)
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
