// Clicks inside the HTML that the server renders: citations, copying, feedback and the team's forms.
(() => {
  const one = (selector, root = document) => root.querySelector(selector);

  function openPassage(button) {
    const panel = one(".chat .passage");
    panel.innerHTML = one(`[data-passage="${button.dataset.cite}"]`, button.closest(".reply")).innerHTML;
    panel.hidden = false;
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

  async function rate(button) {
    const response = await fetch("/api/feedback", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({
        answer_id: button.closest(".reply").dataset.answer,
        helpful: button.dataset.helpful === "true",
      }),
    });
    if (!response.ok) return complain(button.closest("footer"), response);
    for (const other of button.parentElement.children) other.setAttribute("aria-pressed", other === button);
  }

  async function complain(place, response) {
    const line = one(":scope > .problem", place) ?? place.appendChild(document.createElement("p"));
    line.className = "problem";
    line.setAttribute("role", "alert");
    line.textContent = (await response.json()).error;
  }

  const clicks = {
    "[data-cite]": openPassage,
    ".passage .shut": (button) => { button.closest(".passage").hidden = true; },
    ".code .copy": copy,
    ".example": askExample,
    "[data-helpful]": rate,
  };
  document.addEventListener("click", (event) => {
    for (const [selector, act] of Object.entries(clicks)) {
      const target = event.target.closest(selector);
      if (target) act(target);
    }
  });

  window.openTeamTab = async (name, query = "") => {
    const response = await fetch(`/team/${name}${query}`);
    const tab = one(`.team[data-tab="${name}"]`);
    if (!tab) return setTimeout(window.openTeamTab, 100, name, query); // Gradio is still drawing it.
    if (response.status === 403) tab.innerHTML = one("#sign-in").innerHTML;
    else if (response.ok) tab.innerHTML = await response.text();
    else await complain(tab, response);
    if (one("[data-poll]", tab)) setTimeout(window.openTeamTab, 600, name);
  };

  document.addEventListener("submit", async (event) => {
    const form = event.target, tab = form.closest(".team");
    if (!tab) return;
    event.preventDefault();
    const body = new FormData(form), button = event.submitter ?? one("button", form);
    if ("find" in form.dataset) return window.openTeamTab(tab.dataset.tab, `?${new URLSearchParams(body)}`);
    button.disabled = true;
    const response = await fetch(`/team/${button.dataset.post ?? form.dataset.post}`, { method: "POST", body });
    button.disabled = false;
    if (response.ok) window.openTeamTab(tab.dataset.tab);
    else complain(form, response); // The form stays, with all that was typed into it.
  });

  // Keeps the latest question in view as its answer arrives.
  new MutationObserver((changes) => {
    const log = one(".exchanges"), last = log && [...log.querySelectorAll(".asked")].pop();
    const changed = changes.some(({ target }) => target.closest?.("#transcript") && !target.closest(".passage, footer"));
    if (last && changed) log.scrollTop = last.offsetTop - 12;
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
