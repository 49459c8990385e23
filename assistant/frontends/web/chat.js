// The chat: sending, citations, ratings and the list of conversations. The server draws the transcript.
(() => {
  const DRAFT = "support-assistant/draft", MOST_FILES = 4, MOST_BYTES = 20_000_000;
  const box = () => one("#question textarea"), trouble = (text) => complain(one("#trouble"), text);
  let opened = null, attached = [], isChecked = false, isSending = false, isRestored = false;

  // Gradio calls these around its events.
  window.chat = {
    saved: () => JSON.stringify(conversations.current()),
    attach(message) {
      attached = message?.files ?? [];
      setTimeout(() => all("#question .thumbnail-item").forEach((item, n) => {
        item.dataset.name = item.title = attached[n]?.orig_name ?? "";
      }), 50);
    },
    clear() {
      conversations.remove(conversations.current().id);
      conversations.choose();
      opened = null;
    },
  };

  function type(text) {
    box().value = text;
    box().dispatchEvent(new Event("input", { bubbles: true }));
  }

  function remember(text) {
    try {
      sessionStorage.setItem(DRAFT, text);
    } catch { /* It is still in the box. */ }
  }

  // Whatever would be refused is refused here, while the text is still in the box.
  async function send() {
    if (isSending || !one("#question .submit-button") || !(box().value.trim() || attached.length)) return;
    if (attached.length > MOST_FILES) return trouble(say("too_many_files"));
    isSending = true;
    const isDown = (await request("health")).status === 502;
    trouble(isDown && say("offline"));
    setTimeout(() => { isSending = false; }, isDown ? 0 : 3000);
    if (isDown) return;
    closePassage();
    isChecked = true;
    one("#question .submit-button").click();
    isChecked = false;
  }

  function intercept(name, applies, act) {
    document.addEventListener(name, (event) => {
      if (!event.target.closest?.("#question") || !applies(event)) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      act(event);
    }, true);
  }
  intercept("click", ({ target }) => !isChecked && target.closest(".submit-button"), send);
  intercept("keydown", (e) => e.key === "Enter" && !e.shiftKey && !e.isComposing && e.keyCode !== 229 && e.target === box(), send);
  intercept("change", ({ target }) => [...(target.files ?? [])].some((file) => file.size > MOST_BYTES), ({ target }) => {
    target.value = "";
    trouble(say("TooLargeError"));
  });

  function ask(text) {
    if (box().value.trim() && box().value !== text) return type(`${text}\n${box().value}`);
    type(text);
    setTimeout(send, 50);
  }

  function showPassage() {
    const reply = opened && all(".reply")[opened.reply];
    const passage = reply && one(`[data-passage="${opened.n}"]`, reply), panel = one(".chat .passage");
    if (passage) panel.innerHTML = passage.innerHTML;
    else opened = null;
    panel.hidden = !passage;
    return panel;
  }

  function openPassage(button) {
    const reply = button.closest(".reply");
    opened = { reply: all(".reply").indexOf(reply), n: button.dataset.cite, from: all("[data-cite]", reply).indexOf(button) };
    const panel = showPassage();
    panel.focus({ preventScroll: true });
    one("mark", panel)?.scrollIntoView({ block: "nearest" });
  }

  function closePassage(givesFocusBack) {
    const opener = opened && all("[data-cite]", all(".reply")[opened.reply])[opened.from];
    opened = null;
    showPassage();
    if (givesFocusBack) opener?.focus();
  }

  const ratingOf = (reply) => conversations.current().ratings[reply.dataset.answer] ?? {};

  async function rate(reply, helpful, comment = "") {
    const response = await request("api/feedback", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ answer_id: reply.dataset.answer, helpful, comment }),
    });
    complain(one("footer", reply), !response.ok && (await response.json()).error);
    if (response.ok) conversations.rate(reply.dataset.answer, { helpful, isWriting: !helpful && !comment });
    showRating(reply);
  }

  function showRating(reply, rating = ratingOf(reply)) {
    const field = one(".comment", reply);
    if (!field) return;
    all("[data-helpful]", reply).forEach((b) => b.setAttribute("aria-pressed", b.dataset.helpful === String(rating.helpful)));
    field.hidden = !rating.isWriting;
    field.value ||= rating.comment ?? "";
  }

  function showList() {
    const list = one(".history .list"), current = conversations.current().id;
    const made = (tag, fields) => Object.assign(document.createElement(tag), fields);
    list.replaceChildren(...conversations.list().map(({ id, updated, exchanges: [first] }) => {
      const row = made("div", { ariaCurrent: id === current });
      const open = made("button", { className: "open", textContent: (first.question || first.attachments[0]?.[0] || "…").slice(0, 100) });
      row.dataset.id = id;
      row.append(open, made("small", { textContent: new Date(updated).toLocaleDateString() }),
        made("button", { className: "delete", textContent: "×", ariaLabel: list.dataset.delete }));
      return row;
    }));
    if (!list.children.length) list.textContent = list.dataset.none;
  }

  function switchTo(id, keepsListOpen = false) {
    conversations.choose(id);
    opened = null;
    one(".history").open = keepsListOpen;
    one("#redraw").click();
  }

  onClick({
    "[data-cite]": openPassage,
    ".passage .shut": () => closePassage(true),
    ".example": (button) => ask(button.textContent),
    "[data-again]": (button) => ask(button.dataset.again),
    "[data-helpful]": (button) => rate(button.closest(".reply"), button.dataset.helpful === "true"),
    ".history summary": showList,
    ".history .open": (button) => switchTo(button.parentElement.dataset.id),
    ".history .delete": ({ parentElement: { dataset: { id } } }) => {
      const wasCurrent = id === conversations.current().id;
      conversations.remove(id);
      if (wasCurrent) switchTo(undefined, true);
      showList();
    },
    ".toolbar .fresh": () => switchTo(),
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    if (opened) closePassage(true);
    else one(".history")?.removeAttribute("open");
  });
  document.addEventListener("input", ({ target }) => {
    if (target === box()) remember(target.value);
    if (target.matches(".reply .comment")) conversations.rate(target.closest(".reply").dataset.answer, { comment: target.value });
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".reply .comment")) rate(target.closest(".reply"), false, target.value);
  });
  addEventListener("storage", ({ key }) => { // Another tab asked or cleared.
    if (conversations.isCurrent(key) && !one(".reply.working")) one("#refresh").click();
  });

  // The transcript takes what the box leaves of the screen.
  function fit() {
    const chat = one(".chat"), composer = one("#composer");
    if (!chat?.offsetParent) return;
    const [own, below] = [chat, composer].map((element) => element.getBoundingClientRect());
    const around = own.top + scrollY + below.bottom - own.bottom + 12;
    document.documentElement.style.setProperty("--around", `${Math.ceil(around)}px`);
  }
  const sizes = new ResizeObserver(() => requestAnimationFrame(fit));

  function afterDrawing(chat) {
    for (const exchange of JSON.parse(chat.dataset.keep)) {
      const isNew = !conversations.current().exchanges.some(({ id }) => id === exchange.id);
      if (isNew && isRestored) remember("");
      conversations.keep(chat.dataset.id, exchange);
    }
    if (chat.dataset.problem) trouble(chat.dataset.problem);
    isSending = false;
    if (!isRestored) {
      isRestored = true;
      localStorage.removeItem("support-assistant"); // The first release's one conversation has moved over.
      document.title = one(".masthead h1").textContent;
      if (sessionStorage.getItem(DRAFT) && !box().value) type(sessionStorage.getItem(DRAFT));
      ["#composer", "#trouble"].forEach((selector) => sizes.observe(one(selector)));
    }
    fit();
    const log = one(".exchanges"), last = all(".asked", log).pop();
    if (last) log.scrollTop = last.offsetTop - 12;
    showPassage();
    const { ratings } = conversations.current();
    all(".reply").forEach((reply) => showRating(reply, ratings[reply.dataset.answer] ?? {}));
  }

  let drawn = "";
  new MutationObserver(() => {
    const chat = one(".chat"), toast = one(".toast-body.error:not([data-seen])");
    if (toast) { // Gradio's own words are hidden: they are English, and name no cure.
      toast.dataset.seen = true;
      trouble(say("offline"));
    }
    if (!chat || !box() || !one(".masthead") || chat.dataset.drawing === drawn) return;
    drawn = chat.dataset.drawing;
    afterDrawing(chat);
  }).observe(document.documentElement, { childList: true, subtree: true, attributeFilter: ["data-drawing"] });
})();
