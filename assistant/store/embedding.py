"""From texts to the rows of the index's vector cache."""

from collections.abc import Sequence

from assistant.models.encoders import Embedder, prompts_of
from assistant.store.searchable import VectorText


def embedded(texts: Sequence[VectorText], embedder: Embedder) -> list[tuple[str, bytes]]:
    rows = []
    for max_tokens in {text.max_tokens for text in texts}:
        items, prompt = (
            [t for t in texts if t.max_tokens == max_tokens],
            prompts_of(embedder).passage,
        )
        vectors = embedder.embed([prompt + item.text for item in items], max_tokens)
        rows += [(item.key, vector.tobytes()) for item, vector in zip(items, vectors, strict=True)]
    return rows
