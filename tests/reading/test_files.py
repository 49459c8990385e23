"""Files as people save them, and files that cannot be read."""

import gzip
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.reading import archives
from assistant.reading.entries import Unreadable
from assistant.reading.files import read_passages
from assistant.reading.origin import Origin
from tests import formats as f
from tests.pages import read
from tests.reading.test_formats import FILES

FAQ = "问题：显存不足？\n参考回答：减小 batch_size。"
TEXTS = {kind: content for kind, (content, *_) in FILES.items() if isinstance(content, str)} | {
    "faq": FAQ
}
PNG = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256))


@pytest.mark.parametrize("kind", TEXTS)
def test_any_encoding_and_line_end_gives_the_same_passages(kind):
    text = TEXTS[kind].replace("loader.yaml", "加载器的配置文件")
    for encoding in ("gbk", "gb18030", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"):
        for line_end in ("\n", "\r\n", "\r"):
            assert read(text.replace("\n", line_end).encode(encoding)) == read(text), encoding


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("报错", "gbk"),
        ("顯存不足", "big5"),
        ("問題：顯存不足？\n參考回答：減小 batch_size。", "big5"),
        ("問題：顯存不足？\n參考回答：減小 batch_size。", "gbk"),
        ("It doesn’t start – set “pool_size” to 8 in the café’s config.", "cp1252"),
    ],
)
def test_a_short_file_is_not_taken_for_another_encoding(text, encoding):
    assert read(text.encode(encoding)) == read(text)


def nested(depth):
    return f.zipped({"inner.zip": nested(depth - 1)}) if depth else FAQ


def flagged_as_encrypted():
    data = bytearray(f.zipped({"a.md": FAQ}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    return bytes(data)


UNREADABLE = {
    "picture": (PNG, "not text"),
    "blank": (b" \n", "empty"),
    "gzip": (gzip.compress(FAQ.encode()), "unpack it"),
    "scan": (f.pdf([[], []]), "a scan"),
    "locked pdf": (f.pdf(f.MANUAL, encrypt="secret"), "encrypted PDF"),
    "half a pdf": (f.pdf(f.MANUAL)[:400], "damaged PDF"),
    "half a docx": (f.word()[:5000], "damaged"),
    "locked docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted or old Office"),
    "locked zip": (flagged_as_encrypted(), "encrypted archive"),
    "half a json": (f.as_json([f.issue()])[:150], "not valid JSON at line"),
    "two encodings": (FAQ.encode() * 3 + FAQ.encode("gbk"), "line 4"),
    "deep json": ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested more than"),
    "deep html": ("<html>" + "<div>" * 100_000, "nested more than"),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(kind):
    content, cause = UNREADABLE[kind]
    with pytest.raises(Unreadable, match=cause):
        read(content)


def test_a_bad_file_is_named_and_the_rest_goes_on(make):
    contents = make(
        {"good.txt": FAQ, "tiny.txt": "报错".encode("gbk"), "picture.txt": PNG}
    ).contents()
    assert contents.files == 2 and list(contents.set_aside) == ["picture.txt"]


def test_archives_stop_at_their_limits(caplog):
    assert read(nested(3))
    with pytest.raises(Unreadable):
        read(nested(4))
    assert "nested more than 3 deep" in caplog.text
    with pytest.raises(Unreadable, match="expands to over"):
        read_passages(Origin("a.zip"), f.zipped({"a.txt": "a" * 2000}), archives.Budget(size=1000))


def test_an_archives_paths_never_lead_out_and_its_gbk_names_are_read(caplog):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        for name in ("../up.md", "/root.md", "C:\\drive.md", "__MACOSX/._a.md", "wxyz.md"):
            archive.writestr(name, FAQ)
    found = read(sink.getvalue().replace(b"wxyz", "说明".encode("gbk")), "a.zip")
    assert [passage.cited_file for passage in found] == ["a.zip/说明.md"]
    assert caplog.text.count("leads out of the archive") == 3


def test_a_pdf_keeps_code_joins_wrapped_lines_and_drops_running_heads():
    found = read(f.pdf(f.MANUAL))
    assert [passage.page for passage in found] == [1, 2, 2]
    assert "than there are workers" in found[1].text and "```\nloader --config" in found[1].text
    assert found[2].body.strip() == "把 export_batch 调小到 16，再重新导出。"
    assert not any("internal" in passage.text for passage in found)


@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.integers(1, 40), st.binary(max_size=4))
def test_damage_never_raises_anything_but_a_reason(kind, where, length, patch):
    content = FILES[kind][0]
    data = content if isinstance(content, bytes) else content.encode()
    start = int(where * len(data))
    try:
        assert all(passage.text for passage in read(data[:start] + patch + data[start + length :]))
    except Unreadable as reason:
        # Any crash becomes "damaged (KeyError)". Only a binary format's library may need that.
        assert str(reason) and (isinstance(content, bytes) or "damaged (" not in str(reason))
