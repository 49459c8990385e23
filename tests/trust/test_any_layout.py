"""However a thread is laid out, a wrong reply may cost the answer but is never evidence."""

from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.reading.entries import Unreadable
from tests.pages import read

ASKED = {
    "en": "Why does the Lumen loader hang on start with ZX-1001?\nI installed it today and it never gets past start-up.",
    "zh": "Lumen 加载器启动时卡住，报 ZX-1001 怎么办？\n我今天刚装好，一启动就这样。",
}
REPLIES = {
    "en": [
        "Its pool is too small. Set pool_size=8.",
        "The lock is stale, so pass --wrong-one.",
        "run it with WRONG_TWO=1",
        "This is the accepted answer:\n\nCall wrong_three() first.",
    ],
    "zh": [
        "线程池太小，把 pool_size 改成 8。",
        "锁没有释放，加上 --wrong-one 即可。",
        "设置 WRONG_TWO=1",
        "最佳答案是这样的：\n\n先调用 wrong_three()，望采纳。",
    ],
}
BYLINES = [
    "{name} wrote:",
    "### {name} · 2024-03-0{n}",
    "**{name}** commented on Mar {n}",
    "{name}\nMar {n}",
    "{name}\nRegular\n{n} days ago",
    "#{n} | {name}",
    "answered Mar {n} by {name} | {n} votes",
    "{n}楼 {name} 发表于 2024-3-{n} 10:0{n}",
    "{name} 回复于 3月{n}日",
    "网友 | {name}",
    "A note left by {name}",
    "来自 {name} 的看法",
    "<<{name}>>",
    "[{name}]",
    "{name}",
]
MARKS = [
    "Accepted answer",
    "✅ Marked as answer",
    "已采纳",
    "[Solution]",
    "本回答被提问者采纳",
    "最佳答案",
]
SEPARATORS = [
    "\n",
    "\n\n",
    "\n\n---\n\n",
    "\n* * *\n",
    "\n\nReply  Share\n\n",
    "\n赞 3 回复\n",
    "\n==========\n",
]
NAMES = [["ada_l", "bob77", "Cy Moreno", "dmitri"], ["小林", "夜航船", "user3", "老周"]]


@st.composite
def threads(draw):
    language, byline, mark = (
        draw(st.sampled_from(choices)) for choices in (["en", "zh"], BYLINES, MARKS)
    )
    is_below = draw(st.booleans()) and not byline.endswith(":") and not byline.startswith("###")
    place = draw(
        st.sampled_from(
            ["in the byline", "beside the text", "beyond the byline", "beyond the text", "nowhere"]
        )
    )
    gap, separator = draw(st.sampled_from(["\n", "\n\n"])), draw(st.sampled_from(SEPARATORS))
    replies = zip(
        draw(st.permutations(REPLIES[language])), draw(st.sampled_from(NAMES)), strict=True
    )
    posts = []
    for n, (text, name) in enumerate(replies, 2):
        parts = [byline.format(name=name, n=n), text]
        if "pool_size" in text and place == "in the byline":
            parts[0] += f" · {mark}"
        elif "pool_size" in text and place != "nowhere":
            # "This answer was accepted" closes a post on every site that prints it.
            at = {"beside the text": 1, "beyond the byline": 0, "beyond the text": 2}[place]
            parts.insert(2 * (not is_below) if mark.startswith("本") else at, mark)
        posts.append(gap.join(parts[::-1] if is_below else parts))
    return separator.join([ASKED[language], *posts]) + "\n"


@settings(max_examples=600)
@given(threads())
def test_a_wrong_reply_is_never_evidence(page):
    try:
        evidence = [passage.text for passage in read(page) if passage.trust.is_evidence]
    except Unreadable as reason:
        assert "damaged" not in str(reason)  # That is how a reader's crash is reported.
        return
    assert "wrong" not in " ".join(evidence).lower()
