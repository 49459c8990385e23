"""Keeps what llama.cpp has computed of each prompt's fixed opening, so that it is read once."""

import ctypes
from collections.abc import Sequence
from typing import Any

import llama_cpp

_SEQUENCE: Any = 0
_LARGEST_SAVED_BYTES = 300_000_000
_KEPT = 2  # One for each language.

Saved = tuple[list[int], Any]


class PromptCache:
    def __init__(self, llama: llama_cpp.Llama) -> None:
        self._llama = llama
        self._current: tuple[int, ...] = ()
        self._saved: dict[tuple[int, ...], Saved] = {}

    def start_from(self, opening: Sequence[int]) -> None:
        """Leaves llama.cpp with as much as it can have of a prompt that begins so."""
        llama, leaving, self._current = self._llama, self._current, tuple(opening)
        if llama._is_recurrent or llama._is_hybrid:
            self._at_end_of(self._current)
        elif self._current != leaving:
            # It cuts the last prompt back by itself, but remembers only one.
            wanted = self._saved.pop(self._current, None)
            self._save(leaving)
            if wanted:
                self._restore(wanted)

    def _at_end_of(self, opening: tuple[int, ...]) -> None:
        """The state of a model such as Qwen3.5 cannot be cut back, so it is saved at that point."""
        if saved := self._saved.get(opening):
            self._restore(saved)
            return
        self._llama.reset()  # type: ignore[no-untyped-call]
        self._llama.eval(opening)
        self._save(opening)

    def _save(self, key: tuple[int, ...]) -> None:
        llama = self._llama
        size = llama_cpp.llama_state_seq_get_size(llama.ctx, _SEQUENCE)
        if llama.n_tokens and size <= _LARGEST_SAVED_BYTES:
            state = (ctypes.c_uint8 * size)()
            if llama_cpp.llama_state_seq_get_data(llama.ctx, state, size, _SEQUENCE):
                self._saved[key] = llama.input_ids[: llama.n_tokens].tolist(), state
        self._saved = dict(list(self._saved.items())[-_KEPT:])

    def _restore(self, saved: Saved) -> None:
        llama, (tokens, state) = self._llama, saved
        llama.reset()  # type: ignore[no-untyped-call]
        if llama_cpp.llama_state_seq_set_data(llama.ctx, state, len(state), _SEQUENCE):
            llama.input_ids[: len(tokens)], llama.n_tokens = tokens, len(tokens)
