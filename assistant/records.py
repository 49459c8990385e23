"""The frozen records that pass between the stages and out to callers."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any
from urllib.parse import urljoin

_TEAM_ANSWER = re.compile(r"(?:^|/)\d{4}-\d\d-\d\d-[0-9a-f]{8}\.md$")


class Trust(StrEnum):
    """How far a passage may be believed, best first."""

    ACCEPTED = "accepted"
    DOCUMENTED = "documented"
    UNCONFIRMED = "unconfirmed"
    REJECTED = "rejected"

    @property
    def is_evidence(self) -> bool:
        return self in (Trust.ACCEPTED, Trust.DOCUMENTED)


class Basis(StrEnum):
    """Why a passage has its trust."""

    MARK = "mark"
    ASKER = "asker"
    ROLE = "role"
    DECISION = "decision"
    FAQ = "faq"
    DOCUMENT = "document"


def standing(trust: Trust, basis: Basis | None) -> str:
    """What to call it before a reader: nobody accepted a maintainer's reply, or an FAQ's entry."""
    is_unaccepted = trust is Trust.ACCEPTED and basis in (Basis.ROLE, Basis.FAQ)
    return str(basis if is_unaccepted else trust)


class PageKind(StrEnum):
    DOCUMENT = "document"
    THREAD = "thread"
    UNCLEAR = "unclear"


class Status(StrEnum):
    ANSWERED = "answered"
    UNCONFIRMED = "unconfirmed"
    NOT_FOUND = "not_found"
    NEEDS_DETAIL = "needs_detail"


class Intent(StrEnum):
    """What a message does in its conversation."""

    QUESTION = "question"
    FOLLOW_UP = "follow_up"
    FAILED = "failed"
    THANKS = "thanks"
    GREETING = "greeting"
    WANTS_PERSON = "wants_person"

    @property
    def is_small_talk(self) -> bool:
        return self in (Intent.THANKS, Intent.GREETING, Intent.WANTS_PERSON)


class Mode(StrEnum):
    WRITTEN = "written"
    QUOTED = "quoted"


@dataclass(frozen=True, slots=True)
class Passage:
    """The unit that is ranked and cited: a reply, an FAQ entry or a part of a section."""

    file: str
    lines: tuple[int, int]
    title: str
    text: str
    """The source's own words, secrets masked."""
    trust: Trust
    entry: int
    """Numbers the threads and sections of a file; their replies and parts share it."""
    trail: tuple[str, ...] = ()
    """The page title and the headings above the entry."""
    question: str = ""
    """What the asker wrote. Only a thread's replies have it."""
    heading_chars: int = 0
    """How much of `text` only repeats the title."""
    url: str | None = None
    date: str | None = None
    general: bool = False
    """A checklist that would fit any problem."""
    problem_lost: bool = False
    """The question says nothing, as when its screenshot was lost."""
    member: str = ""
    """The file to cite, where `file` is an archive or a channel's folder."""
    page: int | None = None
    """In a PDF, whose `lines` count pages."""
    sheet: str | None = None
    """In a workbook of several sheets, whose `lines` count rows."""
    anchor: str = ""
    """The id of its heading: the author's, or the one that its published site gives it."""
    links: tuple[tuple[str, str], ...] = ()
    """Each relative link of its text, with its address on the published site."""
    basis: Basis | None = None
    """None where nothing speaks for it or against it."""
    goes_on: bool = False
    """The next passage is more of the same reply."""

    @property
    def body(self) -> str:
        return self.text[self.heading_chars :]

    def addresses(self) -> dict[str, str]:
        """For each relative link of its text, where it leads: on its site, or from its own address."""
        if self.links or not self.url:
            return dict(self.links)
        targets = re.findall(r"\]\(([\w./#%~-]{1,1000})[ )]", self.text)
        return {target: urljoin(self.url.partition("?")[0], target) for target in targets}

    @property
    def is_team_answer(self) -> bool:
        return _TEAM_ANSWER.search(self.file) is not None

    @property
    def cited_file(self) -> str:
        return self.member or self.file

    @property
    def place(self) -> str:
        return _place(self.cited_file, self.lines[:1], self.page, self.sheet)


def _place(file: str, lines: Sequence[int], page: int | None, sheet: str | None) -> str:
    span = "-".join(map(str, dict.fromkeys(lines)))
    return f"{file}, p. {span}" if page else f"{file}{f' [{sheet}]' if sheet else ''}:{span}"


@dataclass(frozen=True, slots=True)
class Hit:
    """A ranked passage, with the signals behind its score."""

    passage: Passage
    score: float
    signals: Mapping[str, float] = field(default_factory=dict)
    matched: tuple[str, ...] = ()
    """The question's keywords that the passage holds."""
    copies: tuple[Passage, ...] = ()
    """The same answer in other places."""

    def to_dict(self) -> dict[str, Any]:
        passage = self.passage
        return {
            "file": passage.cited_file,
            "lines": list(passage.lines),
            "title": passage.title,
            "text": passage.text,
            "trust": passage.trust.value,
            "score": round(self.score, 4),
        }


@dataclass(frozen=True, slots=True)
class Citation:
    n: int
    file: str
    lines: tuple[int, int]
    title: str
    url: str | None
    date: str | None
    trust: Trust
    quote: str
    page: int | None = None
    sheet: str | None = None
    basis: Basis | None = None

    @classmethod
    def of(cls, n: int, passage: Passage) -> "Citation":
        return cls(
            n=n,
            file=passage.cited_file,
            lines=passage.lines,
            title=passage.title,
            url=passage.url,
            date=passage.date,
            trust=passage.trust,
            quote=passage.text,
            page=passage.page,
            sheet=passage.sheet,
            basis=passage.basis,
        )

    @property
    def place(self) -> str:
        return _place(self.file, self.lines, self.page, self.sheet)

    @property
    def standing(self) -> str:
        return standing(self.trust, self.basis)

    def to_dict(self) -> dict[str, Any]:
        basis = self.basis.value if self.basis else None
        return asdict(self) | {"lines": list(self.lines), "trust": self.trust.value, "basis": basis}


@dataclass(frozen=True, slots=True)
class Lead:
    """A trusted passage that may help, though it is not sure to answer."""

    file: str
    lines: tuple[int, int]
    title: str
    url: str | None
    quote: str

    @classmethod
    def of(cls, passage: Passage) -> "Lead":
        return cls(passage.cited_file, passage.lines, passage.title, passage.url, passage.text)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"lines": list(self.lines)}


@dataclass(frozen=True, slots=True)
class Withheld:
    """Something the model wrote that the verifier removed."""

    text: str
    reason: str


@dataclass(frozen=True, slots=True)
class Turn:
    """One earlier message of a conversation; `role` is "user" or "assistant"."""

    role: str
    content: str


@dataclass(frozen=True, slots=True)
class Answer:
    status: Status
    mode: Mode | None
    text: str
    citations: tuple[Citation, ...] = ()
    withheld: tuple[Withheld, ...] = ()
    retrieved: tuple[Hit, ...] = ()
    seconds: Mapping[str, float] = field(default_factory=dict)
    left_out: tuple[Passage, ...] = ()
    """The cited thread's replies that nobody accepted. They are never part of `text`."""
    language: str = "en"
    confidence: float = 0
    """The gate's confidence in the best trusted passage, to be held against `strictness`."""
    answer_id: str | None = None
    """What feedback refers to, where a front end has recorded the question."""
    leads: tuple[Lead, ...] = ()
    """Only with `not_found`."""
    act: Intent = Intent.QUESTION

    def to_dict(self) -> dict[str, Any]:
        """The answer as JSON-ready data."""
        return {
            "status": self.status.value,
            "mode": self.mode.value if self.mode else None,
            "text": self.text,
            "citations": [citation.to_dict() for citation in self.citations],
            "withheld": [asdict(item) for item in self.withheld],
            "retrieved": [hit.to_dict() for hit in self.retrieved],
            "seconds": {stage: round(spent, 3) for stage, spent in self.seconds.items()},
            "left_out": [
                {"file": reply.cited_file, "lines": list(reply.lines), "trust": reply.trust.value}
                for reply in self.left_out
            ],
            "language": self.language,
            "answer_id": self.answer_id,
            "confidence": round(self.confidence, 3),
            "leads": [lead.to_dict() for lead in self.leads],
            "act": self.act.value,
        }


@dataclass(frozen=True, slots=True)
class Preview:
    """The quoted answer, sent at once while the model works."""

    answer: Answer


@dataclass(frozen=True, slots=True)
class Checked:
    """A sentence or code block that passed the verifier, with its citation marks."""

    text: str


Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the work done and the work in all."""

Event = Preview | Checked | Answer
"""What a streamed question yields. The last event is always the final `Answer`."""
