from playwright.sync_api import expect

from tests.frontends.browsing import BAZEL, HOSTILE, TENSOR, ask, send
from tests.pages import faq
from tests.screenshots import screenshot


def test_ask_open_a_citation_copy_follow_up_reload_and_clear(visit):
    page = visit(locale="zh-CN", permissions=["clipboard-read", "clipboard-write"])
    expect(page.get_by_role("tab", name="问答")).to_be_visible()
    reply = ask(page, BAZEL)
    reply.locator(".cite").click()
    expect(page.locator(".passage")).to_contain_text("tensorflow-cpp-build.md:13-23")
    expect(page.locator(".passage mark", has_text="compile.sh")).to_be_visible()
    reply.locator(".copy").click()
    assert page.evaluate("navigator.clipboard.readText()").endswith("/usr/local/bin")
    expect(ask(page, "那该装哪个版本？")).to_contain_text("3.1.0")
    expect(visit().locator(".reply")).to_have_count(0)
    page.reload()
    expect(page.locator(".reply.answered")).to_have_count(2)
    page.click("#clear")
    page.locator(".example").first.click()
    expect(page.locator(".reply.answered")).to_have_count(1)


def test_the_quote_shows_at_once_sentences_stream_and_stop_frees_the_model(visit, model):
    first = "The tensor name in `main.cpp` differs from the name that Python gave it when the model was exported."
    model.reply, model.pause = [f"{first} Ch", *[""] * 100_000], 0.02
    page = visit()
    send(page, TENSOR)
    expect(page.locator(".reply.working .draft")).to_contain_text("differs from the name")
    page.locator(".source").click()
    page.click("#question .stop-button")
    expect(page.locator(".reply:not(.working)")).to_contain_text("Quoted from the source")
    expect(page.locator(".passage mark").first).to_be_visible()
    expect(page.locator(".rating")).to_be_visible()
    model.reply = [f"Pass --magic. {first} Change the name in `main.cpp` to match."]
    reply = ask(page, TENSOR)
    expect(reply).to_contain_text("Written by the model")
    expect(reply.locator("details:not([open]) s")).to_have_text("Pass --magic.")
    assert model.overlaps == 0


def test_a_screenshot_is_read_shown_answered_and_deleted(visit, tmp_path):
    page = visit(viewport={"width": 390, "height": 760}, color_scheme="dark")
    picture = screenshot("TypeError: ms_error() got an unexpected keyword argument 'labels'")
    page.set_input_files(
        "#question input[type=file]",
        {"name": "error.png", "mimeType": "image/png", "buffer": picture},
    )
    expect(page.locator("#question img")).to_be_visible()
    expect(ask(page, "")).to_contain_text("def ms_error")
    expect(page.locator(".asked pre")).to_contain_text("unexpected keyword argument")
    expect(page.locator("#question textarea")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not list(tmp_path.glob("uploads/*/*.png"))


def test_feedback_opens_a_gap_that_a_maintainer_closes_and_reviews(visit, served):
    page, asked = visit(), "How do I renew the TLS certificate?"
    ask(page, TENSOR).get_by_role("button", name="Not helpful").click()
    page.locator(".comment").fill("It is about Python")
    page.keyboard.press("Enter")
    expect(page.locator(".comment")).to_be_hidden()
    expect(ask(page, asked)).to_contain_class("not_found")
    expect(page.locator("[aria-pressed=true]")).to_have_text("Not helpful")
    page.get_by_role("tab", name="Gaps").click()
    page.fill("[data-tab=gaps] [name=token]", served.token)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator(".gap")).to_have_count(2)
    gap = page.locator(".gap", has_text="TLS")
    gap.locator("textarea").fill("Run `certs renew`.")
    page.get_by_role("tab", name="Review").click()
    with page.expect_response("**/team/gaps"):
        page.get_by_role("tab", name="Gaps").click()
    expect(page.locator(".gap", has_text="It is about Python")).to_contain_text(
        "differs from the name"
    )
    expect(gap.locator("textarea")).to_have_value("Run `certs renew`.")
    gap.get_by_role("button", name="Save and serve").click()
    expect(page.locator(".gap")).to_have_count(1)
    page.get_by_role("tab", name="Review").click()
    page.locator(".item", has_text="pool_size").get_by_role("button", name="Accept").click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.get_by_role("tab", name="Corpus").click()
    upload = {
        "name": "new.md",
        "mimeType": "text/markdown",
        "buffer": faq("ZX-77 报错", "设置 bar=2。").encode(),
    }
    page.set_input_files("[data-tab=corpus] input[type=file]", upload)
    page.get_by_role("button", name="Upload and index").click()
    expect(page.locator("[data-tab=corpus]")).to_contain_text("Finished.")
    page.get_by_role("tab", name="Evaluation").click()
    page.get_by_role("button", name="Run the suite").click()
    expect(page.frame_locator("iframe.card").locator("h1")).to_have_text("Evaluation: team")
    other = visit()
    for question, fix in [
        (asked, "certs renew"),
        ("Why does the loader hang on start?", "pool_size=8"),
        ("ZX-77 报错", "bar=2"),
    ]:
        expect(ask(other, question).locator(".prose-text")).to_contain_text(fix)


def test_html_and_remote_images_stay_text(visit, served):
    page = visit()
    ask(page, "ZX-4411").locator(".cite").first.click()
    expect(page.locator(".passage")).to_contain_text("<script>window.hacked=1</script>")
    expect(ask(page, "Why does the loader hang on start?")).to_contain_class("unconfirmed")
    ask(page, HOSTILE + " ${window.hacked=1} {{constructor}}")
    expect(page.locator(".asked").last).to_contain_text("<script>")
    page.goto(f"{served.url}/team/login?token={served.token}")
    for tab in ("Gaps", "Review", "Corpus"):
        page.get_by_role("tab", name=tab).click()
        page.wait_for_selector(f"[data-tab={tab.lower()}] .card")
    assert page.evaluate("window.hacked") is None
    expect(page.locator(":is(.chat, .team) :is(img, script, a[href^=javascript])")).to_have_count(0)


def test_a_lead_opens_beside_the_refusal(visit):
    page = visit()
    reply = ask(page, "Which bazel version does TensorFlow 2.15 need?")
    expect(reply.locator(".prose-text")).to_contain_text("I am not sure; these may help")
    reply.locator(".source").first.click()
    expect(page.locator(".passage")).to_contain_text("May help")
    expect(page.locator(".passage")).to_contain_text("bazel")
