import json

import pytest

from assistant import Status
from assistant.frontends.bots.dingtalk.events import from_callback
from tests.bots.conftest import HANGS, UNKNOWN, settle
from tests.bots.stand_ins import FakeDingTalk

ERROR = "The export stops with ZX-4411"


def quote(text, sender="$:opaque-U2"):
    return {"msgType": "text", "msgId": "q1", "senderId": sender, "content": {"text": text}}


def test_each_person_in_a_group_keeps_their_own_topic(dingtalk, start):
    start(dingtalk)
    for count, (text, person) in enumerate(
        [(ERROR, "U1"), (HANGS, "U2"), ("which version does it need?", "U1")], 1
    ):
        dingtalk.ask(text, person)
        reply = dingtalk.replies(count)[-1]
    assert (
        reply.startswith("@U1")
        and "3.1" in reply
        and dingtalk.posts[2]["at"]["atUserIds"] == ["U1"]
    )
    dingtalk.ask(HANGS, room="D1")
    assert "@" not in dingtalk.replies(4)[3]


def test_every_shape_of_quote_is_read(dingtalk, start):
    start(dingtalk)
    dingtalk.files["log"] = ERROR.encode()
    shapes = [
        {"text": ERROR},
        {"content": ERROR},
        json.dumps({"text": ERROR}),
        {"richText": [{"msgType": "text", "content": ERROR}]},
        {
            "cardContent": [
                {"elementType": "LIST", "children": [{"elementType": "TEXT", "value": ERROR}]}
            ]
        },
        {"downloadCode": "log", "fileName": "job.log"},
    ]
    for number, content in enumerate(shapes):
        dingtalk.ask("这个怎么办", f"U{number}", quoting=quote("") | {"content": content})
    assert all("limit_a=1" in reply for reply in dingtalk.replies(len(shapes)))
    dingtalk.ask("这个怎么办", "U9", quoting={"msgType": "text", "msgId": "q2"})
    assert "信息还不够" in dingtalk.replies(len(shapes) + 1)[-1]


def test_a_short_reply_is_feedback(dingtalk, start):
    assistant = start(dingtalk)
    dingtalk.ask(HANGS)
    dingtalk.ask("没用：还是卡住，日志一样", quoting=quote("…", "$:bot"))
    dingtalk.ask("有用", "U2")
    dingtalk.replies(3)
    assert [(gap.text, gap.comment) for gap in assistant.ledger.unmet(9)] == [
        (HANGS, "还是卡住，日志一样")
    ]
    assert any("没有找到可以评价" in reply for reply in dingtalk.shown())


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("有用！", "helpful"),
        ("解决了，谢谢", "helpful"),
        ("Not helpful", "unhelpful"),
        ("有用过 DeepRec 的吗", "asked"),
        ("没用 GPU 也能编译吗", "asked"),
        ("accept() returns EMFILE", "asked"),
        ("accept fails with EMFILE", "asked"),
        ("@助手 採納 12", "accept"),
        ("撤销采纳", "withdraw"),
    ],
)
def test_a_question_that_starts_like_a_command_is_a_question(text, kind):
    data = {"msgId": "1", "conversationId": "c", "conversationType": "2", "senderId": "s"}
    assert from_callback(data | {"sessionWebhook": "", "text": {"content": text}}).kind == kind


def test_a_maintainer_accepts_a_quoted_reply_and_is_asked_which_question(dingtalk, start):
    assistant = start(dingtalk, maintainers=["UMAINT"])
    fix = quote("@小王 把 max.poll.interval.ms 调到 600000。")

    def say(text, person="UMAINT", quoting=fix):
        count = len(dingtalk.posts)
        dingtalk.ask(text, person, quoting=quoting)
        return dingtalk.replies(count + 1)[-1]

    assert "不知道它回答的是什么问题" in say("采纳")
    say(UNKNOWN, "U1", None)
    assert "`U1`" in say("采纳", "U1")
    assert "请引用" in say("采纳", quoting=quote("没有找到答案", "$:bot"))
    assert "占位符" in say("采纳", quoting=quote("用 password=Zx81-real-one 登录"))
    say("redis 连接报 NOAUTH Authentication required", "U3", None)
    assert "2: `kafka" in say("采纳")
    assert assistant.ask(UNKNOWN).status is Status.NOT_FOUND
    assert "kafka" in say("采纳 2")
    served = say(UNKNOWN, "U4", None)
    assert "调到 600000" in served and "小王" not in served
    assert "redis" in say("采纳", quoting=quote("在连接串里加上口令。"))  # The only one still open.
    say("撤销采纳", quoting=None)
    assert [gap.text[:5] for gap in assistant.ledger.unmet(9)] == ["redis"]
    assert assistant.ask(UNKNOWN).status is Status.ANSWERED


def test_pings_are_echoed_and_a_bad_frame_is_survived(dingtalk, start):
    start(dingtalk)
    assert json.loads(dingtalk.frame("SYSTEM", "ping", {"opaque": "x1"})["data"]) == {
        "opaque": "x1"
    }
    dingtalk.send(
        {"type": "CALLBACK", "headers": {"topic": "/v1.0/im/bot/messages/get"}, "data": "{"}
    )
    dingtalk.ask(HANGS)
    assert "pool_size=8" in dingtalk.replies(1)[0] and len(dingtalk.sockets) == 1


def test_nothing_is_sent_to_a_foreign_or_expired_webhook(dingtalk, start, tmp_path):
    start(dingtalk)
    stranger = FakeDingTalk("127.0.0.2")
    dingtalk.ask(HANGS, sessionWebhook=f"{stranger.url}/robot/sendBySession?room=C1")
    dingtalk.ask(HANGS, sessionWebhookExpiredTime=1_600_000_000_000)
    settle(tmp_path)
    stranger.close()
    assert not stranger.calls and not dingtalk.posts


@pytest.mark.parametrize(
    "garbled",
    [
        quote("kP3x9Qz+Lm7/Vb2nR8sT1uWy4A==||4||1||52"),
        quote("Zm9v7Qz+" * 10 + "\n" + "kP3x9Qz+Lm7/Vb2nR8sT1uWy4A==||4||1||180"),
        {"msgType": "unknownMsgType", "senderId": "$:someone"},
    ],
)
def test_a_quote_that_comes_as_ciphertext_is_not_saved_and_what_is_saved_is_echoed(
    dingtalk, start, garbled
):
    assistant = start(dingtalk, maintainers=["UMAINT"])
    dingtalk.ask(UNKNOWN)
    dingtalk.replies(1)
    dingtalk.ask("采纳", "UMAINT", quoting=garbled)
    assert "密文" in dingtalk.replies(2)[-1] and assistant.pages.all() == []
    dingtalk.ask("看看", "U2", quoting=garbled)
    assert "密文" in dingtalk.replies(3)[-1]
    dingtalk.ask("采纳", "UMAINT", quoting=quote("把 max.poll.interval.ms 调到 600000。"))
    assert "调到 600000" in dingtalk.replies(4)[-1]


def test_a_spent_quota_is_logged_and_shown_to_the_team_until_messages_come_again(
    dingtalk, start, caplog
):
    assistant = start(dingtalk)
    dingtalk.ask(None, errorCode=20001, errorMessage="调用量已超过限制")
    assert "quota" in caplog.text and list(assistant.ledger.notices()) == ["dingtalk_quota"]
    dingtalk.ask(HANGS)
    (reply,) = dingtalk.replies(1)
    assert "pool_size=8" in reply and "\\" not in reply and assistant.ledger.notices() == {}
