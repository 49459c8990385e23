import pytest

from assistant import Status, Turn
from tests.pages import faq


def test_every_stored_question_finds_its_own_thread_first(starter):
    assistant = starter()
    for passage in assistant.passages():
        if passage.trust.is_evidence and not passage.problem_lost:
            first = assistant.search(passage.question or passage.title)[0].passage
            assert (first.file, first.entry) == (passage.file, passage.entry), passage.title


@pytest.mark.parametrize("asked", ["今天天气怎么样", "NCCL watchdog timeout 怎么解决"])
def test_what_no_page_is_about_is_refused_with_no_command(starter, asked):
    answer = starter().ask(asked)
    assert answer.status is Status.NOT_FOUND and not answer.citations and "```" not in answer.text


@pytest.mark.parametrize("asked", ["你好", "报错了", "请问截图里的报错是什么原因？"])
def test_a_vague_question_is_told_what_to_send(starter, asked):
    answer = starter().ask(asked)
    assert (
        answer.status is Status.NEEDS_DETAIL and not answer.citations and "报错信息" in answer.text
    )


def test_a_bare_yes_is_an_answer(starter):
    assert "是的。" in starter().ask("dump编译过程是把日志存到文件里吗").text


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        (
            "AttributeError: 'module' object has no attribute 'GlobalStepEvict'",
            "no page mentions `GlobalStepEvict`",
        ),
        ("Which bazel version does TensorFlow 2.15 need?", "does not cover `2.15`"),
        ("fatal error: nccl_net.h: No such file or directory", "`nccl_net`"),
        ("MindSpore: cmake cannot find OpenCV", "`MindSpore`"),
    ],
)
def test_a_near_miss_is_declined_with_the_reason(starter, asked, reason):
    answer = starter().ask(asked)
    assert answer.status is Status.NOT_FOUND and reason in answer.text


def test_a_message_with_a_placeholder_covers_any_name(make):
    assistant = make(
        {"a.txt": faq("KeyError: 'xxx is not in the yyy registry'", "Import its module.")}
    )
    assert (
        assistant.ask("KeyError: 'WideHead is not in the models registry'").status
        is Status.ANSWERED
    )


def test_a_lead_in_is_quoted_with_its_subsections(make):
    page = "# Guide\n\n## Quantize a model\n\nTo quantize a model, do this:\n\n### First\n\nRun `q8`.\n\n## Other\n\nNo."
    text = make({"a.md": page}).ask("How do I quantize a model?").text
    assert "`q8`" in text and "No." not in text


def test_strictness_trades_answers_for_refusals(starter):
    asked = "eigen 头文件找不到咋整"
    confidence = starter().ask(asked).confidence
    assert 0 < confidence < 1
    assert starter(strictness=confidence).ask(asked).status is Status.ANSWERED
    assert starter(strictness=1).ask(asked).status is Status.NOT_FOUND


def test_a_follow_up_keeps_its_topic_and_a_new_topic_drops_it(starter):
    assistant, history, cited = starter(), [], []
    for asked in (
        "bazel 报 Exec format error",
        "那该装哪个版本？",
        "paddle.summary 报 Tensor holds the wrong type",
    ):
        answer = assistant.ask(asked, history)
        history += [Turn("user", asked), Turn("assistant", answer.text)]
        cited.append({citation.file for citation in answer.citations})
    assert cited == [{"tensorflow-cpp-build.md"}] * 2 + [{"paddle-summary-dtypes.md"}]


def test_a_short_new_question_is_not_lost_in_the_old_topic(starter):
    answer = starter().ask("ms_error", [Turn("user", "bazel 报 Exec format error")])
    assert "def ms_error" in answer.text


PRODUCTS = {
    f"{name}/faq.md": f"# {name} FAQ\n\n## 怎么导出模型？\n\n运行 {name}_export。\n\n"
    f"## 怎么保存检查点？\n\n用 {name}_save。\n"
    for name in ("lumenrec", "forgenet")
}


@pytest.mark.parametrize(
    "asked",
    [
        "lumenrec 怎么导出模型",
        "lumerec 怎么导出模型",
        "ＬＵＭＥＮＲＥＣ 怎麼導出模型",
        "How do I export a model with LumenRec?",
    ],
)
def test_a_product_name_is_learnt_from_the_corpus_and_steers_however_it_is_written(make, asked):
    assert [citation.file for citation in make(PRODUCTS).ask(asked).citations] == [
        "lumenrec/faq.md"
    ]


def test_the_reply_to_a_request_for_detail_joins_the_first_question(make):
    answer = make(PRODUCTS).ask("怎么导出模型", [Turn("user", "forgenet 不行啊")])
    assert [citation.file for citation in answer.citations] == ["forgenet/faq.md"]


def test_a_team_adds_aliases_and_slang(make, tmp_path):
    (tmp_path / "glossary.toml").write_text(
        'products = ["forgenet, 铁匠"]\nterms = ["检查点, 罐头"]', encoding="utf-8"
    )
    first = make(PRODUCTS).search("铁匠 罐头")[0].passage
    assert "forgenet_save" in first.text
