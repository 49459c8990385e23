"""The maintainers' tabs, in a browser."""

import ast
import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import assistant
from assistant.evaluation.figures import LABELS
from assistant.frontends.bots.running import checked_platform, running
from assistant.frontends.maintenance import Maintenance
from assistant.frontends.web import tabs
from assistant.frontends.web.chinese import UNKNOWN, translated
from tests.frontends.browsing import TENSOR, ask
from tests.pages import faq
from tests.serving import eventually, serving

TLS, HANGS = "How do I renew the TLS certificate?", "Why does the loader hang on start?"


@pytest.fixture
def maintainer(visit, served):
    def sign_in(tab, **options):
        page = visit(**options)
        page.goto(f"{served.url}/team/login?token={served.token}")
        page.get_by_role("tab", name=tab, exact=True).click()
        return page

    return sign_in


def click(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name, exact=True).click()


def upload(name, text):
    return {"name": name, "mimeType": "text/markdown", "buffer": text.encode()}


def test_a_gap_is_dismissed_reopened_answered_edited_and_withdrawn(maintainer, served):
    served.ask(TLS)
    page = maintainer("Gaps")
    click(page, "Dismiss")
    click(page.locator(".notice"), "Undo")
    page.fill(".gap textarea", "## Steps\n\nRun `certs renew`.")
    page.reload()
    expect(page.locator(".gap textarea")).to_have_value("## Steps\n\nRun `certs renew`.")
    ids = page.locator(".gap [name=ids]").first.input_value()
    click(page, "Save and serve")
    expect(page.locator(".notice .preview")).to_contain_text("certs renew")
    late = {"ids": ids, "question": TLS, "answer": "Run `certs rotate`."}
    assert served.maintainer.post("/team/gaps/answer", data=late).json()["conflict"]
    open_tab(page, "Answers")
    click(page.locator(".conflict .item", has_text="rotate"), "Keep this one")
    page.locator(".answer summary", has_text="rotate").click()
    page.fill(".answer [name=answer]", "Run `certs spin`.")
    click(page.locator(".answer"), "Save and serve")
    expect(page.locator("[data-tab=answers] .notice")).to_contain_text("certs spin")
    click(page, "Withdraw")
    expect(page.locator(".answer")).to_have_count(0)
    assert served.ask(TLS)["status"] == "not_found"


def test_a_gap_from_a_bot_is_answered_on_the_page_and_the_bot_then_serves_it(
    maintainer, served, slack
):
    settings = served.desk.assistant.settings
    with running(served.desk, [checked_platform("slack", settings)]):
        slack.wait_for_socket()
        slack.ask(TLS)
        assert "no answer" in slack.replies(1)[0]
        page = maintainer("Gaps")
        expect(page.locator(".gap")).to_contain_text("Slack")
        page.fill(".gap textarea", "Run `certs renew`.")
        click(page, "Save and serve")
        expect(page.locator(".gap")).to_have_count(0)
        slack.ask(TLS, "U2")
        assert "certs renew" in slack.replies(2)[1]


def test_a_gap_is_pointed_at_a_page_that_was_looked_up(maintainer, served):
    served.ask(question := "My padlock has expired")
    page = maintainer("Gaps")
    page.fill(".gap [type=search]", "ZX-4411")
    page.keyboard.press("Enter")
    page.locator(".gap .choice", has_text="foo=1").locator("input").check()
    click(page, "This page answers it")
    expect(page.locator(".notice .preview")).to_contain_text("foo=1")
    assert served.ask(question)["citations"][0]["file"] == "hostile.txt"


def test_review_keeps_a_thread_in_view_and_the_chat_leaves_out_a_rejected_reply(maintainer, served):
    page = maintainer("Review")
    thread = page.locator(".thread", has_text=HANGS)
    thread.evaluate("details => details.open || details.querySelector('summary').click()")
    expect(thread.locator(".warning").first).to_contain_text("no trusted page has pool_size")
    click(thread.locator(".item", has_text="Set pool_size"), "Accept")
    expect(thread.locator("summary")).to_contain_text("Settled")
    click(thread.locator(".item", has_text="hacked"), "Reject")
    expect(page.locator(".decisions .badge")).to_have_text(["Rejected reply", "Accepted reply"])
    open_tab(page, "Chat")
    expect(reply := ask(page, HANGS)).to_contain_text("pool_size=8")
    expect(reply).not_to_contain_text("hacked")


def test_each_file_of_an_upload_is_reported_and_can_be_removed(maintainer, served):
    page, field = maintainer("Corpus"), "[data-tab=corpus] input[type=file]"
    page.set_input_files(field, upload("a.md", faq("ZX-77 报错", "设置 bar=2。")))
    click(page, "Upload and index")
    expect(page.locator(".uploads")).to_contain_text("a.md")
    page.set_input_files(
        field, [upload("a.md", faq("ZX-77 报错", "设置 bar=3。")), upload("b.md", "")]
    )
    click(page, "Upload and index")
    expect(page.locator(".notice p")).to_have_text(
        [re.compile("Replaced.*a.md"), re.compile("b.md.*empty")]
    )
    assert "bar=3" in served.ask("ZX-77 报错")["text"]
    click(page, "Remove")
    expect(page.locator(".uploads")).to_have_count(0)
    assert "bar=" not in served.ask("ZX-77 报错")["text"]


@pytest.mark.parametrize(
    ("tab", "work", "result"),
    [("Evaluation", "evaluate", "[data-key=past] .item"), ("Corpus", "reindex", "details.item")],
)
def test_work_that_ends_while_its_tab_is_drawn_still_shows_its_result(
    maintainer, served, monkeypatch, tab, work, result
):
    served.desk.assistant.ledger.rate(served.ask(TENSOR)["answer_id"], helpful=True)
    page = maintainer(tab)
    start = page.locator(".team:visible button.primary")
    expect(start).to_be_enabled()
    if tab == "Evaluation":
        page.select_option("[name=cases]", "rated")
    do, render = getattr(Maintenance, work), tabs.render
    is_drawing, workers = threading.Event(), []

    def once_the_tab_is_being_drawn(*arguments):
        workers.append(threading.current_thread())
        is_drawing.wait(60)
        do(*arguments)

    def once_the_work_has_ended(*arguments, **values):
        is_drawing.set()
        eventually(lambda: workers and not workers[0].is_alive())
        return render(*arguments, **values)

    monkeypatch.setattr(Maintenance, work, once_the_tab_is_being_drawn)
    monkeypatch.setattr(tabs, "render", once_the_work_has_ended)
    start.click()
    expect(page.locator(".team:visible")).to_contain_text("Finished.")
    expect(page.locator(".team:visible").locator(result).first).to_be_attached()


def test_the_overview_counts_people_and_the_api_has_the_same(maintainer, served):
    desk = served.desk
    desk.assistant.ledger.rate(served.ask(TENSOR)["answer_id"], helpful=True)
    for front_end, question in [
        ("slack", f"={TLS}"),
        ("page", "can I talk to a human?"),
        ("batch", TLS),
    ]:
        desk.ask(front_end, question)
    page = maintainer("Overview")
    expect(page.locator("[data-tab=overview] .counts b")).to_have_text(
        ["2", "1", "0", "1", "1", "1"]
    )
    expect(page.locator(".columns rect")).to_have_count(4)
    page.fill(".questions [type=search]", "main.cpp")
    page.keyboard.press("Enter")
    expect(page.locator(".questions details")).to_have_count(1)
    report = served.maintainer.get("/api/report").json()
    assert report["totals"]["asked"] == 2 and report["by_front_end"].keys() == {
        "api",
        "slack",
        "page",
    }
    assert report["by_product"]["TensorFlow"]["answered"] == report["pages"][0]["cited"] == 1
    assert f"'={TLS}" in served.maintainer.get("/api/questions?format=csv").text
    assert {served.visitor.get(f"/api/{name}").status_code for name in ("report", "questions")} == {
        403
    }


def test_the_chinese_page_has_no_english_in_its_tabs_errors_or_reports(make, visit, tmp_path):
    for path in (tmp_path / "corpus").rglob("*.*"):
        path.unlink()
    files = {
        "甲.md": faq("服务启动的时候一直卡住不动应该怎么办？", "清空缓存再启动。"),
        "空.md": "",
        "乙.md": "导出很慢怎么办？\n\n回复 1\n\n重装试试。\n",
    }
    with serving(make(files), tmp_path / "uploads") as server:
        page = visit(server.url, locale="zh-CN")
        ask(page, "服务启动的时候一直卡住不动应该怎么办？").get_by_role(
            "button", name="没帮助"
        ).click()
        ask(page, "证书过期了怎么续期？")
        texts = [page.title(), page.inner_text("body")]
        open_tab(page, "评测")
        for token in ("错的", server.token):
            page.fill("[name=token]", token)
            click(page, "登录")
            expect(page.locator(".team .problem, [name=cases]")).to_be_visible()
            texts.append(page.inner_text(".team:visible").replace("starter.jsonl", ""))
        for runs, cases in enumerate(["from-corpus", "rated"], 1):
            page.select_option("[name=cases]", cases)
            click(page, "运行评测")
            expect(page.locator("[data-key=past] .item")).to_have_count(runs)
            report = page.frame_locator("iframe.card")
            expect(report.locator("h2").first).to_contain_text("未通过")
            texts.append(report.locator("body").evaluate("body => body.textContent"))
        for tab in ("概览", "缺口", "团队答案", "审核", "语料"):
            open_tab(page, tab)
            page.wait_for_selector(".team:visible .card")
            texts.append(page.inner_text(".team:visible").replace(str(tmp_path / "corpus"), ""))
    assert "仍然给出被点踩的回答" in (seen := "\n".join(texts)) and UNKNOWN not in seen
    names = r"`[^`]*`|\b(?:CSV|Markdown|md|[0-9a-f]{8})\b"
    assert re.findall(r"[A-Za-z]{2,}", re.sub(names, "", seen, flags=re.A)) == []


def texts_given_to(names, folder):
    for path in (Path(assistant.__file__).parent / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names and node.args:
                if isinstance(text := node.args[-1], ast.Constant | ast.JoinedStr):
                    parts = getattr(text, "values", [text])
                    yield "".join(p.value if isinstance(p, ast.Constant) else "7" for p in parts)


def test_every_reason_and_error_that_the_page_can_show_has_its_chinese():
    at_the_start = ("Serving on", "Cannot serve on")
    texts = [
        *texts_given_to(["Unreadable"], ""),
        *texts_given_to(["InputError", "HTTPException"], "frontends/web"),
        *LABELS.values(),
    ]
    assert len(texts) > 60
    assert [t for t in texts if not (translated(t) or t.startswith(at_the_start))] == []
