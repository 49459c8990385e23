"""The embedder, the reranker and the chat model, and how their files are obtained."""
