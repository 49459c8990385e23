import json
from pathlib import Path

import pytest

from assistant import InputError
from assistant.retrieval.slips import mend_slips
from tests.commands import run
from tests.screenshots import screenshot

ERROR = "TypeError: ms_error() got an unexpected keyword argument 'labels'"


def test_ask_answers_from_a_screenshot_alone_and_shows_what_it_read(starter_index):
    Path("错误.png").write_bytes(screenshot(f"$ python train.py\n{ERROR}"))
    result = run(
        "ask", "--attach", "错误.png", "--json", "--index", starter_index, "--model", "none"
    )
    assert (
        "def ms_error" in json.loads(result.stdout)["text"]
        and "unexpected keyword" in result.stderr
    )


def test_a_long_log_file_is_read_from_its_end_with_secrets_masked(starter):
    log = "10:00:00 INFO 正常\r\n" * 90_000 + f"password=Zx9qW7eR5tY1\r\n{ERROR}"
    text = starter().read_attachment("job.log", log.encode("utf-16"))
    assert text.endswith(f"password=[masked]\n{ERROR}")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (screenshot(" "), "No text"),
        (screenshot("x")[:60], "damaged"),
        (bytes(range(256)), "not text"),
        (b"x" * 20_000_001, "over 20 MB"),
    ],
    ids=range(4),
)
def test_an_unusable_attachment_is_named_with_the_cause(starter, data, cause):
    with pytest.raises(InputError, match=rf"(?=.*a\.png).*{cause}"):
        starter().read_attachment("a.png", data)


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("no attribute 'CounterFi1ter0ptions'", "no attribute 'CounterFilterOptions'"),
        (
            "no attribute 'CounterFi\vlter0ptions' or\vso",
            "no attribute 'CounterFilterOptions' or so",
        ),
        ("rns_error() failed", "ms_error() failed"),
        ("TypeError: ms error() got", "TypeError: ms_error() got"),
        ("no attribute 'CounterFilterOption2'", "no attribute 'CounterFilterOption2'"),
    ],
)
def test_look_alikes_are_mended_and_other_names_are_not(starter, read, meant):
    with starter().store.snapshot() as snapshot:
        assert mend_slips(read, snapshot.knows).lower() == meant.lower()
