"""What is evidence, and on what basis."""

import json
import re

import pytest

from assistant import Basis, Status, Trust
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.web.rendering import render
from assistant.models.acts import ActReader
from assistant.store.searchable import decision_key
from tests import formats as f
from tests.commands import run
from tests.formats import FIX, INVENTED, QUESTION, as_json, comment
from tests.pages import UNSEPARATED_THREAD, read

OTHER_FIX = "Delete the state folder and start it again."
UNCLEAR = f"{QUESTION}\nI installed it today.\n\n{INVENTED}\n\n{FIX}\n"


def issue(*comments):
    return as_json([f.issue(*comments)])


def evidence(content, **origin):
    return [(p.text, p.basis) for p in read(content, **origin) if p.trust.is_evidence]


def test_beside_a_solution_a_maintainers_other_reply_is_no_evidence():
    marked = f.discussions(comment("bo", OTHER_FIX, "OWNER"), comment("cy", FIX, isAnswer=True))
    confirmed = issue(
        comment("bo", OTHER_FIX, "OWNER"),
        comment("cy", FIX),
        comment("asker", "@cy that fixed it, thanks!"),
    )
    assert evidence(marked) == [(FIX, Basis.MARK)]
    assert evidence(confirmed) == [(FIX, Basis.ASKER)]


@pytest.mark.parametrize(
    "talk",
    [
        "That would seem likely.",
        "Let's go through it on a call: https://meet.example.com/abc",
        "We will ship a fix next week.",
        "Which version are you on, and can you attach the log?",
        "我们排查一下，稍后回复你",
    ],
)
def test_a_maintainers_talk_is_no_fix(talk):
    assert evidence(issue(comment("bo", talk, "OWNER"))) == []


def test_a_reply_trusted_for_its_role_is_introduced_as_a_maintainers(make):
    answer = make({"issues.json": issue(comment("bo", FIX, "OWNER"))}).ask(QUESTION)
    assert answer.text.startswith("A maintainer's reply to") and "accepted" not in answer.text
    assert answer.to_dict()["citations"][0]["basis"] == "role"


def test_a_later_question_keeps_its_own_answer():
    found = read(
        issue(
            comment("bo", FIX, "OWNER"),
            comment("cy", "How do I hide the progress bar in notebooks?"),
            comment("bo", "@cy Pass `quiet=True` to the trainer.", "OWNER"),
        )
    )
    assert [(p.title, p.text) for p in found if p.trust.is_evidence] == [
        (QUESTION, FIX),
        ("How do I hide the progress bar in notebooks?", "Pass `quiet=True` to the trainer."),
    ]


@pytest.mark.parametrize(
    "returns",
    [
        ["That worked, thanks!"],  # It does not say which.
        ["@cy that worked!", "I spoke too soon, it hangs again."],
        ["Thanks @cy, I will try that tomorrow."],
        ["It works now, and I didn't need the turbo flag."],
        ["Solved, we moved to another loader and it works perfectly."],
    ],
)
def test_what_the_asker_leaves_open_confirms_nothing(returns):
    comments = [
        comment("cy", INVENTED),
        comment("bo", OTHER_FIX),
        *(comment("asker", text) for text in returns),
    ]
    assert evidence(issue(*comments)) == []


def test_a_role_in_a_signature_is_not_the_next_writers():
    page = (
        f"{QUESTION}\n\nKim Ode said 3 days ago\nIt hangs at once.\n\nBo Chen said 2 days ago\nWe are looking into it.\n"
        f"Customer Support\nCy Moreno said 2 days ago\n{INVENTED}\n"
    )
    assert evidence(page) == []


def test_only_the_asker_can_say_that_it_worked():
    assert (
        evidence(issue(comment("cy", INVENTED), comment("dee", "@cy that fixed it, thanks!"))) == []
    )


def test_a_quoted_wrong_reply_is_not_part_of_the_fix():
    found = evidence(
        issue(
            comment("cy", INVENTED),
            comment("bo", f"> {INVENTED}\n\nThere is no such flag. {FIX}", "OWNER"),
        )
    )
    assert found == [(f"There is no such flag. {FIX}", Basis.ROLE)]


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("审核状态", "已通过", "已驳回"),
        ("是否有效", "是", "否"),
        ("Approved", "yes", "no"),
        ("Deprecated", "no", "yes"),
        ("QA", "verified", "rejected"),
    ],
)
def test_a_column_that_may_be_a_status_decides(column, good, bad):
    table = f"question,answer,{column}\nWhy slow?,{INVENTED},{bad}\n{QUESTION},{FIX},{good}\n"
    assert evidence(table, name="faq.csv") == [(FIX, Basis.MARK)]


def test_a_status_that_is_not_understood_confirms_nothing_and_is_named(caplog):
    assert evidence(f"question,answer,Review stage\n{QUESTION},{FIX},L2\n", name="faq.csv") == []
    assert "“L2” in the column “Review stage”" in caplog.text


def test_retiring_the_accepted_reply_promotes_no_other(make):
    page = f"{QUESTION}\n\n### Reply 1\n\n{INVENTED}\n\n### Reply 2 · Accepted\n\n{FIX}\n"
    assistant = make({"t.md": page}, sources=[{"path": "corpus", "trust": "replies"}])
    Maintenance(assistant).decide(decision_key(assistant.passages()[1]), Trust.REJECTED)
    assert [(p.trust, p.basis) for p in assistant.passages()] == [
        (Trust.UNCONFIRMED, None),
        (Trust.REJECTED, Basis.DECISION),
    ]
    assert "turbo" not in assistant.ask(QUESTION).text


def test_a_slack_reply_keeps_its_snippet_and_its_mentions():
    files = f.slack_export()
    (reply,) = json.loads(files["help/2024-03-07.json"])
    reply |= {
        "text": "Ask <@U2> to raise the pool, with this in loader.yaml:",
        "files": [{"preview": "pool_size: 8"}],
    }
    ((text, _),) = evidence(f.zipped(files | {"help/2024-03-07.json": as_json([reply])}))
    assert text == "Ask @bo to raise the pool, with this in loader.yaml:\n```\npool_size: 8\n```"


def test_an_article_is_served_and_the_comments_under_it_are_not():
    page = (
        "# Fixing ZX-4411 in the loader\n\nada posted on 2024-03-05\n\n## Cause\n\n"
        "The pool has fewer workers than the input has shards.\n\n"
        f"## Solution\n\n{FIX}\n\nThen restart the loader, so that it opens every shard.\n\n"
        f"bob commented on 2024-03-06\n\n{INVENTED}\n"
    )
    served = " ".join(text for text, _ in evidence(page))
    assert FIX in served and "turbo" not in served


def test_an_unsettled_thread_stores_its_question_once(make):
    log = "\n".join(f"2024-03-05 10:00:00 ERROR shard {n} could not be opened" for n in range(1000))
    replies = [comment("", f"Try `--guess-{n}`.") for n in range(200)]
    assistant = make({"issues.json": as_json([f.issue(*replies, body=log)])})
    passages = assistant.passages()
    assert len(passages) == 200 and all(log in passage.question for passage in passages)
    assert (assistant.settings.index_dir / "index.sqlite").stat().st_size < 20 * len(
        log
    ) + 5000 * len(replies)
    assert assistant.ask(QUESTION).status is Status.UNCONFIRMED


def test_the_team_is_shown_how_each_page_was_read_and_can_overrule_it(tmp_path):
    pages = {
        "manual.md": f"# Manual\n\n## Pool\n\n{FIX}\n",
        "thread.txt": UNSEPARATED_THREAD,
        "loose.txt": UNCLEAR,
    }
    (tmp_path / "pages").mkdir()
    for name, text in pages.items():
        (tmp_path / "pages" / name).write_text(text, encoding="utf-8")
    run("init")
    counts = "Read as documents: 1; as threads: 1; as unclear: 1."
    assert counts in run("add", tmp_path / "pages").stdout
    status = run("status").stdout
    assert counts in status and "loose.txt" in status and "assistant add PATH --kind docs" in status
    shown = run("inspect", tmp_path / "pages" / "thread.txt").stdout
    assert (
        re.search(r"accepted +mark +marked as the solution", shown)
        and "another reply is the solution" in shown
    )
    assert "as unclear: 0" in run("add", tmp_path / "pages" / "loose.txt", "--kind", "docs").stdout
    (loose,) = json.loads(run("inspect", tmp_path / "pages" / "loose.txt", "--json").stdout)
    assert {(part["trust"], part["basis"]) for part in loose["passages"]} == {
        ("documented", "document")
    }
    assert "does not exist" in run("inspect", "nowhere.txt").stderr


def test_an_unclear_page_is_listed_for_review(make):
    assistant = make({"loose.txt": UNCLEAR})
    threads, unclear = Maintenance(assistant).unsettled_threads(), assistant.contents().unclear
    page = render("review", "en", threads=threads, unclear=unclear, decided=[], find="", found=[])
    assert "Unclear pages" in page and "<code>loose.txt</code>" in page and "pool_size=8" in page


def test_without_the_act_model_only_marks_count(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", str(tmp_path))
    acts = ActReader()
    acts.name = str(tmp_path)  # A folder that holds no model.
    assert evidence(issue(comment("bo", FIX), comment("asker", "That fixed it!")), acts=acts) == []
    assert evidence(f.discussions(comment("bo", FIX, isAnswer=True)), acts=acts) == [
        (FIX, Basis.MARK)
    ]
    assert "only a page's own marks" in caplog.text
