// Clicks inside the HTML that the server renders: citations, copying, feedback and the team's forms.
(() => {
  const one = (selector, root = document) => root.querySelector(selector);

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  // The server redraws the conversation and the tabs, so what the visitor did in them is kept here.
  let opened = null;
  const drafts = new Map();

  async function request(address, options) {
    try {
      return await fetch(address, options);
    } catch {
      return Response.json({ error: one(".masthead").dataset.offline }, { status: 503 });
    }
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
    opened = { reply: all(".reply").indexOf(button.closest(".reply")), n: button.dataset.cite };
    const panel = showPassage();
    panel.focus({ preventScroll: true });
    one("mark", panel)?.scrollIntoView({ block: "nearest" });
  }

  async function copy(button) {
    const code = button.nextElementSibling;
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(code.textContent.trimEnd());
    } else { // Over plain HTTP on another machine there is no clipboard object.
      getSelection().selectAllChildren(code);
      document.execCommand("copy");
    }
    button.classList.add("done");
    setTimeout(() => button.classList.remove("done"), 1500);
  }

  function askExample(button) {
    const box = one("#question textarea");
    box.value = button.textContent;
    box.dispatchEvent(new Event("input", { bubbles: true }));
    setTimeout(() => one("#question .submit-button").click(), 50);
  }

  async function rate(reply, helpful, comment = "") {
    const response = await request("/api/feedback", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ answer_id: reply.dataset.answer, helpful, comment }),
    });
    if (!response.ok) return complain(one("footer", reply), response);
    sessionStorage.setItem(reply.dataset.answer, helpful);
    showRating(reply);
    one(".comment", reply).hidden = helpful || comment !== "";
  }

  function showRating(reply) {
    for (const button of all("[data-helpful]", reply)) {
      button.setAttribute("aria-pressed", button.dataset.helpful === sessionStorage.getItem(reply.dataset.answer));
    }
  }

  document.addEventListener("change", ({ target }) => {
    if (target.matches(".reply .comment")) rate(target.closest(".reply"), false, target.value);
  });

  async function complain(place, response) {
    const line = one(":scope > .problem", place) ?? place.appendChild(document.createElement("p"));
    line.className = "problem";
    line.setAttribute("role", "alert");
    line.textContent = (await response.json()).error;
  }

  const clicks = {
    "[data-cite]": openPassage,
    ".passage .shut": () => { opened = null; showPassage(); },
    ".code .copy": copy,
    ".example": askExample,
    "[data-helpful]": (button) => rate(button.closest(".reply"), button.dataset.helpful === "true"),
  };
  document.addEventListener("click", (event) => {
    for (const [selector, act] of Object.entries(clicks)) {
      const target = event.target.closest(selector);
      if (target) act(target);
    }
  });

  window.openTeamTab = async (name, query = "") => {
    const response = await request(`/team/${name}${query}`);
    const tab = one(`.team[data-tab="${name}"]`);
    if (!tab) return setTimeout(window.openTeamTab, 100, name, query); // Gradio is still drawing it.
    if (response.status === 403) tab.innerHTML = one("#sign-in").innerHTML;
    else if (response.ok) tab.innerHTML = await response.text();
    else await complain(tab, response);
    for (const field of all("[data-draft] :is(textarea, [name=question])", tab)) {
      const key = field.form.dataset.draft + field.name;
      field.value = drafts.get(key) ?? field.value;
      field.addEventListener("input", () => drafts.set(key, field.value));
      if (drafts.has(key)) field.closest("details").open = true;
    }
    if (one("[data-poll]", tab)) setTimeout(window.openTeamTab, 600, name);
  };

  document.addEventListener("submit", async (event) => {
    const form = event.target, tab = form.closest(".team");
    if (!tab) return;
    event.preventDefault();
    const body = new FormData(form), button = event.submitter ?? one("button", form);
    if ("find" in form.dataset) return window.openTeamTab(tab.dataset.tab, `?${new URLSearchParams(body)}`);
    button.disabled = true;
    const response = await request(`/team/${button.dataset.post ?? form.dataset.post}`, { method: "POST", body });
    button.disabled = false;
    if (response.ok) window.openTeamTab(tab.dataset.tab);
    else complain(form, response); // The form stays, with all that was typed into it.
  });

  // After each redrawing: the latest question in view, and the open passage and ratings as they were.
  new MutationObserver((changes) => {
    const log = one(".exchanges"), last = log && [...log.querySelectorAll(".asked")].pop();
    const changed = changes.some(({ target }) => target.closest?.("#transcript") && !target.closest(".passage, footer"));
    if (!log || !changed) return;
    if (last) log.scrollTop = last.offsetTop - 12;
    showPassage();
    all(".reply").forEach(showRating);
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
