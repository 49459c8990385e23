"""Updates an index in a process of its own, with an embedder that needs no time to load."""

import sys
import time
import zlib

import numpy as np

from assistant import Assistant, Settings, StoreError
from assistant.text.tokens import keywords


class WordEmbedder:
    name = "words"

    def __init__(self, pause=0.0):
        self.pause = pause

    def embed(self, texts, max_tokens=128):
        time.sleep(self.pause)
        vectors = np.full((len(texts), 64), 1e-3, dtype=np.float32)
        for row, text in zip(vectors, texts, strict=True):
            for word in keywords(text):
                row[zlib.crc32(word.encode()) % 64] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def opened(workspace, pause=0.0):
    return Assistant(
        Settings.load(workspace, model="none", reranker="none"), embedder=WordEmbedder(pause)
    )


if __name__ == "__main__":
    assistant = opened(sys.argv[1], pause=0.02)
    keywords("热身")
    print("ready", flush=True)
    sys.stdin.readline()
    try:
        assistant.index(rebuild="--rebuild" in sys.argv)
    except StoreError as error:
        sys.exit(str(error))
