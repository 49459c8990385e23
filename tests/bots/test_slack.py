import threading
from pathlib import Path

import pytest
import yaml
from aiohttp import web

from assistant import Status
from tests.bots.conftest import FIX, HANGS, UNKNOWN, settle
from tests.bots.stand_ins import LOSE_RESPONSE, FakeSlack
from tests.scripted import Scripted
from tests.serving import eventually


def test_the_quote_comes_first_in_the_thread_and_is_updated(slack, start, tmp_path):
    release = threading.Event()
    start(slack, model=Scripted(reply=lambda prompt: release.wait(60) and FIX))
    asked = slack.ask(HANGS)
    assert "The accepted answer to" in slack.replies(1)[0]
    release.set()
    settle(tmp_path)
    (post,) = slack.posts
    assert post["thread_ts"] == asked["ts"] and "Written by the model" in post["text"]
    assert "<https://forum.example.com/t/42|Why does" in post["text"] and "**" not in post["text"]


def test_a_doubled_or_edited_post_gets_one_reply(slack, start, tmp_path):
    start(slack, listen=["C1"])
    asked = slack.ask(HANGS, type="message")
    slack.event(asked | {"type": "app_mention"})
    slack.event(
        asked | {"type": "app_mention", "text": f"<@UBOT> {HANGS}!", "edited": {"ts": "1.1"}}
    )
    slack.event(
        {
            "type": "message",
            "subtype": "message_changed",
            "channel": "C1",
            "message": asked,
            "ts": "1.2",
        }
    )
    slack.event({"type": "team_join", "user": {"id": "U5"}})
    settle(tmp_path)
    assert len(slack.posts) == 1


def test_a_lost_response_does_not_double_the_reply(slack, start, tmp_path):
    start(slack)
    for room in ("C1", "D1"):
        slack.faults[slack.sends].append(LOSE_RESPONSE)
        slack.ask(HANGS, room=room)
        settle(tmp_path)
    assert [post["channel"] for post in slack.posts] == ["C1", "D1"]


def test_a_thread_and_a_direct_chat_each_keep_their_topic(slack, start):
    start(slack)
    thread = slack.ask("The export stops with ZX-4411")["ts"]
    slack.post(HANGS, room="D1")
    slack.ask("which version does it need?", thread=thread)
    slack.post("how small is it?", room="D1")
    _, _, in_thread, direct = slack.replies(4)
    assert "3.1" in in_thread and "pool_size" in direct
    assert not slack.posts[3].get("thread_ts")


def test_the_threads_opening_and_a_forwarded_message_are_read(slack, start):
    start(slack)
    thread = slack.post("```ERROR: The export stops with ZX-4411```", "U7")["ts"]
    slack.ask("any idea?", thread=thread)
    slack.ask("", attachments=[{"is_share": True, "text": HANGS}])
    first, second = slack.replies(2)
    assert "limit_a=1" in first and "pool_size=8" in second


def test_a_button_reaches_the_teams_store(slack, start):
    assistant = start(slack)
    slack.ask(HANGS)
    slack.replies(1)
    slack.press(slack.posts[0], "unhelpful")
    eventually(lambda: slack.asides)
    assert [(gap.text, gap.status) for gap in assistant.ledger.unmet(9)] == [
        (HANGS, Status.ANSWERED)
    ]


def test_a_maintainers_reaction_saves_a_reply_and_its_removal_takes_it_back(slack, start, tmp_path):
    assistant = start(slack, maintainers=["UMAINT"])
    thread = slack.ask(UNKNOWN)["ts"]
    slack.replies(1)
    reply = slack.post(
        "<@U1> raise it:```max.poll.interval.ms=600000 &amp;&amp; x```", "U2", thread=thread
    )
    for ts, person in [(reply["ts"], "U1"), (thread, "UMAINT"), (slack.posts[0]["ts"], "UMAINT")]:
        slack.react(ts, person)
    settle(tmp_path)
    assert assistant.ask(UNKNOWN).status is Status.NOT_FOUND and len(slack.posts) == 1
    slack.react(reply["ts"], "UMAINT")
    assert "Saved" in slack.replies(2)[1] and slack.posts[1]["thread_ts"] == thread
    answer = assistant.ask(UNKNOWN)
    assert "```\nmax.poll.interval.ms=600000 && x\n```" in answer.text
    assert answer.citations[0].trust == "accepted" and not assistant.ledger.unmet(9)
    slack.react(reply["ts"], "UMAINT", "reaction_removed")
    settle(tmp_path)
    assert assistant.ask(UNKNOWN).status is Status.NOT_FOUND and assistant.ledger.unmet(9)


def test_an_answer_saved_in_a_limited_channel_shows_there_and_in_no_other_limited_one(slack, start):
    start(slack, maintainers=["UMAINT"], limit={"*": ["corpus/loader"]})
    thread = slack.post(UNKNOWN)["ts"]  # The bot was never asked: the opening post is the question.
    slack.react(slack.post("Set max.poll.interval.ms=600000.", "U2", thread=thread)["ts"], "UMAINT")
    slack.replies(1)
    slack.ask(UNKNOWN)
    slack.ask(UNKNOWN, room="C2")
    _, here, elsewhere = slack.replies(3)
    assert "600000" in here and "600000" not in elsewhere


def test_unmentioned_it_answers_only_when_sure_and_only_where_listed(slack, start, tmp_path):
    assistant = start(slack, listen=["C1"], call=["UMAINT"])
    slack.post(HANGS, room="C2")
    unknown = slack.post(UNKNOWN)
    slack.post("lunch at noon?")
    slack.post(HANGS, thread=unknown["ts"])
    sure = slack.post(HANGS)
    settle(tmp_path)
    assert [post["thread_ts"] for post in slack.posts] == [
        sure["ts"]
    ] and not assistant.ledger.unmet(9)
    slack.event(
        unknown | {"type": "app_mention", "text": f"<@UBOT> {UNKNOWN}", "edited": {"ts": "1.1"}}
    )
    assert "I found no answer" in slack.replies(2)[1]


@pytest.fixture
def stranger():
    server = FakeSlack("127.0.0.2")
    yield server
    server.close()


def test_the_token_goes_to_slack_alone(slack, stranger, start):
    start(slack)
    stranger.files["b.log"] = slack.files["F2"] = b"ERROR: The export stops with ZX-4411"
    slack.ask(
        "", files=[{"id": "F1", "name": "a.log", "url_private": f"{stranger.url}/files/a.log"}]
    )
    slack.faults["b.log"].append(
        web.Response(status=302, headers={"Location": f"{stranger.url}/files/b.log"})
    )
    slack.ask_with_file("b.log", b"")
    slack.ask("", files=[{"id": "F2", "file_access": "check_file_info"}])
    first, second, third = slack.replies(3)
    assert "could not read" in first and "could not read" in second and "limit_a=1" in third
    assert [(call.name, call.headers.get("Authorization")) for call in stranger.calls] == [
        ("b.log", None)
    ]


def test_the_manifest_asks_for_what_the_bot_uses():
    manifest = yaml.safe_load(
        (Path(__file__).parents[2] / "deploy/slack-manifest.yaml").read_text()
    )
    settings, scopes = manifest["settings"], set(manifest["oauth_config"]["scopes"]["bot"])
    needs = {
        "app_mention": "app_mentions:read",
        "message.im": "im:history",
        "message.channels": "channels:history",
        "message.groups": "groups:history",
        "reaction_added": "reactions:read",
        "reaction_removed": "reactions:read",
    }
    assert set(settings["event_subscriptions"]["bot_events"]) == set(needs)
    assert scopes == {*needs.values(), "chat:write", "files:read"}
    assert settings["socket_mode_enabled"] and settings["interactivity"]["is_enabled"]


def test_a_mention_that_comes_first_without_its_files_still_has_them_read(slack, start, tmp_path):
    start(slack)
    slack.files["job.log"] = b"step 1\nstep 2\nERROR: The export stops with ZX-4411\n"
    bare = {"channel": "C1", "user": "U1", "text": "<@UBOT> why?", "ts": "1790000001.000001"}
    files = [{"id": "F1", "name": "job.log", "url_private": f"{slack.url}/files/job.log"}]
    slack.messages[bare["ts"]] = whole = bare | {
        "type": "message",
        "subtype": "file_share",
        "files": files,
    }
    slack.event(bare | {"type": "app_mention"})
    slack.event(whole)
    settle(tmp_path)
    assert ["limit_a=1" in reply for reply in slack.shown()] == [True]


def test_a_workflows_form_is_a_question_and_another_bots_post_is_not(slack, start, tmp_path):
    start(slack, listen=["C1"])
    by_bot = {"person": None, "subtype": "bot_message", "bot_id": "B7"}
    slack.post(HANGS, **by_bot)
    form = slack.post(f"*From* <@U5>\n*Question*\n{HANGS}", workflow_id="Wf1", **by_bot)
    settle(tmp_path)
    (post,) = slack.posts
    assert "pool_size=8" in post["text"] and post["thread_ts"] == form["ts"]


def test_a_long_chinese_answer_can_be_updated(slack, start, tmp_path):
    fix = "".join(f"第{n}步要先确认缓存目录的权限，再重新启动加载器。" for n in range(62))
    start(slack, {"a.md": f"# 加载器为什么卡住？\n\n### Reply 1 · Accepted\n\n{fix}\n"})
    slack.faults[slack.sends].append(LOSE_RESPONSE)  # The reply is then found, and updated.
    slack.ask("加载器为什么卡住？")
    settle(tmp_path)
    assert slack.named("chat.update") and "第61步" in "".join(slack.shown())
    assert all(len(text.encode()) <= 4000 for text in slack.shown())
