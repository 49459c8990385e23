"""The index: passages, keywords and vectors in SQLite, and a FAISS file derived from it."""
