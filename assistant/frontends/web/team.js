// The team's tabs. The server draws each; what is typed or opened in one outlives that, and a reload.
(() => {
  const TAB = "support-assistant/tab", DRAFTS = "support-assistant/team-draft/";
  const queries = new Map(), opened = new Map(), turns = new Map();
  const fieldsOf = (form) => all("textarea, input:not([type=hidden], [type=search])", form);
  let isLoaded = false;
  const lastTab = () => sessionStorage.getItem(TAB) ?? "chat";
  const isChoice = (field) => ["checkbox", "radio"].includes(field.type);
  const nameOf = (field) => (isChoice(field) ? `${field.name}=${field.value}` : field.name);

  function restore(tab) {
    for (const details of all("details[data-key]", tab)) details.open = opened.get(details.dataset.key) ?? details.open;
    for (const form of all("[data-draft]", tab)) {
      const draft = JSON.parse(localStorage.getItem(DRAFTS + form.dataset.draft));
      if (!draft) continue;
      for (const field of fieldsOf(form).filter((each) => nameOf(each) in draft)) {
        field[isChoice(field) ? "checked" : "value"] = draft[nameOf(field)];
      }
      form.closest("details").open = true;
      if (draft.stamp !== form.elements.stamp?.value) one("[data-newer]", form).hidden = false;
    }
  }

  async function show(name, { query = queries.get(name) ?? "", notice = "", isPoll = false } = {}) {
    const turn = Symbol();
    queries.set(name, query);
    turns.set(name, turn);
    const response = await request(`team/${name}${query}`), page = await response.text();
    const tab = one(`.team[data-tab="${name}"]`);
    if (turns.get(name) !== turn) return;
    const again = (wait, more) => setTimeout(() => turns.get(name) === turn && show(name, more), wait);
    if (!tab || !one("#sign-in")) return again(100, { notice }); // Gradio is still drawing it.
    if (isPoll && all("[type=file]", tab).some((field) => field.files.length)) return again(600, { isPoll });
    document.body.classList.toggle("signed-in", response.status !== 403);
    if (response.status === 403) tab.innerHTML = one("#sign-in").innerHTML;
    else if (response.ok) tab.innerHTML = (isPoll ? one(".notice", tab)?.outerHTML ?? "" : notice) + page;
    else complain(tab, JSON.parse(page).error);
    restore(tab);
    if (notice) one(".notice", tab)?.scrollIntoView({ block: "nearest" });
    if (one("[data-poll]", tab)) again(600, { isPoll: true });
  }

  async function post(form, button) {
    const name = form.closest(".team").dataset.tab, route = button.dataset.post ?? form.dataset.post;
    button.disabled = true;
    const response = await request(`team/${route}`, { method: "POST", body: new FormData(form) });
    const body = await response.json().catch(() => null);
    button.disabled = false;
    if (!response.ok && !body?.notice) return complain(form, body?.error); // The form stays, with all that was typed.
    if (route === form.dataset.post) localStorage.removeItem(DRAFTS + form.dataset.draft);
    show(name, { notice: body?.notice, ...(route === "evaluation" && { query: "" }) });
  }

  const search = (field) => show(field.closest(".team").dataset.tab, {
    query: `${field.dataset.query}&${new URLSearchParams({ find: field.value })}`,
  });

  window.team = {
    reopen() {
      isLoaded = true;
      const button = one(`[data-tab-id="${lastTab()}"]`);
      // On a narrow screen the tab may be in the menu of those that do not fit.
      const inMenu = all(".overflow-dropdown button").find(({ textContent }) => textContent.trim() === button?.textContent.trim());
      if (button?.ariaSelected !== "true") (button?.disabled ? inMenu : button)?.click();
    },
    open(name) {
      if (name === "chat" && !isLoaded) return; // Gradio selects the first tab as it starts.
      sessionStorage.setItem(TAB, name);
      if (name !== "chat") show(name);
    },
  };
  onClick({
    ".team button[type=button][data-post]": (button) => post(button.form, button),
    ".team [data-show]": (button) => show(button.closest(".team").dataset.tab, { query: button.dataset.show }),
    ".team [data-search]": (button) => search(button.previousElementSibling),
    ".team details[data-key] > summary": ({ parentElement: details }) => opened.set(details.dataset.key, !details.open),
    ".sign-out": async () => {
      await request("team/logout", { method: "POST" });
      all(".team").forEach((tab) => tab.replaceChildren());
      document.body.classList.remove("signed-in");
      team.open(lastTab());
    },
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("[data-query]")) return;
    event.preventDefault();
    search(event.target);
  });
  document.addEventListener("input", ({ target: { form } }) => {
    if (!form?.dataset.draft) return;
    const draft = fieldsOf(form).map((field) => [nameOf(field), isChoice(field) ? field.checked : field.value]);
    localStorage.setItem(DRAFTS + form.dataset.draft, JSON.stringify({ ...Object.fromEntries(draft), stamp: form.elements.stamp?.value }));
  });
  document.addEventListener("change", ({ target }) => {
    if (target.matches(".picker input")) one(".picked", target.form).textContent = [...target.files].map(({ name }) => name).join(", ");
  });
  document.addEventListener("submit", (event) => {
    const form = event.target, tab = form.closest(".team");
    if (!tab) return;
    event.preventDefault();
    if ("find" in form.dataset) show(tab.dataset.tab, { query: `?${new URLSearchParams(new FormData(form))}` });
    else post(form, event.submitter ?? one("button", form));
  });
})();
