import shutil

import pytest
from filelock import FileLock

from assistant import Status, Trust
from assistant.frontends.desk import Desk
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.reviewing import Reviewing
from assistant.store.searchable import decision_key
from tests.frontends.test_team import HANGS, THREADS, key_of

ASKED = "How do I clear the spool?"
SHORT = "Run `spool wipe --hard` on the gatewy."
LONG = (
    f"{SHORT} It stops all uploads for about a minute, so tell the people on call first, "
    "and watch the queue until it has drained before you go on with anything else."
)
OTHER = "## How do I rotate the logs?\n\nSet `log_keep` to 3.\n"


def page(body, title=ASKED):
    return f"# FAQ\n\n## {title}\n\n{body}\n\n{OTHER}"


def retired(make, body):
    assistant = make({"faq.md": page(body)})
    team = Maintenance(assistant)
    team.decide(key_of(assistant, "spool wipe"), Trust.REJECTED)
    return assistant, team, Reviewing(assistant, team)


@pytest.mark.parametrize("body", [SHORT, LONG])
@pytest.mark.parametrize(
    "edit",
    [
        lambda text: {"faq.md": text.replace("gatewy", "gateway")},
        lambda text: {"faq.md": text.replace("clear the spool", "clear the spooler")},
        lambda text: {"moved/help.md": text.replace("gatewy", "gateway")},
        lambda text: {"faq.md": text, "copy.md": text},
        lambda text: {"faq.md": text.replace("Run `", "This is for full disks only.\n\nRun `")},
    ],
    ids=["typo", "title", "moved", "copied", "paragraph above"],
)
def test_a_retired_passage_stays_retired_and_nothing_else_is(make, tmp_path, body, edit):
    assistant, _, reviewing = retired(make, body)
    (tmp_path / "corpus/faq.md").unlink()
    make(edit(page(body)))
    assert "wipe" not in assistant.ask(ASKED).text and reviewing.held_back() == []
    assert "log_keep" in assistant.ask("How do I rotate the logs?").text


@pytest.mark.parametrize("serve", [True, False])
def test_one_that_changed_too_much_is_held_back_until_review_says(make, serve):
    assistant, team, reviewing = retired(make, LONG)
    make({"faq.md": page("Use `spool drain`, which loses nothing.")})
    assert "drain" not in assistant.ask(ASKED).text
    ((now, then),) = reviewing.held_back()
    assert "spool drain" in now.text and "spool wipe" in then.text
    key = key_of(assistant, "spool drain")
    team.release(key) if serve else team.decide(key, Trust.REJECTED)
    assert ("drain" in assistant.ask(ASKED).text, reviewing.held_back()) == (serve, [])


def test_a_look_alike_that_stood_beside_it_is_still_served(make):
    other = page(LONG.replace("--hard", "--soft"), "How do I clear the spool of a test machine?")
    assistant = make({"faq.md": page(LONG), "test.md": other})
    Maintenance(assistant).decide(key_of(assistant, "--hard"), Trust.REJECTED)
    make({"test.md": other.replace("gatewy", "gateway")})
    trusted = "".join(p.text for p in assistant.passages() if p.trust.is_evidence)
    assert "--soft" in trusted and "--hard" not in trusted


STEPS = "\n".join(
    f"{n}. Run `spool step{n}`. {'Wait until it has ended well. ' * 8}" for n in range(1, 15)
)


@pytest.mark.parametrize("text", [page(STEPS), f"{ASKED}\n\n### Reply 1 · Accepted\n\n{STEPS}\n"])
def test_a_correction_retires_the_whole_of_a_long_entry_and_one_undo_brings_it_back(make, text):
    assistant = make({"faq.md": text})
    team = Maintenance(assistant)
    assistant.ledger.rate(asked := Desk(assistant).ask("page", ASKED).answer_id, helpful=False)
    team.close_gap([asked], ASKED, "Run `spool drain`.")
    assert not [p for p in assistant.passages() if "spool step" in p.text and p.trust.is_evidence]
    answer = assistant.ask(ASKED).text
    assert "spool drain" in answer and "spool step" not in answer
    ((kind, parts),) = Reviewing(assistant, team).decisions()
    assert (kind, len(parts)) == ("retired", 2)
    team.decide(parts[0].key, None)
    assert assistant.ledger.decided() == []


def test_accepting_a_long_reply_accepts_all_of_it_and_no_other(make):
    assistant = make(
        {"t.md": f"{ASKED}\n\n### Reply 1\n\nPass --turbo.\n\n### Reply 2\n\n{STEPS}\n"}
    )
    Maintenance(assistant).decide(key_of(assistant, "step1`"), Trust.ACCEPTED)
    assert [p.trust.is_evidence for p in assistant.passages()] == [False, True, True]


def test_each_action_holds_at_once_while_another_process_indexes(make, tmp_path):
    assistant = make(THREADS)
    team, other_server = Maintenance(assistant), make({})
    with FileLock(tmp_path / "index/writer.lock"):
        team.decide(key_of(assistant, "foo=1"), Trust.REJECTED)
        team.decide(key_of(assistant, "pool_size"), Trust.ACCEPTED)
        team.close_gap([], "How do I renew the TLS certificate?", "Run `certs renew`.")
        team.upload("new.md", page(SHORT).encode())
        assert other_server.ask("启动时报 ZX-4411").status is Status.NOT_FOUND
        served = {HANGS: "pool_size=8", "renew a tls certificate": "certs renew", ASKED: "wipe"}
        assert all(fix in other_server.ask(question).text for question, fix in served.items())
        counts = assistant.contents()
    assert assistant.sync().contents.passages == counts.passages
    assert all(fix in other_server.ask(question).text for question, fix in served.items())


def test_a_damaged_index_is_rebuilt_from_the_paths_that_it_had(make, tmp_path):
    assistant = make(THREADS)
    shutil.copytree(tmp_path / "corpus", tmp_path / "elsewhere")
    (tmp_path / "elsewhere/faq.md").write_text(page(SHORT))
    assistant.index([tmp_path / "elsewhere"])
    (tmp_path / "index/index.sqlite").write_bytes(b"not a database" * 500)
    assistant.index(rebuild=True)
    assert "wipe" in assistant.ask(ASKED).text


def test_a_retired_subsection_is_not_quoted_under_its_section(make):
    ways = "### Hard\n\nRun `spool wipe`.\n\n### Soft\n\nRun `spool drain`.\n"
    assistant = make(
        {"a.md": f"# Manual\n\n## Clear the spool\n\nUse one of these two ways:\n\n{ways}"}
    )
    assert "spool wipe" in assistant.ask(ASKED).text
    Maintenance(assistant).decide(key_of(assistant, "spool wipe"), Trust.REJECTED)
    assert "wipe" not in (text := assistant.ask(ASKED).text) and "spool drain" in text


def test_rejecting_a_short_reply_does_not_touch_a_later_solution_that_has_its_words(make):
    thread = f"{HANGS}\n\n### Reply 1\n\nRestart it.\n"
    assistant = make({"t.md": thread})
    Maintenance(assistant).decide(key_of(assistant, "Restart"), Trust.REJECTED)
    make(
        {
            "t.md": f"{thread}\n### Reply 2 · Accepted\n\nSet `pool_size=8` in loader.yaml and restart it.\n"
        }
    )
    assert "pool_size=8" in assistant.ask(HANGS).text


def test_with_its_solution_retired_a_threads_other_replies_are_open_for_review(make):
    assistant = make(
        {
            "t.md": f"{HANGS}\n\n### Reply 1 · Accepted\n\nPass --old.\n\n### Reply 2\n\nPass --new.\n"
        }
    )
    (team := Maintenance(assistant)).decide(key_of(assistant, "--old"), Trust.REJECTED)
    assert [reply.text for _, replies in team.unsettled_threads() for reply in replies] == [
        "Pass --new."
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (page(LONG), page(LONG.replace("wipe --hard", "drain --safe"))),
        (page(LONG), page(LONG.replace("Run", "Never run"))),
        (page(SHORT), page(SHORT.replace("gatewy", "gateway"), "Emptying what is queued")),
    ],
)
def test_what_may_be_a_correction_is_asked_about_and_a_release_does_not_free_the_old_text(
    make, before, after
):
    assistant = make({"faq.md": before})
    (team := Maintenance(assistant)).decide(key_of(assistant, "spool wipe"), Trust.REJECTED)
    make({"faq.md": after})
    ((now, _),) = Reviewing(assistant, team).held_back()
    team.release(decision_key(now))
    make({"faq.md": before.replace("gatewy", "gateway")})
    assert "wipe" not in assistant.ask(ASKED).text


def test_a_long_entry_is_released_whole(make):
    assistant = make({"faq.md": page(STEPS)})
    (team := Maintenance(assistant)).decide(key_of(assistant, "step1`"), Trust.REJECTED)
    make({"faq.md": page(STEPS.replace("step3`", "step33`"))})
    team.release(key_of(assistant, "step33`"))
    assert all(passage.trust.is_evidence for passage in assistant.passages())


def test_a_correction_retires_a_page_that_was_edited_since_it_was_thumbed_down(make):
    assistant = make({"faq.md": page(SHORT)})
    assistant.ledger.rate(asked := Desk(assistant).ask("page", ASKED).answer_id, helpful=False)
    make({"faq.md": page(SHORT.replace("gatewy", "gateway"))})
    Maintenance(assistant).close_gap([asked], ASKED, "Run `spool drain`.")
    assert "wipe" not in assistant.ask(ASKED).text
