import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.reading.entries import Unreadable
from tests.formats import FIX, FIX_ZH, INVENTED, QUESTION, QUESTION_ZH, saved, workbook
from tests.pages import read


def table(*rows, **dialect):
    sink = io.StringIO()
    csv.writer(sink, **dialect).writerows(rows)
    return sink.getvalue()


def rows_in(content, **origin):
    return [(p.title, p.text, p.trust.value) for p in read(content, **origin)]


CLEAN = table(["问题", "答案"], [QUESTION_ZH, FIX_ZH], [QUESTION, FIX])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "加载器常见问题,\n,\n" + CLEAN.replace("\r\n", "\r\n,\r\n\r\n"),
        CLEAN.replace("问题,答案", " 問題 (Question) , ANSWER* "),
        CLEAN + CLEAN,
        table(
            ["编号", "解决方案", "常见问题", ""],
            [1, FIX_ZH, QUESTION_ZH, ""],
            [2, FIX, QUESTION],
            [3, "待补充", "呢？"],
        ),
    ],
)
def test_a_table_as_people_keep_it_reads_like_the_clean_one(text):
    assert (
        rows_in(text)
        == rows_in(CLEAN)
        == [(QUESTION_ZH, FIX_ZH, "accepted"), (QUESTION, FIX, "accepted")]
    )


@given(
    st.text('ab问 ,;"\t\n`#', min_size=1, max_size=30).map(lambda text: f"Set {text} now"),
    st.sampled_from(",;\t"),
)
def test_an_answer_is_quoted_as_its_cell_has_it(answer, delimiter):
    text = table(["question", "answer"], [QUESTION, answer], delimiter=delimiter)
    (passage,) = read(text)
    last = 2 + answer.count("\n")
    assert passage.text == answer and passage.lines == (2, last)
    followed = read(text + table([QUESTION_ZH, FIX_ZH], delimiter=delimiter))
    assert [(p.text, p.lines) for p in followed] == [
        (answer, (2, last)),
        (FIX_ZH, (last + 1, last + 1)),
    ]


def test_a_status_column_gives_the_trust_under_a_merged_question_too():
    rows = [
        ["问题", "回答", "是否采纳"],
        [QUESTION, INVENTED, "否"],
        [None, FIX, True],
        [None, "Reboot.", "已作废"],
    ]
    assert [trust for *_, trust in rows_in(workbook(FAQ=rows))] == [
        "unconfirmed",
        "accepted",
        "rejected",
    ]


def test_an_answer_merged_over_two_questions_serves_both():
    book = openpyxl.load_workbook(
        io.BytesIO(workbook(FAQ=[["问题", "答案"], [QUESTION, FIX], [QUESTION_ZH]]))
    )
    book.active.merge_cells("B2:B3")
    assert rows_in(saved(book)) == [(QUESTION, FIX, "accepted"), (QUESTION_ZH, FIX, "accepted")]


def test_what_is_left_out_or_not_trusted_is_told_by_line_and_remembered(make):
    rows = [
        [QUESTION, FIX, ""],
        ["", INVENTED, ""],
        [QUESTION_ZH, "a", "b", "c"],
        ["Why?", "Fixed", ""],
    ]
    assistant = make({"faq.csv": table(["question", "answer", "notes"], *rows)})
    assert [passage.trust for passage in assistant.passages()] == ["unconfirmed", "unconfirmed"]
    warned = assistant.index().contents.partly_read["faq.csv"]
    for told in (
        "“notes” is not read",
        "line 2 counts as unconfirmed",
        "line 4 is skipped: more cells",
    ):
        assert told in warned


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f'question,answer\n{QUESTION},"{FIX}\n{QUESTION_ZH},{FIX_ZH}\n',
            "quote is out of place from line 2",
        ),
        (f"{QUESTION},{FIX}\n", "name its columns"),
        (f"question,answer\n{QUESTION},\n", "no question has an answer"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(text, cause):
    with pytest.raises(Unreadable, match=cause):
        read(text, "FAQ.CSV")


def test_a_page_that_shows_a_table_is_still_a_page():
    page = f"# Importing\n\nThe file looks like this:\n\n```\n{CLEAN}```\n"
    assert [trust for *_, trust in rows_in(page)] == ["documented"]


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["2024/3/5 10:00", "2024年11月20日"], ["2024-03-05", "2024-11-20"]),
        (["05.03.2024", "20.11.2024"], ["2024-03-05", "2024-11-20"]),
        (["03/05/2024", "11/20/2024"], ["2024-03-05", "2024-11-20"]),
        (["Mar 5, 2024", "45616"], ["2024-03-05", "2024-11-20"]),
        (["03/05/2024", "01/02/2024"], [None, None]),
    ],
)
def test_a_date_is_read_in_any_spelling_and_never_guessed(cells, days, caplog):
    text = table(
        ["question", "answer", "date"], [QUESTION, FIX, cells[0]], [QUESTION_ZH, FIX_ZH, cells[1]]
    )
    assert [passage.date for passage in read(text)] == days
    assert ("are unclear" in caplog.text) == (None in days)
