"""What the bots say, as Markdown that each adapter then puts in its own dialect."""

from collections.abc import Sequence

from assistant.answering.formatting import as_code, as_text
from assistant.answering.messages import say
from assistant.frontends.bots.platform import Incoming, Reply
from assistant.records import Answer, Citation, Intent, Mode, Status
from assistant.text.language import language_of

_WORDS = {
    "accepted": ("accepted", "已采纳"),
    "role": ("maintainer", "维护者回复"),
    "faq": ("FAQ", "常见问题"),
    "documented": ("documented", "文档"),
    "unconfirmed": ("unconfirmed", "未确认"),
    "empty": (
        "Send a question, or paste the error as text or as a screenshot.",
        "请发送问题，或者贴上报错的文字或截图。",
    ),
    "unread": (
        "I could not read {names}. Paste the error as text.",
        "没能读取 {names}，请把报错贴成文字。",
    ),
    "failed": (
        "Something failed on my side. The cause is in my log, for a maintainer.",
        "我这边出错了，请维护者查看日志。",
    ),
    "flood": (
        "You have many questions waiting, so I skip new ones. Send them again once these are answered.",
        "你还有很多问题在排队，新的问题会被跳过。请等它们答完再发。",
    ),
    "calls": ("Can you help?", "请帮忙看看。"),
    "rate_by_reply": (
        "Did it help? Reply to me with “helpful” or “not helpful”.",
        "有帮助吗？请回复我“有用”或“没用”。",
    ),
    "rate_up": ("Helpful", "有用"),
    "rate_down": ("Not helpful", "没用"),
    "helpful": ("Thanks, noted.", "谢谢，已记录。"),
    "unhelpful": (
        "Noted. The maintainers will see this question.",
        "已记录，维护者会看到这个问题。",
    ),
    "nothing_to_rate": ("I have no recent answer of yours to rate.", "没有找到可以评价的回答。"),
    "not_maintainer": (
        "Only a listed maintainer can do that. Your id is {person}.",
        "只有名单中的维护者可以这样做。你的 ID 是 {person}。",
    ),
    "nothing_quoted": (
        "Quote a person's reply, in text, and send “accept” with it.",
        "请引用某位成员的文字回复，再发送“采纳”。",
    ),
    "which_question": (
        "Which question does it answer? Quote it again with “accept” and the number:\n\n{choices}",
        "它回答的是哪个问题？请再次引用，并发送“采纳 编号”：\n\n{choices}",
    ),
    "no_question": (
        "Not saved: I do not know the question. Ask it of me first, or send “accept: the question”.",
        "未保存：不知道它回答的是什么问题。请先向我提问，或发送“采纳：问题内容”。",
    ),
    "has_secret": (
        "Not saved: it holds what looks like a password or a key. Use a placeholder.",
        "未保存：其中像是有密码或密钥，请改用占位符。",
    ),
    "not_saved": (
        "Not saved. Put lines such as “### Reply 2” in a code block, or see my log.",
        "未保存。请把“### Reply 2”这类行放进代码块，或查看日志。",
    ),
    "saved": (
        "Saved as the accepted answer to {question}: {answer}",
        "已保存为 {question} 的采纳回答：{answer}",
    ),
    "unreadable_reply": (
        "Not saved: the quoted message reached me encrypted or empty. Write the answer in the Gaps tab instead.",
        "未保存：被引用的消息到我这里是密文或空的。请改在维护者页面的“缺口”里填写答案。",
    ),
    "in_topic": (
        "Not saved: within a topic I cannot tell which reply you mean. Write the answer in the Gaps tab.",
        "未保存：在话题里我分不清你指的是哪条回复。请在维护者页面的“缺口”里填写答案。",
    ),
    "unreadable_quote": (
        "The quoted message reached me encrypted or empty. Paste its text to me.",
        "被引用的消息到我这里是密文或空的，请把文字直接贴给我。",
    ),
    "replaced": (
        "Saved as the accepted answer to {question}: {answer}\n\n{former} did not help, and is no longer "
        "served; the team's tabs can undo that.",
        "已保存为 {question} 的采纳回答：{answer}\n\n没有帮助的 {former} 已下线，可以在维护者页面撤销。",
    ),
    "contested": (
        "Saved, but not served yet: {question} has an accepted answer already. "
        "Withdraw that one, or choose between them in the Answers tab. It begins: {answer}",
        "已保存，但暂未生效：{question} 已经有采纳的回答。请撤销那一条，或在“团队答案”页二选一。内容：{answer}",
    ),
    "nothing_saved": ("You have saved no answer here.", "你在这里没有保存过回答。"),
    "withdrawn": ("That answer is no longer served.", "已撤销，不再使用这条回答。"),
    "too_long": (
        "(One command is too long for a chat message. Copy it from the source.)",
        "（有一条命令太长，无法在聊天中显示，请从来源复制。）",
    ),
}


def words(key: str, language: str, **values: str) -> str:
    return _WORDS[key][language == "zh"].format(**values)


def notice(
    message: Incoming,
    key: str,
    *,
    like: str | None = None,
    aside: bool = False,
    unread: Sequence[str] = (),
    **values: str,
) -> Reply:
    """In the language of `like`, else of the message, else the one that its adapter expects."""
    sample = like or message.text
    is_telling = any(character.isalpha() for character in sample)
    language = language_of(sample) if is_telling else message.route.get("language", "en")
    text = _unread(unread, language) or [words(key, language, **values)]
    return Reply(markdown=text[0], language=language, is_aside=aside)


def answer_reply(
    answer: Answer, calls: tuple[str, ...], unread: Sequence[str], can_rate: bool
) -> Reply:
    language = answer.language
    blocks = [*_unread(unread, language), answer.text]
    if answer.citations:
        lines = [
            f"**{say('sources', language)}**",
            *(_source(c, language) for c in answer.citations),
        ]
        blocks.append("  \n".join(lines))
    if answer.mode is Mode.WRITTEN:
        blocks.append(f"*{say('written', language)}*")
    is_unmet = answer.status in (Status.NOT_FOUND, Status.UNCONFIRMED)
    return Reply(
        markdown="\n\n".join(blocks),
        language=language,
        rates=answer.answer_id if can_rate and answer.status is Status.ANSWERED else None,
        calls=calls if is_unmet or answer.act is Intent.WANTS_PERSON else (),
    )


def _unread(names: Sequence[str], language: str) -> list[str]:
    return [words("unread", language, names=", ".join(map(as_code, names)))] if names else []


def _source(citation: Citation, language: str) -> str:
    title = as_text(citation.title, 60)
    facts = [
        f"[{title}](<{citation.url}>)" if (citation.url or "").startswith("http") else title,
        as_code(citation.place),
        words(citation.standing, language),
        citation.date,
    ]
    return f"\\[{citation.n}\\] {' · '.join(filter(None, facts))}"
