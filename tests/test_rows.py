import pytest

from assistant import InputError
from assistant.rows.reading import QuestionRow, read_rows
from assistant.rows.writing import process_rows
from tests.commands import read_rows as read_results
from tests.commands import write_rows


def process(source, out, work, setup="same"):
    return process_rows(
        source, read_rows(source, QuestionRow), out, work, setup, lambda *progress: None
    )


@pytest.fixture
def interrupted(tmp_path):
    source = write_rows(tmp_path / "in.jsonl", [{"id": n, "question": f"q{n}"} for n in range(5)])

    def until_three(row):
        if row.id == 3:
            raise KeyboardInterrupt
        return {"run": 1}

    with pytest.raises(KeyboardInterrupt):
        process(source, tmp_path / "out.jsonl", until_three)
    with (tmp_path / "out.jsonl").open("a") as out:
        out.write('{"id": 3, "ru')
    return source, tmp_path / "out.jsonl"


def test_an_interrupted_run_goes_on_after_its_last_whole_row(interrupted):
    process(*interrupted, lambda row: {"run": 2})
    assert [(r["id"], r["run"]) for r in read_results(interrupted[1])] == [
        (0, 1),
        (1, 1),
        (2, 1),
        (3, 2),
        (4, 2),
    ]
    assert not list(interrupted[1].parent.glob("*.resume"))


def test_results_of_another_setup_are_not_reused(interrupted):
    assert {result["run"] for result in process(*interrupted, lambda row: {"run": 2}, "other")} == {
        2
    }


def test_the_input_is_never_overwritten(interrupted):
    with pytest.raises(InputError, match="overwrite"):
        process(interrupted[0], interrupted[0], dict)


def test_a_csv_row_is_reported_by_the_line_where_it_starts(tmp_path, caplog):
    (tmp_path / "in.csv").write_text('id,question\na,"two\nlines"\nb,one,too many\nc,\nd,fine\n')
    assert [numbered.row.id for numbered in read_rows(tmp_path / "in.csv", QuestionRow)] == [
        "a",
        "d",
    ]
    assert "line 4, skipped" in caplog.text and "line 5, skipped" in caplog.text
