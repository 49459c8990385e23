"""One thread about a loader that hangs, saved in each format's real layout."""

import io
import json
import zipfile

import docx
import openpyxl
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfgen.canvas import Canvas

QUESTION = "Why does the loader hang on start with ZX-4411?"
FIX = "Its pool is too small. Set `pool_size=8` in loader.yaml."
INVENTED = "Just pass `--turbo-loader` and it will auto-tune the pool."
QUESTION_ZH = "加载器启动时卡住，报 ZX-4411 怎么办？"
FIX_ZH = "线程池太小，把 pool_size 改成 8。"


def as_json(value):
    return json.dumps(value, indent=2, ensure_ascii=False)


def zipped(files):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return sink.getvalue()


def pdf(pages, **options):
    """Each page is a list of (font, size, text)."""
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    sink = io.BytesIO()
    canvas = Canvas(sink, invariant=True, **options)
    for number, lines in enumerate(pages, 1):
        y = 780
        for font, size, text in lines:
            y -= size * (2.2 if size > 11 else 1.3)
            canvas.setFont(font, size)
            canvas.drawString(60, y, text)
        if lines:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(60, 815, "Loader manual, internal")
            canvas.drawString(290, 30, str(number))
        else:
            canvas.rect(60, 60, 400, 600, fill=1)
        canvas.showPage()
    canvas.save()
    return sink.getvalue()


MANUAL = [
    [
        ("Helvetica-Bold", 20, "Loader manual"),
        ("Helvetica-Bold", 14, "Installing"),
        ("Helvetica", 11, "The loader comes with the trainer and needs no package of its own."),
    ],
    [
        ("Helvetica-Bold", 14, "The loader hangs on start with ZX-4411"),
        (
            "Helvetica",
            11,
            "Its pool is too small, which happens whenever there are more shards in the input than there are",
        ),
        ("Helvetica", 11, "workers to open them. Start it with:"),
        ("Courier", 10, "loader --config loader.yaml pool_size=8"),
        ("STSong-Light", 14, "导出模型时显存不足"),
        ("STSong-Light", 11, "把 export_batch 调小到 16，再重新导出。"),
    ],
]


def saved(document):
    sink = io.BytesIO()
    document.save(sink)
    return sink.getvalue()


def word():
    document = docx.Document()
    document.add_heading("Loader manual", 0)
    document.add_heading("Installing", 1)
    document.add_paragraph("The loader comes with the trainer.")
    document.add_heading("The loader hangs on start with ZX-4411", 1)
    advice = document.add_paragraph("Its pool is too small. ")
    advice.add_run("Pass --turbo-loader. ").font.strike = True
    advice.add_run("Start it with:")
    document.add_paragraph().add_run("loader pool_size=8").font.name = "Consolas"
    return saved(document)


def word_table(rows):
    document = docx.Document()
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(document)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book)


def notebook():
    picture = {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo" * 50}}
    cells = [
        {"cell_type": "markdown", "source": ["# Loader notes\n", "\n", "A tour of the loader."]},
        {
            "cell_type": "markdown",
            "source": ["## The loader hangs on start with ZX-4411\n", "Enlarge its pool:"],
        },
        {
            "cell_type": "code",
            "outputs": [picture],
            "source": ["# the default is 2\n", "Loader(pool_size=8)"],
        },
    ]
    return as_json({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5})


def comment(login, body, association="NONE", **more):
    return {
        "author": login and {"login": login},
        "authorAssociation": association,
        "body": body,
        "createdAt": "2024-03-05T10:00:00Z",
        "url": f"https://github.com/acme/loader/issues/7#issuecomment-{len(body)}",
    } | more


def issue(*comments, **more):
    return {
        "author": {"login": "asker", "is_bot": False},
        "body": "<!-- Describe the bug -->\r\nIt prints ZX-4411 and waits for ever.",
        "comments": list(comments),
        "number": 7,
        "state": "CLOSED",
        "title": QUESTION,
        "url": "https://github.com/acme/loader/issues/7",
    } | more


def discussions(*comments, **more):
    node = issue(**more) | {"comments": {"nodes": list(comments)}}
    return as_json({"data": {"repository": {"discussions": {"nodes": [node]}}}})


def topic(*replies, **more):
    posts = [{"username": "asker", "cooked": "<p>It prints ZX-4411 and waits.</p>"}, *replies]
    posts = [
        {
            "post_number": n,
            "post_type": 1,
            "created_at": "2024-03-05T10:00:00.000Z",
            "topic_accepted_answer": True,
        }
        | post
        for n, post in enumerate(posts, 1)
    ]
    stream = {"posts": posts, "stream": list(range(len(posts)))}
    return as_json(
        {"post_stream": stream, "id": 42, "slug": "loader-hangs", "title": QUESTION} | more
    )


COOKED_FIX = {
    "username": "bo",
    "cooked": "<p>Its pool is too small:</p><pre><code>pool_size=8\n</code></pre>",
}
COOKED_INVENTION = {
    "username": "cy",
    "cooked": "<p>Pass <code>--turbo-loader</code>.</p>",
    "score": 900,
}


def slack_export(ticked_by="U1", folder=""):
    asked = "1709632800.000100"

    def message(user, ts, text, **more):
        return {"type": "message", "user": user, "ts": ts, "text": text, "thread_ts": asked} | more

    tick = [{"name": "white_check_mark", "users": [ticked_by], "count": 1}]
    files = {
        "users.json": [{"id": "U2", "name": "bo", "profile": {"real_name": "Bo Chen"}}],
        "channels.json": [{"id": "C1", "name": "help"}],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "help/2024-03-05.json": [
            {
                "type": "message",
                "subtype": "channel_join",
                "user": "U3",
                "ts": "1709632000.1",
                "text": "<@U3> joined",
            },
            message("U1", asked, QUESTION),
            message(
                "U3",
                "1709632900.000100",
                INVENTED,
                reactions=[{"name": "+1", "users": ["U4", "U5"]}],
            ),
        ],
        "help/2024-03-07.json": [
            message("U2", "1709805600.000100", f"<@U1> {FIX}", reactions=tick)
        ],
        "D1/2024-03-05.json": [
            message("U1", asked, "How do I read the payroll table?"),
            message("U2", "1709632900.000100", "Use the payroll_reader role.", reactions=tick),
        ],
    }
    return {folder + name: as_json(content) for name, content in files.items()}


CHAT = f"""\
小林 2024-03-05 10:01:12
{QUESTION_ZH}
小周 2024-03-05 10:02:40
导出模型的时候显存不足，请问要调哪个参数？
路人甲 2024-03-05 10:03:05
@小林 加个 --turbo-loader 就行
王工(平台) 2024-03-05 10:05:31
@小林(林一) {FIX_ZH}
王工(平台) 2024-03-05 10:06:02
@小周 export_batch 调小到 16
小林 2024-03-05 10:09:47
收到
"""
