"""Understands a question, ranks passages for it, and decides whether any answers it."""
