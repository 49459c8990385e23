import json

from assistant import Status
from tests.bots.conftest import FIX, HANGS, UNKNOWN, settle
from tests.bots.stand_ins import LOSE_RESPONSE
from tests.scripted import Scripted
from tests.serving import eventually


def test_it_answers_mentions_and_direct_messages_whole_or_in_pieces(feishu, start, tmp_path):
    start(feishu)
    feishu.ask(HANGS, mentions=[{"key": "@_user_1", "id": {"open_id": "ou_other"}}])
    feishu.ask(HANGS, "U2", "D1", mentions=[])
    log = [
        [{"tag": "text", "text": "why?"}],
        [{"tag": "code_block", "text": "The export stops with ZX-4411"}],
    ]
    feishu.ask("", "U3", pieces=3, message_type="post", content=json.dumps({"content": log}))
    settle(tmp_path)
    assert sorted("limit_a" in reply for reply in feishu.shown()) == [False, True]
    eventually(lambda: feishu.pings)


def test_the_quote_is_updated_and_a_lost_response_doubles_nothing(feishu, start, tmp_path):
    start(feishu, model=Scripted(reply=FIX))
    feishu.faults["reply"].append(LOSE_RESPONSE)
    feishu.ask(HANGS)
    settle(tmp_path)
    (reply,) = feishu.shown()
    assert "Written by the model" in reply and len(feishu.named("reply")) == 2


def test_a_quoted_error_is_looked_up_and_a_quoted_reply_is_accepted(feishu, start):
    assistant = start(feishu, maintainers=["UMAINT"])

    def say(text, person, **extra):
        count = len(feishu.posts)
        feishu.ask(text, person, **extra)
        return feishu.replies(count + 1)[-1]

    assert "limit_a=1" in say(
        "看看这个", "U1", parent_id=feishu.write("The export stops with ZX-4411")
    )
    say(UNKNOWN, "U2")
    assert "密文或空" in say("采纳", "UMAINT", parent_id="om_unknown")
    assert "600000" in say(
        "采纳", "UMAINT", parent_id=feishu.write("把 max.poll.interval.ms 调到 600000。")
    )
    assert "600000" in assistant.ask(UNKNOWN).text
    say("撤销采纳", "UMAINT")
    assert assistant.ask(UNKNOWN).status is Status.NOT_FOUND


def test_a_token_that_has_lapsed_is_replaced(feishu, start):
    start(feishu)
    feishu.faults["reply"].append(feishu.error(99991663))
    feishu.ask(HANGS)
    assert "pool_size=8" in feishu.replies(1)[0] and len(feishu.named("internal")) == 2


def test_a_merged_forward_and_an_acceptance_in_a_topic_get_a_reason(feishu, start):
    start(feishu, maintainers=["U1"])
    feishu.ask("", room="D1", message_type="merge_forward", content="Merged and Forwarded Message")
    root = feishu.write(UNKNOWN)
    feishu.ask("采纳", thread_id="omt_1", root_id=root, parent_id=root)
    first, second = feishu.replies(2)
    assert "请发送问题" in first and "话题" in second
