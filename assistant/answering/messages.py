"""The assistant's own words, in English and Chinese."""

import re

_MESSAGES = {
    "accepted": ("The accepted answer to “{title}” {marks}:", "“{title}”的已采纳回答 {marks}："),
    "role": ("A maintainer's reply to “{title}” {marks}:", "维护者对“{title}”的回复 {marks}："),
    "faq": ("The answer to “{title}” {marks}:", "“{title}”的解答 {marks}："),
    "documented": ("From “{title}” {marks}:", "摘自“{title}” {marks}："),
    "general": (
        "**General advice.** This reply is a checklist, not a confirmed fix for this exact error.",
        "**一般性建议。** 这条回答是通用的排查清单，并非针对该错误、经过确认的解决办法。",
    ),
    "glued": (
        "The source has lost the line breaks of this code. Restore them before you run it.",
        "来源中这段代码的换行已经丢失，运行前请先补回。",
    ),
    "also": ("Also close: “{title}” {marks}", "另可参考：“{title}” {marks}"),
    "goes_on": ("The section goes on at {place}.", "本节后续内容见 {place}。"),
    "error_taken": ("I took this line as the error: {error}", "我把这一行当作报错：{error}"),
    "error_aside": (
        "No page has the error {error}, so this answers your question alone.",
        "没有页面记录过 {error} 这个报错，以下只回答你问的问题。",
    ),
    "unconfirmed": (
        "**No confirmed fix.** This was asked in “{title}” {marks}, but no reply there was "
        "accepted. Such replies are often wrong, so I do not repeat them.",
        "**没有经过确认的解决办法。** “{title}” {marks} 问过这个问题，但没有任何回复被采纳。"
        "这类回复常常是错的，所以不在此转述。",
    ),
    "not_found": ("I found no answer to this: {reason}.", "没有找到答案：{reason}。"),
    "half_not_found": ("I found no answer to this part: {half}", "这一部分没有找到答案：{half}"),
    "leads": ("I am not sure; these may help:", "我不确定，这些页面也许有帮助："),
    "add_error": (
        "Send the exact error, if there is one, with the product and its version, and I will look again.",
        "可以补充报错原文（如果有）、所用的产品和版本，我再找一次。",
    ),
    "add_setting": (
        "Send the product, its version and the command that you ran, and I will look again.",
        "可以补充所用的产品、版本和执行的命令，我再找一次。",
    ),
    "ask_contact": ("Or ask: {contact}", "也可以联系：{contact}"),
    "ask_anyone": ("Or ask a maintainer.", "也可以向维护者求助。"),
    "read_on": ("Read more: {link}", "详见：{link}"),
    "needs_detail": (
        "I need more detail to look this up. Please send:\n\n"
        "- the error message or the end of the log, as text\n"
        "- the product and its version\n"
        "- the command you ran, or what you want to do",
        "信息还不够，请补充：\n\n- 报错信息或日志末尾的文字\n- 所用的产品和版本\n- 执行的命令，或者想做的事",
    ),
    "try_instead": ("Then this may fit:", "那可以再试试这个："),
    "nothing_else": (
        "I have no other confirmed fix for this, so a person should look at it.",
        "我没有别的经过确认的办法了，需要请人看看。",
    ),
    "add_result": (
        "Send what you ran and the exact error that it gives now, and I will look again.",
        "可以发来执行的命令和现在的报错原文，我再找一次。",
    ),
    "again": ("The sources have no more on this than before:", "关于这一点，资料里仍然只有这些："),
    "task": (
        "What exactly should I do, according to the sources?",
        "根据资料，我具体应该怎么做？用中文回答。",
    ),
    "task_yes_or_no": (
        "What do the sources say about this? Begin with yes or no, then give their sentence.",
        "资料里是怎么说的？先答是或否，再给出资料的原话。用中文回答。",
    ),
    "task_copy": (
        "Repeat the sentences of the sources that say what to do, word for word.",
        "请逐字照抄资料里讲办法的句子。",
    ),
    "still": ("As before:", "和刚才一样："),
    "thanks": ("You are welcome.", "不客气。"),
    "noted": ("Understood. Ask again whenever you need to.", "好的，有需要再问我。"),
    "greeting": (
        "Hello. I answer from the team's docs and accepted replies, and name the source. "
        "Ask a question, or paste an error.",
        "你好。我根据团队的文档和已采纳的回答来答疑，并注明来源。请直接提问，或者贴上报错信息。",
    ),
    "person": ("You can reach a person here: {contact}", "可以联系：{contact}"),
    "any_person": ("I am a bot. Please ask a maintainer.", "我是机器人，请向维护者求助。"),
    "sources": ("Sources", "来源"),
    "left_out": (
        "Left out: {count} other replies in the thread, which nobody accepted.",
        "已略去帖子中另外 {count} 条未被采纳的回复。",
    ),
    "writing": ("The model is writing…", "模型正在整理…"),
    "written": ("Written by the model, checked against the source", "模型整理，已与来源核对"),
    "quote_stands": ("The quote above is the answer.", "以上面的原文为准。"),
    "withheld": (
        "Sentences withheld by the verifier: {count} (--json has the reasons).",
        "已扣下 {count} 处来源不支持的内容（见 --json）。",
    ),
    # Reasons for declining.
    "empty": (
        "the index holds no pages; add some and run `assistant index`",
        "索引里没有任何页面，请添加文件后运行 `assistant index`",
    ),
    "unsure": ("no page is clearly about this problem", "没有哪个页面明确讲到这个问题"),
    "unmentioned": ("no page mentions {subject}", "没有页面提到 {subject}"),
    "unmentioned_for_product": (
        "no page on this product mentions {subject}",
        "该产品的页面都没有提到 {subject}",
    ),
    "uncovered": ("the nearest page does not cover {subject}", "最接近的页面没有涉及 {subject}"),
    "other_product": ("the nearest page is not about {subject}", "最接近的页面讲的不是 {subject}"),
    "other_error": ("no page has the error {subject}", "没有页面记录过 {subject} 这个报错"),
    "picture": ("picture", "图片"),
}


def say(key: str, language: str, **values: object) -> str:
    return _MESSAGES[key][language == "zh"].format(**values)


def without_own_words(answer: str) -> str:
    """An answer's text without the lines that introduce its sources and their questions."""
    frames = (
        "accepted",
        "role",
        "faq",
        "documented",
        "general",
        "also",
        "goes_on",
        "glued",
        "error_taken",
        "read_on",
        "error_aside",
        "half_not_found",
        "try_instead",
        "again",
    )
    patterns = [
        ".*".join(map(re.escape, re.split(r"\{\w+\}", message)))
        for key in frames
        for message in _MESSAGES[key]
    ]
    own = re.compile("|".join(["---", "…", "> .*", *patterns]))
    return "\n".join(line for line in answer.split("\n") if not own.fullmatch(line[:1000])).strip()
