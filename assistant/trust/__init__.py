"""The one place that says what is evidence, and why. What no rule here trusts is unconfirmed."""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.models.acts import Act, ActReader
from assistant.reading.entries import Mark, Note, Post, Thread
from assistant.reading.origin import Origin
from assistant.reading.threads.speech import is_only_talk, offers_a_fix
from assistant.records import Basis, Trust
from assistant.trust.follow_ups import Outcome, outcomes_in

# A marked solution may be put as a question, or be a bare link.
_NEVER_A_FIX = (Act.REQUEST, Act.PROMISE, Act.THANKS, Act.WORKED)


@dataclass(frozen=True)
class Verdict:
    trust: Trust
    basis: Basis | None
    reason: str


def _unconfirmed(reason: str) -> Verdict:
    return Verdict(Trust.UNCONFIRMED, None, reason)


_PASSED_OVER = _unconfirmed("another reply is the solution")
_UNSIGNED = _unconfirmed("the page does not show a person who wrote it")
_HELD_BACK = _unconfirmed('its source has trust = "none"')
_COUNTED = Verdict(Trust.DOCUMENTED, Basis.DECISION, 'its source has trust = "replies"')
_BY_ASKER = {
    Outcome.WORKED: Verdict(Trust.ACCEPTED, Basis.ASKER, "the asker says that it worked"),
    Outcome.OWN_FIX: Verdict(Trust.DOCUMENTED, Basis.ASKER, "the asker's own fix"),
    Outcome.FAILED: Verdict(Trust.REJECTED, Basis.ASKER, "the asker says that it did not work"),
    Outcome.DOUBTED: Verdict(
        Trust.UNCONFIRMED, Basis.ASKER, "the asker seems to say that it failed"
    ),
}


def judge_note(note: Note, origin: Origin) -> Verdict:
    if origin.trust == "none":
        return _HELD_BACK
    if note.is_faq_entry:
        return Verdict(Trust.ACCEPTED, Basis.FAQ, "an entry of an FAQ")
    return Verdict(Trust.DOCUMENTED, Basis.DOCUMENT, "a section of a page in one voice")


def judge_thread(thread: Thread, origin: Origin) -> dict[Post, Verdict]:
    """The asker's own posts are left out, unless they hold the fix."""
    verdicts = _by_page(thread, origin.acts)
    if origin.trust == "none":
        return {post: _HELD_BACK if v.trust.is_evidence else v for post, v in verdicts.items()}
    if origin.trust == "replies" and not (_settles(verdicts) or thread.is_comments):
        offers = [
            p
            for p, v in verdicts.items()
            if not (v.basis or is_only_talk(p.text, origin.acts, 0.7))
        ]
        return verdicts | dict.fromkeys(offers, _COUNTED)
    return verdicts


def _by_page(thread: Thread, acts: ActReader) -> dict[Post, Verdict]:
    """A mark, else the asker's word, else a role. Once one settles it, the weaker count for nothing."""
    if thread.is_unclear:
        return dict.fromkeys(thread.posts, _UNSIGNED)
    proven = {post: verdict for post in thread.posts if (verdict := _by_mark(post, acts))}
    if not _settles(proven):
        proven = {
            post: _BY_ASKER[said] for post, said in outcomes_in(thread, acts).items()
        } | proven
    proven |= {post: _UNSIGNED for post in thread.posts if post.is_unsigned}
    is_settled = _settles(proven)
    return {
        post: proven.get(post) or (_PASSED_OVER if is_settled else _by_role(post, acts))
        for post in thread.posts
        if post in proven or not post.is_asker
    }


def _settles(verdicts: dict[Post, Verdict]) -> bool:
    return any(verdict.trust.is_evidence for verdict in verdicts.values())


def _by_mark(post: Post, acts: ActReader) -> Verdict | None:
    match post.mark:
        case Mark.REJECTED:
            return Verdict(Trust.REJECTED, Basis.MARK, "marked as wrong or outdated")
        case Mark.LISTED:
            return Verdict(Trust.ACCEPTED, Basis.FAQ, "the only answer in a list of questions")
        case Mark.DOCUMENTED:
            return Verdict(Trust.DOCUMENTED, Basis.DOCUMENT, "the fix that its author wrote down")
        case Mark.ACCEPTED if not (
            post.author and is_only_talk(post.text, acts, 0.85, _NEVER_A_FIX)
        ):
            return Verdict(Trust.ACCEPTED, Basis.MARK, "marked as the solution")
        case Mark.TICKED if offers_a_fix(post.text, acts):
            return Verdict(Trust.ACCEPTED, Basis.MARK, "ticked by the asker or a maintainer")
    return None


def _by_role(post: Post, acts: ActReader) -> Verdict:
    if post.mark is Mark.UNACCEPTED:
        return _unconfirmed("the page shows it as not accepted")
    if not post.is_staff:
        return _unconfirmed("nobody confirmed it")
    if post.is_guess:
        return _unconfirmed("a maintainer's, but it may answer another question")
    if not offers_a_fix(post.text, acts):
        return _unconfirmed("a maintainer's, but it offers no fix")
    return Verdict(Trust.ACCEPTED, Basis.ROLE, "a maintainer's reply, and no other is confirmed")


def under_decisions(verdicts: Sequence[Verdict], decided: Sequence[Trust | None]) -> list[Verdict]:
    """A maintainer's word overrules the page. Retiring one reply promotes no other."""
    has_choice = any(trust and trust.is_evidence for trust in decided)
    weak = (Basis.ROLE, Basis.DECISION) if has_choice else ()
    return [
        Verdict(trust, Basis.DECISION, "a maintainer's decision")
        if trust
        else _PASSED_OVER
        if verdict.basis in weak
        else verdict
        for verdict, trust in zip(verdicts, decided, strict=True)
    ]
