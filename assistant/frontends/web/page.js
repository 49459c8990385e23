// What the chat and the team's tabs share.
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const say = (key) => JSON.parse(one(".masthead").dataset.words)[key];

// Addresses are relative, so that the page works under any path.
async function request(address, options) {
  try {
    const response = await fetch(address, options);
    if (response.ok || response.headers.get("Content-Type")?.includes("json")) return response;
    // Any other failure is a proxy's own page.
    return Response.json({ error: say(response.status === 413 ? "TooLargeError" : "offline") }, { status: 502 });
  } catch {
    return Response.json({ error: say("offline") }, { status: 502 });
  }
}

function complain(place, text) {
  one(":scope > .problem", place)?.remove();
  if (!text) return;
  const line = Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent: text });
  place.append(line);
}

function onClick(actions) {
  document.addEventListener("click", (event) => {
    for (const [selector, act] of Object.entries(actions)) {
      const target = event.target.closest(selector);
      if (target) act(target, event);
    }
  });
}

onClick({ ".copy, .copy-inline": copy });
