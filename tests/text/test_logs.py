import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import InputError
from assistant.text.logs import errors_in

NOISE = [
    "2024-05-01 10:00:01 INFO loading shard 7",
    "2024-05-01 10:00:02 WARNING could not load the optional plugin",
    "W0501 10:00:03.120 12345 cache.cc:44] failed to reserve memory, retrying",
]
LOGS = {
    "ValueError: the batch is empty": 'Traceback (most recent call last):\n  File "/a/b.py", line 3, in <module>\n'
    "    run()\nValueError: the batch is empty\nsubprocess.CalledProcessError: returned non-zero exit status 1",
    "'Widget' was not declared": "/src/a/main.cc:12:3: error: 'Widget' was not declared in this scope\n"
    "make: *** [all] Error 2",
    "no such package '@llvm//'": "ERROR: /w/BUILD:4:1: no such package '@llvm//'\nFAILED: Build did NOT complete",
    "Could not find a package": "CMake Error at CMakeLists.txt:14 (find_package):\n  Could not find a package "
    'configuration file provided by "Lumen"\n-- Configuring incomplete, errors occurred!',
    "CUDA error: invalid device ordinal": "RuntimeError: CUDA error: invalid device ordinal\nCompile with DSA.",
    "NoClassDefFoundError: org/a/Codec": 'Exception in thread "main" java.lang.RuntimeException: job failed\n'
    "\tat a.B.run(B.java:4)\nCaused by: java.lang.NoClassDefFoundError: org/a/Codec\n\tat a.C.x(C.java:9)",
}


@given(
    st.sampled_from(list(LOGS)),
    st.lists(st.sampled_from(NOISE), max_size=30),
    st.lists(st.sampled_from(NOISE), max_size=30),
)
def test_the_error_is_found_however_deep_in_warnings(message, before, after):
    assert message in errors_in("\n".join([*before, LOGS[message], *after]))[0].text


def test_the_error_is_found_when_line_breaks_are_lost():
    flat = " ".join(
        [
            *NOISE * 5,
            LOGS["ValueError: the batch is empty"].rpartition("\n")[0].replace("\n", " "),
            *NOISE,
        ]
    )
    assert errors_in(flat)[0].text == "ValueError: the batch is empty"


def test_paths_times_addresses_and_sizes_are_no_part_of_a_signature():
    line = "RuntimeError: cannot map {} of {}/lib.so at {} on {}"
    runs = [
        ("2.5 GiB", "/home/a/x", "0x7f3a", "2024-01-02 10:00:00"),
        ("20 MiB", "/opt/b", "0x11", "2025-03-04 23:59:01"),
    ]
    assert len({errors_in(line.format(*run))[0].signature for run in runs}) == 1


def test_a_megabyte_of_log_is_answered_with_the_line_taken_and_more_is_refused(starter):
    error = "TypeError: ms_error() got an unexpected keyword argument 'labels'"
    noise = "\n".join(NOISE * 2700)
    answer = starter().ask(f"{noise}\n{error}\n{noise}")
    assert (
        answer.text.startswith(f"I took this line as the error: `{error}`")
        and "def ms_error" in answer.text
    )
    with pytest.raises(InputError, match="over 1 MB"):
        starter().ask(noise * 3)
