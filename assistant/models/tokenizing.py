"""An encoder's tokenizer, without the cost of loading a multilingual vocabulary.

A quarter of a million pieces take over a second and 250 MB to load. Only those that occur in a text
can be part of its segmentation, so a tokenizer of just those gives the same tokens.
"""

import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

Texts = Sequence[str] | Sequence[tuple[str, str]]
_ARRAYS = ("pieces", "ids", "scores")


def save_tokenizer(described: str, folder: Path) -> None:
    """A unigram vocabulary goes into sorted arrays, which are searched where they lie on disk."""
    tokenizer = json.loads(described)
    model = tokenizer["model"]
    if model["type"] == "Unigram" and not model.get("byte_fallback"):
        vocabulary = model["vocab"]
        pieces, scores = (np.array(column) for column in zip(*vocabulary, strict=True))
        order = np.argsort(pieces, kind="stable")
        for name, array in zip(_ARRAYS, (pieces[order], order, scores[order]), strict=True):
            np.save(folder / f"{name}.npy", array)
        # The lowest score sets the cost of an unknown character.
        model["vocab"] = [vocabulary[model["unk_id"]], vocabulary[int(scores.argmin())]]
        model["unk_id"] = 0
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")


class Tokens:
    def __init__(self, folder: Path) -> None:
        described = (folder / "tokenizer.json").read_text(encoding="utf-8")
        self._tokenizer, self._lock = Tokenizer.from_str(described), threading.Lock()
        self._is_sparse = (folder / "pieces.npy").exists()
        if self._is_sparse:
            self._pieces, self._ids, self._scores = (
                np.load(folder / f"{name}.npy", mmap_mode="r") for name in _ARRAYS
            )
            fields = json.loads(described)
            self._always = [tuple(entry) for entry in fields["model"]["vocab"]]
            self._added = {token["content"]: token["id"] for token in fields["added_tokens"]}
            self._any_added = re.compile("|".join(map(re.escape, self._added)) or "$^")

    def encode(self, texts: Texts, max_tokens: int) -> list[tuple[list[int], list[int]]]:
        """The ids and the type ids of each text or pair."""
        with self._lock:
            ids = self._narrow_to(texts) if self._is_sparse else None
            self._tokenizer.enable_truncation(max_tokens)
            encoded = [self._tokenizer.encode(*((t,) if isinstance(t, str) else t)) for t in texts]
        if ids is None:
            return [(item.ids, item.type_ids) for item in encoded]
        unknown = ids[self._always[0][0]]
        return [
            ([ids.get(token.strip(), unknown) for token in item.tokens], item.type_ids)
            for item in encoded
        ]

    def _narrow_to(self, texts: Texts) -> dict[str, int]:
        """Gives the tokenizer the pieces that the texts hold; returns their true ids."""
        joined = " ".join(text if isinstance(text, str) else " ".join(text) for text in texts)
        tokenizer = self._tokenizer
        joined = self._any_added.sub(" ", joined)
        joined = tokenizer.normalizer.normalize_str(joined) if tokenizer.normalizer else joined
        words = {word for word, _ in tokenizer.pre_tokenizer.pre_tokenize_str(joined)}
        places = self._places_in({*words, *(piece for piece, _ in self._always)})
        pieces = self._pieces[places].tolist()
        found = zip(pieces, self._scores[places].tolist(), strict=True)
        tokenizer.model = Unigram([*self._always, *found], 0, False)
        return dict(zip(pieces, self._ids[places].tolist(), strict=True)) | self._added

    def _places_in(self, words: set[str]) -> list[int]:
        """Where the pieces that occur in the words stand. A stretch grows while some piece starts so."""
        longest, places = self._pieces.itemsize // 4, []
        tails = {word[start : start + longest] for word in words for start in range(len(word))}
        for length in range(1, longest + 1):
            heads = list({tail[:length] for tail in tails})
            after = np.searchsorted(self._pieces, np.array(heads, dtype=self._pieces.dtype))
            after = np.minimum(after, len(self._pieces) - 1)
            nearest = list(zip(heads, self._pieces[after].tolist(), after.tolist(), strict=True))
            places += [place for head, piece, place in nearest if piece == head]
            open_ended = {head for head, piece, _ in nearest if piece.startswith(head)}
            tails = {tail for tail in tails if len(tail) > length and tail[:length] in open_ended}
        return sorted(places)
