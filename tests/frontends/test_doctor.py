import pytest

from assistant.frontends.checkup import check_up


def findings(offline=True, **overrides):
    light = {"model": "none", "reranker": "none", "embedder": "someone/other"}
    return {
        found.subject: (found.state, found.detail)
        for found in check_up(offline, **light | overrides)
    }


def test_what_is_missing_gets_its_command_and_nothing_is_downloaded():
    found = findings(model="auto")
    for subject, cure in (
        ("index", "assistant index"),
        ("embedder", "assistant download"),
        ("chat model", "assistant download"),
    ):
        assert found[subject][0] == "warning" and cure in found[subject][1]
    assert found["slack bot"] == ("ok", "not set up")


@pytest.mark.parametrize(
    ("variable", "value", "subject", "told"),
    [
        ("ASSISTANT_STRICTNESS", "7", "settings", "`strictness` is wrong"),
        ("ASSISTANT_MODLE", "none", "settings", "ASSISTANT_MODLE is no setting"),
        ("SLACK_BOT_TOKEN", "xoxb-1", "slack bot", "SLACK_APP_TOKEN is not set"),
        ("DINGTALK_CLIENT_ID", "ding1", "dingtalk bot", "DINGTALK_CLIENT_SECRET is not set"),
    ],
)
def test_a_wrong_variable_is_named(monkeypatch, variable, value, subject, told):
    monkeypatch.setenv(variable, value)
    state, detail = findings()[subject]
    assert state != "ok" and told in detail


def test_a_damaged_chat_model_is_a_fault(tmp_path):
    (tmp_path / "half.gguf").write_bytes(b"GGUF")
    state, detail = findings(model=str(tmp_path / "half.gguf"))["chat model"]
    assert state == "fault" and "Download it again" in detail
