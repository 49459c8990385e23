"""Word, PowerPoint, Excel and PDF files say what they show."""

import datetime
import io

import docx
import openpyxl
import pptx
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from pptx.util import Inches
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from assistant.reading.entries import Unreadable
from assistant.reading.office.numbering import in_format
from assistant.reading.tables.display import displayed
from tests.formats import saved, workbook
from tests.pages import read

ERRORS = [
    ["Error", "Solution"],
    [
        "QX-2207 the request is larger than the gateway allows",
        "Set max_body_mb to 64 and then restart the gateway before you try again.",
    ],
    ["QX-3310 locked", "Delete ckpt.lock."],
    ["QX-4420 no shared memory", "Start the container with a larger shm size."],
]


def test_words_numbers_go_on_past_a_listing_and_a_merged_cell_is_repeated():
    document = docx.Document()
    document.add_heading("Upgrading", 1)
    document.add_paragraph("Stop it.", "List Number")
    document.add_paragraph().add_run("loader stop").font.name = "Courier New"
    document.add_paragraph("Install it.", "List Number")
    table = document.add_table(3, 2)
    for place, text in {
        (0, 0): "System",
        (0, 1): "Version",
        (1, 0): "Linux",
        (2, 0): "macOS",
    }.items():
        table.cell(*place).text = text
    table.cell(1, 1).merge(table.cell(2, 1)).text = "3.10"
    (passage,) = read(saved(document))
    assert passage.body.strip().split("\n\n") == [
        "1. Stop it.",
        "```\nloader stop\n```",
        "2. Install it.",
        "| System | Version |\n|---|---|\n| Linux | 3.10 |\n| macOS | 3.10 |",
    ]


@pytest.mark.parametrize(
    ("number", "form", "shown"),
    [
        (2, "lowerLetter", "b"),
        (14, "upperRoman", "XIV"),
        (21, "chineseCounting", "二十一"),
        (3, "alphaUcPeriod", "C"),
    ],
)
def test_a_step_is_numbered_in_its_lists_format(number, form, shown):
    assert in_format(number, form) == shown


def test_an_askers_numbered_questions_are_no_faq():
    asked = (
        "Hi, my loader fails and I have two questions.\n\n1. Why does it hang?\n\nIt stops at 10%.\n\n"
        "2. Can I skip it?\n\nPass --no-lock to skip it."
    )
    assert not any(passage.trust.is_evidence for passage in read(asked))


def test_slides_are_cited_by_number_with_their_columns_tables_and_notes():
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3)]
    for slide, title in zip(
        slides, ["Old advice", "Clearing the cache", "Error codes"], strict=True
    ):
        slide.shapes.title.text = title
    slides[0].shapes.add_textbox(0, 0, 1, 1).text = "Reinstall everything."
    slides[0].element.set("show", "0")
    for left, top, text in [
        (1, 2, "Linux"),
        (5, 2, "Windows"),
        (1, 3, "rm -r cache"),
        (5, 3, "rmdir cache"),
    ]:
        box = slides[1].shapes.add_textbox(*map(Inches, (left, top, 3, 0.5)))
        box.text = text
        box.text_frame.paragraphs[0].runs[0].font.name = "Consolas" if top == 3 else "Arial"
    slides[1].notes_slide.notes_text_frame.text = "Stop the loader first."
    table = slides[2].shapes.add_table(len(ERRORS), 2, *map(Inches, (1, 2, 8, 3))).table
    for row, texts in zip(table.rows, ERRORS, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    cache, *errors = read(saved(deck))
    assert (
        cache.body.replace("```", "").split()
        == "Linux rm -r cache Windows rmdir cache Stop the loader first.".split()
    )
    assert cache.page == 2 and [(p.page, p.title) for p in errors] == [
        (3, row[0]) for row in ERRORS[1:]
    ]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (3.1, "0.00", "3.10"),
        (3.1, "General", "3.1"),
        (0.1 + 0.2, "General", "0.3"),
        (42, "00000", "00042"),
        (2207, '"QX-"0000', "QX-2207"),
        (1301234, "000-0000", "130-1234"),
        (0.125, "0.0%", "12.5%"),
        (1234.5, '#,##0 "MB"', "1,235 MB"),
        (-8, "0;(0)", "(8)"),
        (-0.5, "0.0#_ ;[Red]\\-0.0#", "-0.5"),
        (1e-5, "0.00E+00", "1.00E-05"),
        (datetime.datetime(2024, 3, 10), "m.d", "3.10"),
        (datetime.datetime(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (datetime.time(8, 30), "h:mm", "08:30"),
    ],
)
def test_a_cell_reads_as_it_is_displayed(value, number_format, shown):
    assert displayed(value, number_format) == shown


def test_a_cell_keeps_its_link_and_loses_its_struck_words():
    rows = [
        ["Question", "Answer"],
        ["Which driver?", "This one"],
        ["Which limit?"],
        ["Which guide?"],
    ]
    book = openpyxl.load_workbook(io.BytesIO(workbook(FAQ=rows)))
    book.active["B2"].hyperlink = "https://example.com/driver"
    book.active["B3"] = CellRichText("Use ", TextBlock(InlineFont(strike=True), "16"), "64")
    book.active["B4"] = '=HYPERLINK("https://example.com/guide","The guide")'
    assert [passage.text for passage in read(saved(book))] == [
        "[This one](https://example.com/driver)",
        "Use 64",
        "[The guide](https://example.com/guide)",
    ]


@pytest.mark.parametrize(
    "header",
    [
        ["Error code", "Meaning", "Recommended action"],
        ["故障代码", "故障说明", "处置建议"],
        ["Code", "Error message", "Fix"],
    ],
)
def test_an_error_code_sheet_is_asked_by_code_or_by_meaning(header):
    (passage,) = read(
        workbook(Codes=[header, ["QX-3310", "Checkpoint is locked", "Delete ckpt.lock."]])
    )
    assert (passage.title, passage.text) == ("QX-3310 Checkpoint is locked", "Delete ckpt.lock.")


def test_two_columns_that_ask_nothing_are_refused():
    with pytest.raises(Unreadable, match="name its columns"):
        read("pool_size,8\nmax_body_mb,64\n", "settings.csv")


@pytest.mark.parametrize(
    "style",
    [
        [("GRID", (0, 0), (-1, -1), 0.5, "black")],
        [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
        [],
    ],
)
def test_a_pdfs_error_table_is_read_a_row_at_a_time(style):
    sink, styles = io.BytesIO(), getSampleStyleSheet()
    cells = [[Paragraph(text, styles["Normal"]) for text in row] for row in ERRORS]
    table = Table(cells, [150, 260], style=[*style, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    SimpleDocTemplate(sink).build([Paragraph("Error codes", styles["Title"]), table])
    found = read(sink.getvalue())
    assert [passage.text.split("\n")[-1] for passage in found] == [
        f"| {a} | {b} |" for a, b in ERRORS[1:]
    ]


def test_a_pdfs_link_keeps_its_address():
    sink, text = (
        io.BytesIO(),
        'Download <a href="https://example.com/d.run">the driver</a>, and reboot.',
    )
    SimpleDocTemplate(sink).build([Paragraph(text, getSampleStyleSheet()["Normal"])])
    assert (
        read(sink.getvalue())[0].text
        == "Download the driver (https://example.com/d.run), and reboot."
    )


def test_a_pdfs_table_goes_on_over_a_page():
    sink = io.BytesIO()
    rows = [
        ["Error", "Solution"],
        *([f"QX-{n} fails", f"Set limit_{n}."] for n in range(1000, 1060)),
    ]
    SimpleDocTemplate(sink).build([Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])])
    found = read(sink.getvalue())
    assert len(found) == 60 and found[-1].page == 2
    assert found[-1].text == "| Error | Solution |\n|---|---|\n| QX-1059 fails | Set limit_1059. |"


def test_a_pdf_keeps_the_spaces_of_code_and_drops_what_is_struck_out():
    sink = io.BytesIO()
    styles = getSampleStyleSheet()
    SimpleDocTemplate(sink).build(
        [Paragraph("Set the limit to <strike>16</strike>64 now.", styles["Normal"])]
    )
    assert [passage.text for passage in read(sink.getvalue())] == ["Set the limit to 64 now."]
    code = ["limits:", "  body:    64   # megabytes", "  workers: 8    # per host"]
    canvas = Canvas(sink := io.BytesIO())
    canvas.drawString(60, 700, "Write this into the file:")
    canvas.setFont("Courier", 10)
    for n, line in enumerate(code):
        canvas.drawString(60, 680 - 12 * n, line)
    canvas.save()
    assert "\n".join(code) in read(sink.getvalue())[0].text
