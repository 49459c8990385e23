"""The assistant as LangChain components."""

from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.callbacks import CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.messages import convert_to_messages
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import Runnable, RunnableLambda

from assistant.errors import InputError
from assistant.records import Answer, Citation, Status, Turn
from assistant.retrieval.retriever import Retrieval


class TrustedRetriever(BaseRetriever):
    """Returns nothing rather than an unconfirmed reply or a near miss."""

    retrieve: Callable[[str], Retrieval]

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun
    ) -> list[Document]:
        decision = self.retrieve(query).decision
        chosen = decision.chosen if decision.status is Status.ANSWERED else ()
        documents = []
        for n, candidate in enumerate(chosen, 1):
            facts = Citation.of(n, candidate.passage).to_dict()
            documents.append(
                Document(facts.pop("quote"), metadata=facts | {"score": candidate.score})
            )
        return documents


def answering_runnable(
    ask: Callable[[str, Sequence[Turn]], Answer],
) -> Runnable[str | dict[str, Any], Answer]:
    def answer(request: str | dict[str, Any]) -> Answer:
        if isinstance(request, str):
            return ask(request, ())
        if not isinstance(request.get("question"), str):
            raise InputError('Pass a question, or a mapping such as {"question": "…"}.')
        earlier = [
            (t.role, t.content) if isinstance(t, Turn) else t for t in request.get("history") or ()
        ]
        history = [
            Turn("user" if m.type == "human" else "assistant", m.text)
            for m in convert_to_messages(earlier)
        ]
        return ask(request["question"], history)

    return RunnableLambda(answer, name="support_assistant")
