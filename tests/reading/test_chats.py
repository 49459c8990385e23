import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.formats import CHAT, FIX_ZH, QUESTION_ZH
from tests.pages import read

EXPORT = "导出模型的时候显存不足，请问要调哪个参数？"
PAIRS = [(QUESTION_ZH, FIX_ZH), (EXPORT, "export_batch 调小到 16")]


def accepted(text):
    return [(p.title, p.text) for p in read(text, maintainers=("王工",)) if p.trust.is_evidence]


def chat(*messages):
    return "".join(f"{name} 2024-03-05 {time}\n{text}\n" for name, time, text in messages)


@pytest.mark.parametrize(
    "layout",
    [
        r"\1 \2 \3\n\4\n",
        r"\1  3月5日 \3\n\4\n\n",
        r"\1 \3\n\4\n",
        r"\1(\2 \3):\n\4\n",
        r"\2 \3 \1\n\4\n",
        r"[\2 \3] \1: \4\n",
        r"\1 [\2 \3]：\4\n",
        r"\1\t\2 \3\t\4\n",
        r"\1\n\2 \3\n\4\n",
    ],
)
@pytest.mark.parametrize("title", ["", "加载器用户群 聊天记录\n\n"])
def test_each_way_of_copying_a_chat_gives_the_same_pairs(layout, title):
    assert accepted(title + re.sub(r"(\S+) (\S+) (\S+)\n(.*)\n", layout, CHAT)) == PAIRS


def test_a_chat_saved_as_a_table():
    assert (
        accepted("姓名,时间,内容\n" + re.sub(r"(\S+) (\S+ \S+)\n(.*)", r"\1,\2,\3", CHAT)) == PAIRS
    )


def test_without_maintainers_nothing_is_accepted():
    assert not any(passage.trust.is_evidence for passage in read(CHAT))


@pytest.mark.parametrize(
    ("messages", "pairs"),
    [
        ([("王工", "10:05", FIX_ZH)], PAIRS[:1]),
        ([("王工", "10:02", "我看下"), ("王工", "10:20", FIX_ZH)], PAIRS[:1]),
        (
            [("王工", "10:02", "哪个版本？"), ("小林", "10:03", "1.2"), ("王工", "10:05", FIX_ZH)],
            PAIRS[:1],
        ),
        ([("路人", "10:05", FIX_ZH), ("小林", "10:30", "可以了，谢谢")], PAIRS[:1]),
        ([("王工", "10:05", FIX_ZH), ("小林", "10:30", "试了还是不行")], []),
        ([("王工", "10:05", FIX_ZH), ("小林", "10:10", "好了"), ("小林", "10:12", "还是不行")], []),
        ([("路人", "10:05", FIX_ZH), ("小林", "10:10", "算了，换了台机器就好了")], []),
        (
            [("王工", "10:05", "设置 pool_size=8 试试？"), ("小林", "10:10", "OK了")],
            [(QUESTION_ZH, "设置 pool_size=8 试试？")],
        ),
        ([("王工", "10:05", "这个我们正在排查，有结论再同步")], []),
        ([("王工", "10:05", "@所有人 今晚集群停机维护")], []),
        ([("王工", "16:40", "新同学记得改一下群昵称")], []),
        ([("王工", "10:05", "我今天不在公司")], []),
        (
            [("小周", "12:00", "定时任务昨晚没触发"), ("王工", "12:05", "cron 按 UTC 计时")],
            [("定时任务昨晚没触发", "cron 按 UTC 计时")],
        ),
        # Two questions are open, and nothing says which one is meant.
        ([("小周", "10:02", EXPORT), ("王工", "10:05", "升级到 2.3 就好了")], []),
        (
            [("小周", "10:02", EXPORT), ("王工", "10:05", "显存不够就调小 export_batch")],
            [(EXPORT, "显存不够就调小 export_batch")],
        ),
    ],
)
def test_a_reply_is_accepted_only_where_its_question_is_clear(messages, pairs):
    text = chat(
        ("小林", "10:01", QUESTION_ZH), *messages, ("路人乙", "12:59", "@小林 试试 --turbo-loader")
    )
    assert accepted(text) == pairs


def test_a_cause_followed_by_its_cure_is_a_reply_and_no_new_question():
    asked = "Why does the exporter say that no GPU was found?"
    fix = (
        "The exporter can't see the GPU inside a container. "
        "Run it with --gpus all and the error goes away"
    )
    text = chat(("ana", "10:01", asked), ("ben", "10:05", fix), ("ana", "10:09", "That fixed it"))
    assert accepted(text) == [(asked, fix)]


def test_a_pasted_log_stays_in_its_message():
    log = "2024-03-05 09:58:01 ERROR ZX-4411\n[2024-03-05 09:58:02] INFO: waiting"
    (reply,) = read(chat(("小林", "10:01", f"{QUESTION_ZH}\n{log}"), ("王工", "10:05", FIX_ZH)))
    assert log in reply.question


@given(
    st.lists(
        st.sampled_from(
            [QUESTION_ZH, EXPORT, "加个 --turbo 就行", "@小林 试试重启", "收到", "我看下"]
        ),
        max_size=8,
    )
)
def test_what_nobody_confirmed_never_becomes_evidence(texts):
    said = [(f"用户{'甲乙丙'[n % 3]}", f"10:{n + 10}", text) for n, text in enumerate(texts)]
    found = accepted(chat(("小林", "10:01", QUESTION_ZH), ("王工", "10:05", FIX_ZH), *said))
    assert found == PAIRS[:1]
