import pytest

from assistant import InputError, Settings, Status, Turn

BAZEL = "bazel-real: cannot execute binary file: Exec format error"


def test_the_langchain_retriever_gives_trusted_passages_or_nothing(starter):
    retriever = starter().as_retriever()
    (document,) = retriever.invoke("BladeDISC 怎么看编译出来的子图")
    assert document.metadata["trust"] == "accepted" and "IR" in document.page_content
    assert retriever.invoke("今天天气怎么样") == []


@pytest.mark.parametrize("turn", [Turn("user", BAZEL), {"role": "user", "content": BAZEL}])
def test_the_runnable_takes_a_question_or_a_conversation(starter, turn):
    chain = starter().as_runnable() | (lambda answer: answer.status)
    assert (
        chain.batch([BAZEL, {"question": "那该装哪个版本？", "history": [turn]}])
        == [Status.ANSWERED] * 2
    )


def test_flags_win_over_variables_which_win_over_the_file(tmp_path, monkeypatch):
    (tmp_path / "assistant.toml").write_text(
        'deadline = 1\nthreads = 1\nanswer_tokens = 99\nindex = "ix"\nsources = ["wiki"]'
    )
    monkeypatch.setenv("ASSISTANT_DEADLINE", "2")
    monkeypatch.setenv("ASSISTANT_THREADS", "2")
    settings = Settings.load(deadline=3)
    assert (settings.deadline, settings.threads, settings.answer_tokens) == (3, 2, 99)
    assert (settings.index_dir, settings.workspace_sources()[0].path) == (
        tmp_path / "ix",
        tmp_path / "wiki",
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [("dedline = 1", "`dedline`.*no such setting"), ("deadline =", "cannot be read")],
)
def test_a_mistake_in_the_settings_file_is_named(tmp_path, content, cause):
    (tmp_path / "assistant.toml").write_text(content)
    with pytest.raises(InputError, match=cause):
        Settings.load()
