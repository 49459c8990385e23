"""Built docs sites, wikis and help centres, in the markup that each really has."""

import json
from pathlib import Path

import pytest

from assistant.reading.html.fragments import as_markdown
from tests.pages import read

CODE = "cd plugins\n\n  make install"
LINUX, WINDOWS = "<pre>rm -r cache</pre>", "<pre>rmdir /s cache</pre>"


def page(body, around="{}"):
    return "<!doctype html>" + around.format(f"<h1>Manual</h1><h2>Clearing the cache</h2>{body}")


def shown(body):
    return "\n\n".join(passage.body.strip() for passage in read(page(body)))


@pytest.mark.parametrize(
    "listing",
    [
        "<pre>\ncd plugins\n\n  make install\n</pre>",
        "<pre><div>cd plugins<br></div><div><br></div><div>&nbsp; make install<br></div></pre>",
        '<pre><span class="line">cd plugins</span>\n<span class="line">'
        '</span>\n<span class="line">  make install</span></pre>',
        "<pre>"
        '<span class="linenos">1</span>cd plugins\n'
        '<span class="linenos">2</span>\n<span class="linenos">3</span>  make install</pre>',
        f"<table><tr><td><pre>1\n2\n3</pre></td><td><pre>{CODE}</pre></td></tr></table>",
        f'<pre>{CODE}<ul class="pre-numbering"><li>1</li><li>2</li></ul><button>Copy</button></pre>',
        '<pre>cd plugins\n\n<span class="line diff remove">  make all\n</span>  make install</pre>',
        "<code>cd plugins<br><br>&nbsp;&nbsp;make install</code>",
        f'<ac:structured-macro ac:name="noformat"><ac:plain-text-body><![CDATA[{CODE}]]>'
        "</ac:plain-text-body></ac:structured-macro>",
    ],
)
def test_code_keeps_its_lines_and_loses_its_line_numbers(listing):
    assert shown(listing) == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    "tabs",
    [
        '<div class="tabbed-set"><input><input><div class="tabbed-labels"><label>Linux</label>'
        f'<label>Windows</label></div><div class="tabbed-content"><div class="tabbed-block">{LINUX}</div>'
        f'<div class="tabbed-block">{WINDOWS}</div></div></div>',
        f'<div><input><label>Linux</label><div class="sd-tab-content">{LINUX}</div><input>'
        f'<label>Windows</label><div class="sd-tab-content">{WINDOWS}</div></div>',
        '<div><button role="tab" aria-controls="b">Windows</button>'
        '<button role="tab" aria-controls="a">Linux</button></div>'
        f'<div id="a" role="tabpanel">{LINUX}</div><div id="b" role="tabpanel" hidden>{WINDOWS}</div>',
        '<nav><a href="#a" role="tab">Linux</a><a href="#b" role="tab">Windows</a></nav>'
        f'<div class="tab-content"><div id="a" class="tab-pane">{LINUX}</div>'
        f'<div id="b" class="tab-pane" style="display: none">{WINDOWS}</div></div>',
        '<div class="vp-code-group"><div class="tabs"><label>Linux</label><label>Windows</label></div>'
        f'<div class="blocks"><div class="language-text"><span class="lang">text</span>{LINUX}</div>'
        f"<div>{WINDOWS}</div></div></div>",
    ],
)
def test_each_tab_stands_under_its_own_label(tabs):
    assert shown(tabs).split() == (
        "- **Linux:** ``` rm -r cache ``` - **Windows:** ``` rmdir /s cache ```".split()
    )


def test_a_question_that_names_a_system_gets_only_its_tab(make):
    tabs = (
        f'<label>macOS</label><div class="tab-content">{LINUX}</div><label>Windows</label>'
        f'<div class="tab-content">{WINDOWS}</div>'
    )
    assistant = make({"cache.html": page(f"<p>Stop the loader, then:</p>{tabs}")})
    windows, mac, any_system = (
        assistant.ask(f"Clearing the cache{where}?").text
        for where in (" on Windows", " on a mac", "")
    )
    assert "Stop the loader" in windows and "rmdir" in windows and "rm -r" not in windows
    assert "rm -r" in mac and "rmdir" not in mac
    assert "rm -r" in any_system and "rmdir" in any_system


@pytest.mark.parametrize(
    "warning",
    [
        "<aside>Warning: Only on a test machine.</aside>",
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Only on a test machine.</p></div>',
        '<div class="confluence-information-macro confluence-information-macro-warning">'
        "<p>Only on a test machine.</p></div>",
        '<ac:structured-macro ac:name="warning"><ac:rich-text-body><p>Only on a test machine.</p>'
        "</ac:rich-text-body></ac:structured-macro>",
    ],
)
def test_a_warning_stays_with_its_command(warning):
    assert shown(LINUX + warning).replace("**", "").endswith("> Warning: Only on a test machine.")


def test_text_that_a_style_sheet_strikes_out_is_left_out():
    style = "<style>.c1{color:red}.c3{text-decoration:line-through}</style>"
    assert (
        shown(f'{style}<p>Use <span class="c3">16</span><span class="c1">64</span>.</p>')
        == "Use 64."
    )


@pytest.mark.parametrize(
    "around",
    [
        '<div class="sidebar"><h3>Other pages</h3><a href="a.html">Billing</a></div><div>{}</div>',
        '<ul><li><a href="/a">Billing</a><li><a href="/b">Blog</a><li><a href="/c">Jobs</a></ul>{}',
        '<main><p>Billing</p><div class="article-body">{}</div><p>Billing</p></main>',
        '<div>Billing</div><main>{}<aside><a href="#top">Billing</a></aside></main><p>Billing</p>',
    ],
)
def test_navigation_is_not_content(around):
    found = read(page("<p>Stop the loader first, and delete its cache folder.</p>", around))
    assert [passage.title for passage in found] == ["Clearing the cache"]
    assert "Billing" not in found[0].text


def test_merged_cells_signs_and_two_header_rows_keep_each_value_under_its_name():
    table = """<table><tr><th rowspan=2>Feature<th colspan=2>Windows<tr><th>x64<th>ARM
    <tr><td>Export<td rowspan=2><img alt="yes" src="t.png"><td><tr><td>Profiler<td>no</table>"""
    assert shown(table).split("\n") == [
        "| Feature | Windows / x64 | Windows / ARM |",
        "|---|---|---|",
        "| Export | yes |  |",
        "| Profiler | yes | no |",
    ]


def test_commands_in_a_cell_keep_their_lines():
    table = "<table><tr><th>System<th>Run<tr><td>Linux<td><pre>cd build\nmake</pre></table>"
    assert (
        shown(table)
        == "- **System:** Linux\n  - **Run:**\n    ```\n    cd build\n    make\n    ```"
    )


def test_a_table_of_roles_is_a_table():
    rows = [("columnheader", "Plan", "Limit"), ("cell", "Free", "25 MB")]
    table = "".join(
        f'<div role="row"><div role={r}>{a}</div><div role={r}>{b}</div></div>' for r, a, b in rows
    )
    assert shown(f'<div role="table">{table}</div>').endswith("| Free | 25 MB |")


def test_a_table_of_error_codes_is_cited_a_row_at_a_time_whatever_its_header():
    table = "<tr><td>Code<td>Message<td>What to do<tr><td>QX-110<td>Too large<td>Split it.<tr><td>QX-120<td>Locked<td>Wait."
    assert [p.title for p in read(page(f"<table>{table}</table>"))] == [
        "QX-110 Too large",
        "QX-120 Locked",
    ]


def test_steps_keep_their_numbers():
    assert shown('<ol start="4"><li>Stop it.<li>Start it.</ol>') == "4. Stop it.\n5. Start it."


FAQ = {
    "Why is the upload refused?": "Raise max_body_mb.",
    "Why is the run locked?": "Delete ckpt.lock.",
}


@pytest.mark.parametrize(
    "entry",
    [
        '<div class="faq-item"><div class="faq-question">{q}</div><div class="faq-answer" hidden>{a}</div></div>',
        '<div itemprop="mainEntity"><h3 itemprop="name">{q}</h3><div itemprop="acceptedAnswer">'
        '<p itemprop="text">{a}</p></div></div>',
        '<h3><button aria-expanded="false" aria-controls="e{n}">{q}</button></h3><div id="e{n}" hidden>{a}</div>',
        '<button class="accordion">{q}</button><div style="display:none">{a}</div>',
        "<details><summary>{q}</summary>{a}</details>",
        "<dl><dt>{q}</dt><dd>{a}</dd></dl>",
    ],
)
def test_a_help_centre_gives_an_entry_for_each_question(entry):
    entries = "".join(entry.format(q=q, a=a, n=n) for n, (q, a) in enumerate(FAQ.items()))
    found = read(f"<!doctype html><h1>Help</h1>{entries}")
    assert {p.title: p.body.strip() for p in found if p.trust.is_evidence} == FAQ


def test_answers_that_only_the_faq_data_holds_are_read():
    entries = [
        {"@type": "Question", "name": q, "acceptedAnswer": {"text": f"<p>{a}</p>"}}
        for q, a in FAQ.items()
    ]
    data = json.dumps({"@graph": [{"@type": "FAQPage", "mainEntity": entries}]})
    found = read(f'<!doctype html><script type="application/ld+json">{data}</script><h1>Help</h1>')
    assert {passage.title: passage.body.strip() for passage in found} == FAQ


def test_posts_set_in_a_table_are_no_manual():
    rows = [
        ("kim", "2024-03-05 10:01", "The loader hangs on start, why?"),
        ("bob", "2024-03-05 10:05", "Pass --no-lock to the loader."),
        ("ada", "2024-03-05 10:09", "Raise pool_size to 8."),
    ]
    table = "".join("<tr><td>" + "<td>".join(row) for row in rows)
    found = read(f"<!doctype html><table><tr><th>User<th>Time<th>Message{table}</table>")
    assert found and not any(passage.trust.is_evidence for passage in found)


def test_a_forums_link_box_is_its_link_and_a_quote_stays_a_quote():
    post = """<aside class="quote"><div class="title"><img alt="">bob:</div>
    <blockquote><pre>rm -rf /data</pre></blockquote></aside>
    <p>No. See:</p><aside class="onebox" data-onebox-src="https://example.com/pool">
    <header><a href="https://example.com/pool">example.com</a></header>
    <article><h3><a href="https://example.com/pool">Pools</a></h3><p>Another site's words</p></article></aside>"""
    assert as_markdown(post) == (
        "> bob:\n> ```\n> rm -rf /data\n> ```\n\nNo. See:\n\n[Pools](https://example.com/pool)"
    )


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \n"])
def test_a_web_archive_is_read_whatever_its_line_ends(line_end):
    saved = (
        Path(__file__).parents[1] / "inputs/35-confluence-word-export/corpus/faq.doc"
    ).read_bytes()
    assert read(line_end.join(saved.splitlines())) == read(saved)


def test_a_page_from_confluences_api_is_read():
    page = {"title": "Clearing the cache", "body": {"storage": {"value": LINUX}}}
    (passage,) = read(json.dumps(page), "page.json")
    assert (passage.title, passage.body.strip()) == (page["title"], "```\nrm -r cache\n```")


def test_a_password_in_the_cell_or_the_block_after_its_label_is_masked():
    table = "<table><tr><th>Name<th>Value<tr><td>password<td>S3cret99x</table>"
    text = shown(
        f"{table}<p>Token:</p><pre>Zx9qW7eR5tY1</pre><p>Or write to ops@corp.example.org.</p>"
    )
    assert text.count("[masked]") == 2 and "ops@corp.example.org" in text
