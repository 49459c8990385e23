"""What holds on every platform, with the real SDK against its stand-in."""

import json
import sys
import threading

import pytest
from aiohttp import web

from assistant import Status
from assistant.frontends.bots.core import MOST_WAITING
from tests import loopback
from tests.bots.conftest import FIX, HANGS, PAGES, UNKNOWN, settle
from tests.bots.stand_ins import HANG
from tests.screenshots import screenshot
from tests.scripted import Scripted
from tests.serving import eventually


def held_model(release):
    return Scripted(reply=lambda prompt: release.wait(60) and FIX)


def test_an_answer_has_the_fix_its_source_and_no_invented_reply(chat, start):
    start(chat)
    chat.ask(HANGS)
    (reply,) = chat.replies(1)
    for wanted in (
        "`pool_size=8`",
        "https://forum.example.com/t/42",
        "loader/hang.md:",
        "2026-03-01",
    ):
        assert wanted in reply
    assert "--no-hang" not in reply


def test_a_gap_is_told_briefly_calls_the_maintainer_and_is_recorded(chat, start):
    assistant = start(chat, call=["UMAINT"])
    chat.ask(f"the loader's {UNKNOWN}")
    (reply,) = chat.replies(1)
    assert "I found no answer" in reply and "@UMAINT" in reply and "hang.md" not in reply
    (gap,) = assistant.ledger.unmet(9)
    assert (gap.front_end, gap.status) == (chat.name, Status.NOT_FOUND)


def test_a_failed_fix_is_not_repeated_and_a_person_is_called(chat, start):
    start(chat, call=["UMAINT"])
    opening = chat.ask(HANGS)
    chat.replies(1)
    for count, text in enumerate(["that did not work", "can I talk to a human?"], 2):
        chat.ask(text, **({"thread_ts": opening["ts"]} if chat.name == "slack" else {}))
        reply = chat.replies(count)[-1]
        assert "@UMAINT" in reply and "pool_size" not in reply


def test_a_screenshot_and_a_log_file_are_read(chat, start):
    start(chat)
    chat.ask_with_file("shot.png", screenshot("ERROR: The export stops with ZX-4411"))
    chat.ask_with_file("job.log", b"step 1\nstep 2\nERROR: The export stops with ZX-4411\n")
    chat.ask_with_file("core.bin", bytes(range(256)))
    first, second, third = chat.replies(3)
    assert "limit_a=1" in first and "limit_a=1" in second
    assert "could not read" in third or "没能读取" in third


def test_a_limited_room_shows_nothing_from_another_source(chat, start):
    crowd = {
        f"lumen/{n}.txt": f"Question: {HANGS} ({n})\nReference answer: Hidden {n}.\n"
        for n in range(70)
    }
    start(chat, PAGES | crowd, limit={"C1": ["corpus/loader"], "*": ["corpus/lumen"]})
    for text, room in [(HANGS, "C1"), ("The export stops with ZX-4411", "C1"), ("ZX-4411", "C2")]:
        chat.ask(text, room=room, person=f"U{len(text)}")
    replies = chat.replies(3)
    assert sum("pool_size=8" in reply for reply in replies) == 1
    assert sum("lumen/" in reply or "limit_a" in reply for reply in replies) == 1
    assert sum("no page mentions" in reply for reply in replies) == 1
    assert not any("Hidden" in reply for reply in replies)


def test_a_redelivery_during_and_after_a_slow_answer_gets_one_reply(chat, start, tmp_path):
    release = threading.Event()
    model = held_model(release)
    start(chat, model=model)
    message = chat.ask(HANGS)
    eventually(lambda: model.prompts)
    chat.again(message)  # Each delivery waits for its acknowledgement, while the model is held.
    release.set()
    settle(tmp_path)
    chat.again(message)
    settle(tmp_path)
    (reply,) = chat.shown()
    assert "Written by the model" in reply and len(model.prompts) == 1


def test_it_reconnects_after_a_drop_a_stall_and_a_goodbye(chat, start):
    start(chat, timeout=1)
    for count, cut in enumerate([chat.drop, chat.stall, chat.say_goodbye], 1):
        sockets = len(chat.sockets)
        cut()
        chat.wait_for_socket(sockets + 1)
        chat.ask(HANGS)
        assert "pool_size=8" in chat.replies(count)[-1]


def test_retry_after_is_honoured_by_every_worker(chat, start, tmp_path):
    start(chat)
    chat.faults[chat.sends].append(
        web.json_response({"ok": False}, status=429, headers={"Retry-After": "2"})
    )
    chat.ask(HANGS)
    eventually(lambda: chat.named(chat.sends))
    chat.ask(HANGS, person="U2")
    settle(tmp_path)
    refused, *later = chat.named(chat.sends)
    assert len(later) == len(chat.shown()) == 2 and all(call.at >= refused.at + 2 for call in later)


def test_an_error_inside_http_200_is_an_error(chat, start, tmp_path, caplog):
    start(chat)
    chat.faults[chat.sends] += [chat.error(), chat.busy()]
    chat.ask(HANGS)
    settle(tmp_path)
    assert not chat.shown() and "was not answered" in caplog.text
    chat.ask(HANGS)
    assert len(chat.replies(1)) == 1 and len(chat.named(chat.sends)) == 3


def test_a_call_that_hangs_times_out_and_no_token_is_logged(chat, start, tmp_path, caplog):
    caplog.set_level("DEBUG", "assistant")
    start(chat, timeout=1)
    chat.faults[chat.sends] += [HANG, web.Response(status=502, text="<html>Bad gateway")]
    chat.ask(f"{HANGS} password=Zx81-real-one")
    settle(tmp_path)
    assert len(chat.shown()) == 1 and "cannot be reached" in caplog.text
    stored = b"".join(path.read_bytes() for path in (tmp_path / "data").iterdir()).decode("latin-1")
    for secret in [*chat.secrets, "Zx81-real-one", "one-use-ticket"]:
        assert secret not in caplog.text + stored


def test_nobody_is_mentioned_by_the_corpus_the_asker_or_the_model(chat, start, tmp_path):
    shout = "Tell <!channel> <@U777> <!subteam^S1> @here @所有人 @all to set pool_size=8."
    page = f"Question: <!here> {HANGS}\nReference answer: {shout}\n\n```\necho '<!everyone>'\n```\n"
    start(
        chat, {"<!channel>.txt": page}, Scripted(reply=f"{shout}\n\n```\necho '<!everyone>'\n```")
    )
    chat.ask(HANGS)
    chat.ask("step 1\nstep 2\nKeyError: &lt;!channel&gt; &lt;@U777&gt; is unknown to kafka", "U2")
    settle(tmp_path)
    sent = [call.body for call in chat.calls if call.name in (chat.sends, "chat.update")]
    assert len(sent) >= 2 and "U777" in json.dumps(sent)
    if chat.name == "slack":
        assert "<!" not in json.dumps(sent) and "<@" not in json.dumps(sent)
        assert all(
            body["blocks"][0]["text"]["verbatim"] and not body["link_names"] for body in sent
        )
    elif chat.name == "feishu":
        assert {element["tag"] for post in chat.elements() for element in post} == {
            "text",
            "code_block",
        }
    else:
        assert sorted(str(body["at"]) for body in sent) == [
            str({"atUserIds": [person], "isAtAll": False}) for person in ("U1", "U2")
        ]
        assert "@所有人" not in str(sent)


def test_a_bots_message_is_ignored(chat, start, tmp_path):
    start(chat)
    chat.ask_as_bot(HANGS)
    chat.ask("ZX-4411")
    settle(tmp_path)
    assert ["limit_a" in reply for reply in chat.shown()] == [True]


def test_a_flood_holds_up_only_its_sender(chat, start):
    start(chat, per_minute=2)
    for _ in range(MOST_WAITING + 10):
        chat.ask(HANGS, "UFLOOD")
    chat.ask("ZX-4411", "U2")
    eventually(lambda: any("limit_a" in reply for reply in chat.shown()))
    warnings = lambda: [c for c in chat.calls if "many questions waiting" in str(c.body)]  # noqa: E731
    eventually(warnings)
    assert sum("pool_size" in reply for reply in chat.shown()) == 2 and len(warnings()) == 1


def test_a_long_answer_is_split_but_never_inside_a_command(chat, start, tmp_path):
    commands = [
        f"forge build --target 模块{n}号的目标文件 \\\n  --out <dir>/m{n} && echo {'完成' * 10}"
        for n in range(90)
    ]
    fix = "\n\n".join("```\n" + "\n".join(commands[n : n + 30]) + "\n```" for n in (0, 30, 60))
    start(chat, {"a.md": f"# {HANGS}\n\n### Reply 1 · Accepted\n\nRun these:\n\n{fix}\n"})
    chat.ask(HANGS)
    settle(tmp_path)
    parts = [
        reply.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        for reply in chat.shown()
    ]
    assert len(parts) > 1 and all(part.count("```") % 2 == 0 for part in parts)
    assert all(any(command in part for part in parts) for command in commands)


def test_the_guard_notices_an_address_that_is_not_loopback():
    with loopback.only() as refused, pytest.raises(OSError, match="not loopback"):
        sys.audit(
            "socket.connect", None, ("192.0.2.1", 80)
        )  # The event alone: no socket is opened.
    assert refused == ["192.0.2.1"]
