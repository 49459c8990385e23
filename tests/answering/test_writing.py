import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant import Checked, InputError, Mode, Preview, Status, Turn
from assistant.answering.checks.wording import Evidence
from assistant.answering.marks import take_marks
from assistant.answering.verifier import Verifier
from tests.pages import UNSEPARATED_THREAD
from tests.scripted import Scripted

FIX = "The batch is empty. Check that shape[0] is positive, then run `loader --reset`."
PAGE = {"faq.md": f"# FAQ\n\n## Why does the loader report an empty tensor?\n\n{FIX}\n"}
ASKED = "Why does the loader report an empty tensor?"


def test_the_quote_comes_first_then_checked_sentences_then_the_answer(make):
    first, *sentences, answer = make(PAGE, Scripted(reply=FIX)).stream(ASKED)
    assert isinstance(first, Preview) and first.answer.mode is Mode.QUOTED
    assert [type(event) for event in sentences] == [Checked, Checked]
    assert answer.mode is Mode.WRITTEN
    assert answer.text == "".join(event.text for event in sentences)
    assert answer.text.count("[1]") == 2  # The model gave no marks.


def test_an_invented_sentence_never_shows_and_is_listed_with_its_reason(make):
    *streamed, answer = make(PAGE, Scripted(reply=f"Pass --skip-empty. {FIX}")).stream(ASKED)
    assert answer.mode is Mode.WRITTEN and "--skip-empty" not in repr(streamed) + answer.text
    assert [(w.text, w.reason) for w in answer.withheld] == [
        ("Pass --skip-empty.", "`--skip-empty` is not in the source")
    ]


@pytest.mark.parametrize("reply", ["", "Reinstall everything.", "The batch is empty."])
def test_when_too_little_survives_the_source_is_quoted_whole(make, reply):
    answer = make(PAGE, Scripted(reply=reply)).ask(ASKED)
    assert answer.mode is Mode.QUOTED and FIX in answer.text


@pytest.mark.parametrize("mark", ["[7]", "[0]", "【1】", "[1,2]", " [1][9]"])
def test_marks_that_lead_nowhere_never_show_and_code_is_untouched(make, mark):
    answer = make(PAGE, Scripted(reply=FIX.replace("empty.", f"empty{mark}.") + mark)).ask(ASKED)
    assert answer.text == FIX.replace("empty.", "empty. [1]") + " [1]"


def test_an_index_in_code_is_no_mark():
    assert take_marks("Read x[1] and `y[2]` first [1].", "x[1]") == (
        "Read x[1] and `y[2]` first.",
        [1],
    )


TWO_SOURCES = {
    "a.md": "# FAQ\n\n## How do I clear the loader cache?\n\nDelete the folder `.loader_cache`.\n",
    "b.md": "# FAQ\n\n## How do I clear the loader cache?\n\nRun the loader with `--fresh-cache`.\n",
    **PAGE,
}


def backwards(prompt):
    sources = re.findall(r"^\[(\d)\] (.*)", prompt, re.M)
    return " ".join(f"{text} [{n}]" for n, text in reversed(sources))


def test_each_mark_opens_the_passage_that_supports_it_question_after_question(make):
    assistant = make(TWO_SOURCES, Scripted(reply=backwards))
    for asked, sources in [("How do I clear the loader cache?", 2), (ASKED, 1)]:
        answer = assistant.ask(asked)
        assert (answer.mode, len(answer.citations)) == (Mode.WRITTEN, sources)
        for sentence, n in re.findall(r"(.+?) \[(\d)\] ?", answer.text):
            assert sentence in answer.citations[int(n) - 1].quote


@pytest.mark.parametrize(
    ("pieces", "mode"),
    [
        (["<th", "ink>A secret plan. Yes. </thi", "nk>", FIX], Mode.WRITTEN),
        (["<think>\n\n</think>\n\n", FIX], Mode.WRITTEN),
        (["A secret plan. More of it. ", "</think>", FIX], Mode.WRITTEN),
        (["<think>A secret plan. ", FIX], Mode.QUOTED),
    ],
)
def test_thinking_never_shows(make, pieces, mode):
    events = list(make(PAGE, Scripted(reply=pieces)).stream(ASKED))
    assert events[-1].mode is mode
    assert "secret" not in repr(events) and "think" not in repr(events)


def test_the_prompt_holds_trusted_passages_only(make):
    model = Scripted(reply="")
    make({"t.txt": UNSEPARATED_THREAD}, model).ask("Lumen 导出的图怎么看")
    (prompt,) = model.prompts
    assert "只剩机器码" in prompt and "emit_graph_svg" not in prompt and "show_graph" not in prompt


def test_the_model_is_not_asked_when_nothing_was_found(make):
    model = Scripted(reply=FIX)
    assert make(PAGE, model).ask("How do I renew a TLS certificate?").status is Status.NOT_FOUND
    assert model.prompts == []


def test_after_the_deadline_the_quote_is_the_answer(make):
    answer = make(PAGE, Scripted(reply=FIX, pause=0.2)).ask(ASKED, deadline=0.05)
    assert answer.mode is Mode.QUOTED and FIX in answer.text


def test_a_model_that_crashes_leaves_the_quote(make):
    assert make(PAGE, Scripted(reply=lambda prompt: 1 / 0)).ask(ASKED).mode is Mode.QUOTED


def test_the_model_is_never_entered_twice_even_after_a_dropped_stream(make):
    model = Scripted(reply=FIX, pause=0.002)
    assistant = make(PAGE, model)
    dropped = assistant.stream(ASKED)
    assert isinstance([next(dropped), next(dropped)][1], Checked)
    dropped.close()
    with ThreadPoolExecutor(4) as pool:
        modes = {answer.mode for answer in pool.map(assistant.ask, [ASKED] * 4)}
    assert modes == {Mode.WRITTEN} and model.overlaps == 0


def test_a_long_log_after_ten_turns_reaches_the_model_as_its_last_exception(starter):
    model = Scripted(reply="")
    error = "TypeError: ms_error() got an unexpected keyword argument 'labels'"
    log = (
        "".join(f"2024-05-01 10:00:{n % 60:02} INFO step {n} loss 0.{n}\n" for n in range(1200))
        + error
    )
    history = [
        Turn(role, "some earlier words " * 100) for _ in range(10) for role in ("user", "assistant")
    ]
    starter(model, context_tokens=2048).ask(log, history)
    (prompt,) = model.prompts
    assert len(log) > 50_000 and error in prompt and len(prompt) < 1000


def test_a_source_too_long_for_the_context_is_quoted_not_cut(make):
    model = Scripted(reply=FIX)
    answer = make(
        {"faq.md": PAGE["faq.md"] + "More detail follows here. " * 60}, model, context_tokens=512
    ).ask(ASKED)
    assert answer.mode is Mode.QUOTED and model.prompts == []


def test_a_workspace_can_edit_the_prompt_and_is_told_of_mistakes(make, tmp_path):
    model = Scripted(reply=FIX)
    assistant = make(PAGE, model)
    prompt = tmp_path / "prompts/answer.en.md"
    prompt.parent.mkdir()
    prompt.write_text("## user\nBe brief. {question} {sources}")
    assistant.ask(ASKED)
    assert model.prompts[0].startswith("Be brief.")
    prompt.write_text("## user\n{question} {context}")
    with pytest.raises(InputError, match=r"answer\.en\.md must use"):
        assistant.ask(ASKED)


STEPS = "1. Stop the loader.\n2. Run `loader migrate`.\n3. Start it again."
UPGRADE = {
    "a.md": f"# FAQ\n\n## How do I upgrade the loader?\n\nAn upgrade needs a migration.\n\n{STEPS}\n"
}


def test_steps_follow_the_models_lead_as_the_source_has_them(make):
    model = Scripted(
        reply="An upgrade needs a migration.\n\n1. Stop the loader.\n2. Start it again."
    )
    answer = make(UPGRADE, model).ask("How do I upgrade the loader?")
    assert answer.mode is Mode.WRITTEN
    assert answer.text.startswith("An upgrade needs a migration. [1]") and answer.text.endswith(
        STEPS
    )


def test_only_the_procedure_asked_about_is_owed_and_shown_to_the_model(make):
    others = "".join(
        f"- `limit_{n}`: the most that stage {n} of the pipeline may hold.\n" for n in range(30)
    )
    line = "- `pool_size`: how many shards are open at once, which is 2 by default."
    model = Scripted(reply=line)
    answer = make({"a.md": f"# Manual\n\n## Settings\n\n{others}{line}\n"}, model).ask(
        "What does pool_size do?"
    )
    assert answer.mode is Mode.WRITTEN and "limit_7" not in model.prompts[0] + answer.text


def test_only_a_yes_or_no_question_is_told_to_say_so_and_a_wrong_no_is_withheld(make):
    fix = "The loader can read gzip files."
    model = Scripted(reply=f"No. {fix}")
    assistant = make({"a.md": f"# FAQ\n\n## Reading gzip files\n\n{fix}\n"}, model)
    answer = assistant.ask("Can the loader read gzip files?")
    assert answer.text == f"{fix} [1]" and "says no" in answer.withheld[0].reason
    assistant.ask("How does the loader read gzip files?")
    assert ["yes or no" in prompt for prompt in model.prompts] == [True, False]


@pytest.mark.parametrize(
    "reply",
    [
        "Then restart the loader.",
        "You can also restart the loader.",
        "Restart the loader according to the sources' instructions.",
        "The sources provide guidance on restarting the loader.",
    ],
)
def test_the_quote_wins_over_a_fragment_or_talk_about_the_sources(make, reply):
    page = "# FAQ\n\n## Why is the loader slow?\n\nIts cache is cold. Then restart the loader.\n"
    answer = make({"a.md": page}, Scripted(reply=reply)).ask("Why is the loader slow?")
    assert answer.mode is Mode.QUOTED and "cache is cold" in answer.text


def test_the_quote_wins_over_steps_that_are_begun_and_left(make):
    answer = make(UPGRADE, Scripted(reply=STEPS.splitlines()[0])).ask(
        "How do I upgrade the loader?"
    )
    assert answer.mode is Mode.QUOTED and answer.text.endswith(STEPS)


def test_the_prompts_example_is_not_even_listed_as_withheld(make):
    page = "# 常见问题\n\n## 加载器启动很慢怎么办？\n\n把 `pool_size` 调到 8。\n"
    model = Scripted(reply="你应该把门禁卡带到前台续期。它满一年后会失效。")
    answer = make({"a.md": page}, model).ask("加载器启动很慢怎么办？")
    assert model.prompts and answer.mode is Mode.QUOTED and "门禁" not in str(answer.to_dict())


ENTROPY = "设置`--log_entropy true`，算entropy会有额外的一点开销，所以没有默认记录。"


@pytest.mark.parametrize(
    ("fix", "reply", "mode", "is_fix_shown"),
    [
        ("删除旧的检查点。", "Delete the old checkpoints.", Mode.WRITTEN, False),
        (
            "删除旧的检查点。每个检查点都很大，默认会全部保留。",
            "Delete the old checkpoints. Each checkpoint is very large.",
            Mode.WRITTEN,
            True,
        ),
        (
            ENTROPY,
            "To train without an entropy curve, you should set the `--log_entropy true` flag.",
            Mode.QUOTED,
            True,
        ),
    ],
)
def test_only_a_sure_and_whole_translation_stands_without_its_original(
    make, checker, fix, reply, mode, is_fix_shown
):
    page = {"faq.md": f"# FAQ\n\n## 训练时报错 ZX-4411 怎么办？\n\n{fix}\n"}
    assistant = make(page, Scripted(reply=reply), checker=checker.name)
    answer = assistant.ask("Why does my training stop with ZX-4411?")
    assert (answer.mode, fix in answer.text) == (mode, is_fix_shown)


def test_a_reworded_order_that_barely_passes_is_not_shown(embedder, checker):
    source = "第 2 个表只有 3 行，但是传入的 id 是 3，越界了。请检查这个表对应特征的输入数据。"
    verifier, evidence = Verifier(embedder, checker), Evidence.from_text(source, "日志里报越界")
    invented, told = "你应该把第 2 个表的 id 设置为 3。", "你应该检查这个表对应特征的输入数据。"
    assert verifier.check(invented, evidence) is None
    assert verifier.doubt(invented, evidence) == "it is not surely the source's step"
    assert verifier.doubt(told, evidence) is None


@pytest.mark.parametrize(
    ("fix", "given"),
    [
        ("Delete the old checkpoints.", "Delete the old 检查点."),
        ("Halve the learning rate under Optimizer.", "Halve the 学习率 under Optimizer."),
        ("Run `pip cache purge` on the node.", "Run `pip cache purge` on the node."),
    ],
)
def test_a_terse_reply_reaches_the_model_with_its_terms_in_chinese(make, checker, fix, given):
    model = Scripted(reply="")
    page = {"faq.md": f"# FAQ\n\n## Training stops with ZX-4411\n\n{fix}\n"}
    make(page, model, checker=checker.name).ask("训练时报错 ZX-4411 怎么办？")
    assert given in str(model.prompts[-1])


@pytest.mark.parametrize(
    ("reply", "mode"),
    [("你应该删除旧的检查点。", Mode.WRITTEN), ("你应该删除旧的存储设备。", Mode.QUOTED)],
)
def test_a_chinese_asker_always_sees_the_english_original(make, checker, reply, mode):
    fix = "Delete the old checkpoints."
    page = {"faq.md": f"# FAQ\n\n## The disk is full while saving\n\n{fix}\n"}
    answer = make(page, Scripted(reply=reply), checker=checker.name).ask("保存时磁盘满了怎么办？")
    assert answer.mode is mode and fix in answer.text and "存储设备" not in answer.text
