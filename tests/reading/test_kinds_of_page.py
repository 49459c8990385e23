import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import Trust
from assistant.reading.entries import Unreadable
from tests.pages import BUILD_NOTES, DIGEST, UNSEPARATED_THREAD, faq, read, trusted


def test_a_digest_gives_one_thread_a_question_with_its_link():
    passages = read(DIGEST)
    assert [p.url[-1] for p in passages] == ["1", "2", "3"]
    assert {p.trust for p in passages} == {Trust.ACCEPTED}
    assert passages[0].lines == (5, 6)
    assert "问题2：导出日志" in passages[0].question
    assert [p.problem_lost for p in passages] == [False, True, False]


def test_a_signed_url_is_masked():
    question = read(DIGEST)[2].question
    assert "https://logs.example.com/view/?[masked] 请帮忙看看" in question


def test_of_several_labelled_answers_only_the_marked_one_is_accepted():
    page = "问题：怎么关日志？\n回答1：加 --mute。\n回答2（已采纳）：设置 LOG=0。\n回答3（未采纳）：重装。\n"
    assert trusted(page) == ["设置 LOG=0。"]


def test_without_separators_only_the_paragraph_with_the_trailer_is_accepted():
    *others, accepted = read(UNSEPARATED_THREAD)
    assert accepted.trust is Trust.ACCEPTED
    assert accepted.text.startswith("针对问题1") and accepted.text.endswith("是的。")
    assert [p.trust for p in others] == [Trust.UNCONFIRMED] * 2


def test_a_post_keeps_its_fix_and_loses_its_footer():
    flat = "ValueError Traceback (most recent call last) " + "in run(x) 12 --> 13 " * 200
    page = (
        f"summary 的使用问题\n\n今天打印模型时出现了错误：\n\n{flat}ValueError: wrong type\n\n"
        "解决方法\n\nsummary(model, dtypes=int)\n\n这样就行了\n\n版权声明：联系 editor@example.org 处理。"
    )
    (fix,) = read(page)
    assert (fix.trust, fix.text) == (Trust.DOCUMENTED, "summary(model, dtypes=int)\n\n这样就行了")
    assert "ValueError: wrong type" in fix.question


def test_cut_off_search_snippets_are_set_aside_with_the_reason():
    page = "\n".join(
        f"Result {n}: the call stack shows train_function and then it..." for n in range(6)
    )
    with pytest.raises(Unreadable, match=r"search snippets.*6 of 6"):
        read(page)


def test_notes_without_headings_keep_each_error_with_its_fix_and_commands_whole():
    passages = read(BUILD_NOTES)
    forge, header, appended = (
        next(p for p in passages if word in p.title) for word in ("Exec", "zlib", "loss_fn")
    )
    assert forge.text.startswith("用脚本安装") and forge.text.endswith("./bootstrap.sh")
    assert "zlib-ext-dev" in header.text and "forge" not in header.text
    assert (forge.url, appended.url) == ("https://blog.example.com/1", "https://blog.example.com/2")


@pytest.mark.parametrize(
    "entry",
    [
        "## How do I stop {0}?\n\nSend {0} a signal.\n",
        "### Q1.2: How do I stop {0}?\n**A**: Send {0} a signal.\n",
        '<a name="x"></a>\n#### Q3: How do I stop {0}?\nSend {0} a signal.\n',
        "**Q:** How do I stop {0}? </br>\n**A:** Send {0} a signal.\n",
        "**Q1: {0} will not stop**\n\n**原因：** busy\n\n**解决方法：** Send {0} a signal.\n\n______\n",
        "<font size=3>**Q: How do I stop {0}?**</font>\n\nA: Send {0} a signal.\n\n<br/>\n",
        "##### 问题：如何停止 {0}\n\n+ 答复：Send {0} a signal.\n\n----------\n",
        '- "RuntimeError: {0} is stuck"\n\n  1. Wait.\n  2. Send {0} a signal.\n',
        "- **{0} will not stop**\n\n  Send {0} a signal.\n",
        "- ## {0} will not stop\n\n   Send {0} a signal.\n",
        "1. {0} 停不下来，日志报错信息：\n\n    - 解决方法：Send {0} a signal.\n",
        "## {0} will not stop\n\n### Cause\n\nBusy.\n\n### Solution\n\nSend {0} a signal.\n",
        "| Problem | Fix |\n|---|---|\n| {0} is stuck | Send {0} a signal. |\n",
        "<table><tr><th>Error</th><th>Fix</th></tr>\n<tr><td>{0} is stuck</td>\n<td>Send {0} a signal.</td></tr></table>\n",
    ],
)
def test_an_faq_entry_is_one_accepted_passage_however_it_is_marked(entry):
    names = ["alpha", "beta", "gamma"]
    passages = read("# FAQ\n\n" + "\n".join(entry.format(name) for name in names))
    answers = [p for p in passages if "signal" in p.text]
    assert len(answers) == 3
    for name, passage in zip(names, answers, strict=True):
        assert name in passage.title and f"Send {name} a signal" in passage.body
        assert passage.trust is Trust.ACCEPTED


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_comment_in_a_code_block_is_no_heading(fence):
    code = "# step 1\nbazel clean\n# step 2\nbazel build"
    (passage,) = read(f"# Guide\n\n## Rebuild\n\n{fence}\n{code}\n{fence}\n")
    assert code in passage.text
    assert (passage.title, passage.trail) == ("Rebuild", ("Guide",))


def test_a_long_section_is_cut_between_code_blocks():
    blocks = [f"Step {n}:\n\n```\n" + f"run --part {n}\n\n" * 40 + "```" for n in range(12)]
    passages = read("# Guide\n\n## Steps\n\n" + "\n\n".join(blocks))
    assert len(passages) > 1
    assert all(len(p.text) <= 3000 and p.text.count("```") % 2 == 0 for p in passages)


def test_a_very_long_line_keeps_its_case():
    passages = read("Some Words Here " * 300 + "export TF_CPP_MIN_LOG_LEVEL=2 and More")
    assert any("export TF_CPP_MIN_LOG_LEVEL=2 and More" in p.text for p in passages)


def test_restructured_text_has_sections():
    passages = read(
        "Guide\n=====\n\nHashing\n~~~~~~~\n\nUse buckets.\n\n.. code:: sh\n\n  run\n\nMore\n~~~~\n\nText.\n"
    )
    assert [(p.title, p.trail) for p in passages] == [("Hashing", ("Guide",)), ("More", ("Guide",))]


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_read_alike(encoding, line_end):
    page = faq("显存不足？", "减小 batch_size。")
    assert read(page.replace("\n", line_end).encode(encoding)) == read(page)


def test_the_name_of_a_file_does_not_matter():
    assert [p.text for p in read(DIGEST, "a.md")] == [p.text for p in read(DIGEST, "b")]


LINES = [*DIGEST.split("\n"), *BUILD_NOTES.split("\n"), *UNSEPARATED_THREAD.split("\n")]
LINES = [line for line in LINES if "token=" not in line]
LINES += [
    "# Title?",
    "## Part",
    "```",
    "---",
    "- item",
    "| a | b |",
    "|---|---|",
    "ann wrote:",
    "> 采纳答案",
    "x" * 3500,
]


@given(st.lists(st.sampled_from(LINES) | st.text("ab #*`-:?问答。<>[]", max_size=20), max_size=25))
def test_any_page_gives_passages_that_stand_at_their_lines(lines):
    try:
        passages = read("\n".join(lines))
    except Unreadable as reason:
        assert "damaged" not in str(reason)  # That is how a reader's crash is reported.
        return
    for passage in passages:
        first, last = passage.lines
        assert 1 <= first <= last <= len(lines) and 0 < len(passage.text) <= 3000
        source = "\n".join(lines[first - 1 : last])
        assert all(line in source for line in passage.text.split("\n"))
