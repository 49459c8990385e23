import pytest

from assistant import Status
from assistant.text.tokens import keywords
from tests.pages import BUILD_NOTES, DIGEST, UNSEPARATED_THREAD, faq

PAGES = {"digest.txt": DIGEST, "thread.txt": UNSEPARATED_THREAD, "notes.txt": BUILD_NOTES}


def test_only_the_thread_asked_about_is_cited_with_its_answer(make):
    answer = make(PAGES).ask("导出报 no attribute 'BloomFilterOptions'")
    (citation,) = answer.citations
    assert citation.url.endswith("/3") and "lumen_cpu_ext" in answer.text


def test_an_answer_that_stands_twice_counts_once_with_both_sources(make):
    answer = make(PAGES).ask("Lumen 导出的图怎么看")
    assert {citation.file for citation in answer.citations} == {"digest.txt", "thread.txt"}
    assert answer.text.count("只剩机器码") == 1 and "--emit_graph_svg" not in answer.text
    assert sum("只剩机器码" in hit.passage.text for hit in answer.retrieved) == 1
    assert len(answer.left_out) == 2


def test_one_code_among_twenty_is_found_and_an_absent_one_refused(make):
    codes = [f"ODPS-01300{n}" for n in range(71, 91)]
    assistant = make(
        {
            f"{n}.txt": faq(f"作业报错 {code} 怎么办？", f"检查第 {n} 项配置。")
            for n, code in enumerate(codes)
        }
    )
    for asked in ("ODPS-0130085", "0130085", "作业报错 ODPS-0130085 怎么办"):
        answer = assistant.ask(asked)
        assert [citation.file for citation in answer.citations] == ["14.txt"]
    absent = assistant.ask("作业报错 ODPS-0130099 怎么办？")
    assert absent.status is Status.NOT_FOUND and "ODPS-0130099" in absent.text


@pytest.mark.parametrize("asked", ["ms_error", "报错ms_error怎么办"])
def test_an_identifier_with_underscores_is_found(starter, asked):
    assert "ms_error" in starter().ask(asked).citations[0].title


def test_keywords_alone_find_a_chinese_question(starter):
    with starter().store.snapshot() as snapshot:
        (first,) = snapshot.load(snapshot.by_keywords(keywords("编译出来的文件如何查看"), 1))
    assert first.passage.file == "bladedisc-compiled-output.md"


@pytest.mark.parametrize(
    "asked",
    [
        "can't load \"a.so AND (x* OR -y:",
        "NEAR(a b) ^title: \\",
        "'; DROP TABLE files;--",
        "\ud800 ?",
    ],
)
def test_search_syntax_in_a_question_is_only_text(starter, asked):
    assert starter().ask(asked).status in (Status.NOT_FOUND, Status.NEEDS_DETAIL)
