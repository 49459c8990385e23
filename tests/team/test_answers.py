import json

import pytest

from assistant import InputError, Status, Trust
from assistant.evaluation.suite import CaseSet, Suite
from assistant.frontends.desk import Desk
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.reviewing import Reviewing
from assistant.team.answer_page import AnswerPage
from assistant.team.pages import State, conflicts_among
from tests.frontends.test_team import THREADS, key_of

TLS = "How do I renew the TLS certificate?"


@pytest.fixture
def assistant(make):
    return make(THREADS)


@pytest.fixture
def team(assistant):
    return Maintenance(assistant)


def asked(assistant, *questions):
    return [Desk(assistant).ask("page", question).answer_id for question in questions]


def cases(tmp_path):
    path = tmp_path / "eval/cases/team.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_an_answer_is_edited_and_withdrawn_with_its_case(assistant, team, tmp_path):
    path = team.close_gap(asked(assistant, TLS), TLS, "Run `certs renew`.")
    assistant.sync()
    stamp = assistant.pages.named(path.name).stamp
    team.edit(path.name, AnswerPage.checked(TLS, "Run `certs rotate`."), stamp)
    assert "renew`" not in (text := assistant.ask(TLS).text) and "certs rotate" in text
    assert [case["accepted"] for case in cases(tmp_path)] == ["Run `certs rotate`."]
    with pytest.raises(InputError, match="changed this answer meanwhile"):
        team.edit(path.name, AnswerPage.checked(TLS, "Run `certs drop`."), stamp)
    team.withdraw(path.name)
    assert assistant.ask(TLS).status is Status.NOT_FOUND
    assert (cases(tmp_path), path.exists(), len(team.gaps())) == ([], False, 1)
    team.restore(path.name)
    assert "certs rotate" in assistant.ask(TLS).text and team.gaps() == []


def test_a_second_answer_to_a_gap_waits_until_one_is_chosen(assistant, team):
    ids = asked(assistant, TLS)
    team.close_gap(ids, TLS, "Run `certs renew`.")
    second = team.close_gap(ids, "Renewing a certificate", "Run `certs rotate`.")
    assistant.sync()
    (rivals,) = conflicts_among(assistant.pages.all())
    assert [page.state for page in rivals] == [State.SERVED, State.CONTESTED]
    assert "rotate" not in assistant.ask(TLS).text
    team.settle(second.name)
    assert "renew`" not in (text := assistant.ask(TLS).text) and "certs rotate" in text
    assert conflicts_among(assistant.pages.all()) == []


def test_a_correction_of_a_team_answer_withdraws_it(assistant, team, tmp_path):
    team.close_gap([], TLS, "Run `certs renew`.")
    assistant.ledger.rate(*(ids := asked(assistant, TLS)), helpful=False)
    team.close_gap(ids, TLS, "Run `certs renew --all`.")
    assert [case["accepted"] for case in cases(tmp_path)] == ["Run `certs renew --all`."]
    assert "--all" in assistant.ask(TLS).text


def test_headings_are_served_and_an_askers_words_stay_out_of_the_corpus(assistant, team):
    answer = (
        "## On Linux\n\nRun `certs renew`.\n\n## On Windows\n\n### First\n\nRun `certs.exe renew`."
    )
    path = team.close_gap(asked(assistant, f"{TLS} It is for Project Nightjar."), TLS, answer)
    assistant.sync()
    assert assistant.ask(TLS).citations[0].quote == answer and "Nightjar" not in path.read_text()


def test_files_heal_and_what_people_added_by_hand_stays(assistant, team, tmp_path):
    first = team.close_gap([], TLS, "Run `certs renew`.")
    second = team.close_gap([], "How do I rotate the logs?", "Set `log_keep` to 3.")
    first.unlink()
    second.write_text(second.read_text().replace("to 3", "to 5"))
    own = {"id": "mine", "question": "Why?", "status": "not_found"}
    (tmp_path / "eval/cases/team.jsonl").write_text(json.dumps(own) + '\n{"id": "2026-')
    assistant.sync()
    assert "certs renew" in first.read_text() and "to 5" in assistant.ask("rotate the logs").text
    assert cases(tmp_path)[0] == own and len(cases(tmp_path)) == 3
    second.write_text(second.read_text().replace("to 5", "to 3"))
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.md").write_text("# Notes\n\nThe office is closed on Sundays.\n")
    assistant.index([tmp_path / "docs"])
    assert "to 3" in assistant.ask("rotate the logs").text


@pytest.mark.parametrize(
    "pair",
    [
        ("How do I enable telemetry?", "How do I disable telemetry?"),
        ("How do I rename a project?", "How do I delete a project?"),
        ("How can I export a dataset?", "How can I import a dataset?"),
        ("怎么开启遥测上报？", "怎么关闭遥测上报？"),
        ("怎么重命名项目？", "怎么删除项目？"),
    ],
)
def test_other_wishes_about_one_thing_are_other_gaps_with_other_answers(assistant, team, pair):
    ids = asked(assistant, *pair)
    assert len(team.gaps()) == 2
    team.close_gap(ids[:1], pair[0], "Run `quillon do-it`.")
    assert [assistant.ask(question).status for question in pair] == ["answered", "not_found"]


def test_a_gap_is_split_dismissed_and_reopened(assistant, team):
    ids = asked(assistant, TLS, TLS, "how to renew a tls certificate")
    assistant.ledger.split(ids[2:])
    assert [len(gap) for gap in team.gaps()] == [2, 1]
    assistant.ledger.dismiss(ids[:2])
    ((*dismissed,),) = assistant.ledger.dismissed(9)
    assistant.ledger.close([item.id for item in dismissed], closed=False)
    assert [len(gap) for gap in team.gaps()] == [2, 1] and assistant.ledger.dismissed(9) == []


def test_a_gap_notices_when_a_new_source_answers_it(assistant, team, make):
    asked(assistant, TLS)
    (gap,), reviewing = team.gaps(), Reviewing(assistant, team)
    assert not reviewing.outlook(TLS).answers(gap)
    make({"tls.md": f"# FAQ\n\n## {TLS}\n\nRun `certs renew`.\n"})
    assert reviewing.outlook(TLS).answers(gap)


def test_a_page_that_a_gap_is_pointed_at_answers_such_questions_and_is_a_case(make, tmp_path):
    text = "# Manual\n\n## Key rollover\n\nRun `keys roll` once a year.\n\n## Logs\n\nSet `log_keep`.\n"
    assistant = make(THREADS | {"manual.md": text})
    team, question = Maintenance(assistant), "My browser says the padlock has expired"
    ids = asked(assistant, question)
    team.point(ids, [question], key_of(assistant, "keys roll"))
    answer = assistant.ask("the browser padlock expired, what now?")
    assert "keys roll" in answer.text and team.gaps() == []
    assert [(c.file, c.title) for c in answer.citations] == [("manual.md", "Key rollover")]
    report = Suite(assistant).run(
        CaseSet.read(tmp_path / "eval/cases/team.jsonl"), tmp_path / "j", lambda *_: None
    )
    assert report.figures["all"]["right"].value == 1
    make({"manual.md": text.replace("keys roll", "keys spin")})
    assert "keys spin" in assistant.ask(question).text
    team.decide(key_of(assistant, "keys spin"), Trust.REJECTED)
    assert "keys" not in assistant.ask(question).text
