"""The answer that needs no model, in one call."""

from assistant.answering.choosing import quote_for
from assistant.answering.rendering import render
from assistant.records import Answer
from assistant.retrieval.retriever import Retrieval


def answer_without_model(retrieval: Retrieval, contact: str = "") -> Answer:
    return render(retrieval, quote_for(retrieval), contact=contact)
