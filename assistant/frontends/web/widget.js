// One script tag gives a docs site a button and a panel. A shadow root keeps the two apart.
const script = document.currentScript, STORED = `support-assistant/widget/1/${script.src}`;
const language = (script.dataset.lang || document.documentElement.lang || navigator.language).startsWith("zh") ? "zh" : "en";
const say = WORDS[language];

function made(tag, fields = {}, ...children) {
  const element = Object.assign(document.createElement(tag), fields);
  element.append(...children);
  return element;
}

// The conversation goes along from page to page, where the site lets it be stored.
let state = { isOpen: "open" in script.dataset, draft: "", exchanges: [] }, asking = null;
try { state = JSON.parse(sessionStorage.getItem(STORED)) ?? state; } catch { /* It starts afresh. */ }
function store() {
  try { sessionStorage.setItem(STORED, JSON.stringify(state)); } catch { /* It lasts for this page. */ }
}

const log = made("div", { className: "log", role: "log" });
const problem = made("p", { className: "problem", role: "alert" });
const box = made("textarea", { rows: 2, placeholder: say.widget_placeholder, ariaLabel: say.widget_placeholder, value: state.draft });
const form = made("form", {}, box, made("button", { className: "send" }, say.send));
const title = script.dataset.title || say.name;
const panel = made("section", { className: "panel", role: "dialog", ariaLabel: title },
  made("header", {}, made("b", {}, title), made("button", { className: "clear" }, say.clear), made("button", { className: "shut", ariaLabel: say.close }, "×")),
  log, problem, form);
const launcher = made("button", { className: "launcher" }, say.open_widget);

function draw() {
  panel.hidden = !state.isOpen;
  launcher.hidden = state.isOpen;
  log.replaceChildren(...state.exchanges.flatMap(({ question, html, helpful }) => {
    const reply = made("article", { className: "reply" });
    if (html) reply.innerHTML = html; // The server has escaped all text in it.
    else reply.textContent = asking ? say.searching : say.offline;
    reply.querySelector(`[data-helpful="${helpful}"]`)?.setAttribute("aria-pressed", true);
    return [made("p", { className: "asked" }, question), reply];
  }));
  log.scrollTop = ([...log.querySelectorAll(".asked")].pop()?.offsetTop ?? 0) - 8;
  store();
}

function show(isOpen) {
  state.isOpen = isOpen;
  draw();
  (isOpen ? box : launcher).focus();
}

async function post(path, body, signal) {
  const headers = { "Content-Type": "application/json", "Accept-Language": language };
  const response = await fetch(new URL(path, script.src), { method: "POST", headers, body: JSON.stringify(body), credentials: "omit", signal });
  if (!response.ok) throw Object.assign(new Error(), { told: (await response.json()).error });
  return response;
}

async function* answersIn(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read; !(read = await reader.read()).done;) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) if (line.startsWith("data: ")) yield JSON.parse(line.slice(6));
  }
}

async function ask() {
  const exchange = { question: box.value.trim() };
  if (!exchange.question) return;
  const history = state.exchanges.filter(({ text }) => text).slice(-8)
    .flatMap(({ question, text }) => [{ role: "user", content: question.slice(-6000) }, { role: "assistant", content: text }]);
  asking?.abort(); // The model may still be writing the last answer. Its quote stays.
  const own = asking = new AbortController();
  state.exchanges = [...state.exchanges.slice(-19), exchange];
  state.draft = box.value = problem.textContent = "";
  draw();
  try {
    for await (const { text, html } of answersIn(await post("api/ask/stream", { question: exchange.question, history }, own.signal))) {
      Object.assign(exchange, { text, html });
      draw();
    }
  } catch (error) {
    if (!own.signal.aborted) problem.textContent = error.told ?? say.offline;
  }
  if (asking === own) asking = null;
  if (exchange.html || !state.exchanges.includes(exchange)) return;
  state.exchanges = state.exchanges.filter((other) => other !== exchange);
  state.draft = box.value = [exchange.question, box.value].filter(Boolean).join("\n");
  draw();
}

async function rate(button) {
  const helpful = button.dataset.helpful === "true", position = [...log.querySelectorAll(".reply")].indexOf(button.closest(".reply"));
  try {
    await post("api/feedback", { answer_id: button.parentElement.dataset.answer, helpful });
    state.exchanges[position].helpful = helpful;
    for (const each of button.parentElement.children) each.setAttribute("aria-pressed", each === button);
    store();
  } catch (error) {
    problem.textContent = error.told ?? say.offline;
  }
}

const clicks = {
  ".launcher": () => show(true),
  ".shut": () => show(false),
  ".clear": () => { state.exchanges = []; asking?.abort(); draw(); },
  ".copy, .copy-inline": copy,
  "[data-helpful]": rate,
  "[data-cite]": (mark) => {
    const passage = mark.closest(".reply").querySelector(`[data-passage="${mark.dataset.cite}"]`);
    passage.open = true;
    passage.scrollIntoView({ block: "nearest" });
  },
};
const host = made("div", { id: "support-assistant-widget", lang: language }), root = host.attachShadow({ mode: "open" });
const sheet = new CSSStyleSheet(); // Unlike a style element, this needs nothing of the site's security policy.
sheet.replaceSync(STYLE);
root.adoptedStyleSheets = [sheet];
root.append(launcher, panel);
root.addEventListener("click", ({ target }) => {
  for (const [selector, act] of Object.entries(clicks)) if (target.closest(selector)) act(target.closest(selector));
});
root.addEventListener("keydown", (event) => {
  event.stopPropagation(); // A docs site has shortcuts on letters and on the slash.
  if (event.key === "Escape") show(false);
  if (event.target === box && event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
    event.preventDefault();
    ask();
  }
});
box.addEventListener("input", () => { state.draft = box.value; store(); });
form.addEventListener("submit", (event) => { event.preventDefault(); ask(); });

function start() {
  if (document.getElementById(host.id)) return;
  document.body.append(host);
  draw();
}
if (document.body) start();
else addEventListener("DOMContentLoaded", start);
