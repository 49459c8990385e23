// The visitor's conversations, kept in their browser. Each has a key of its own, and an exchange is
// merged into what is stored now, so that two tabs never overwrite each other.
const conversations = (() => {
  const PREFIX = "support-assistant/conversation/", CURRENT = "support-assistant/current";
  const VERSION = 2, MOST = 50, EXCHANGES = 30;

  function read(id) {
    try {
      const found = JSON.parse(localStorage.getItem(PREFIX + id));
      return found?.version === VERSION ? found : null;
    } catch {
      return null;
    }
  }

  const list = () => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))
    .map((key) => read(key.slice(PREFIX.length))).filter(Boolean).sort((a, b) => b.updated - a.updated);
  const remove = (id) => localStorage.removeItem(PREFIX + id);

  function write(conversation) {
    const older = list().filter(({ id }) => id !== conversation.id);
    older.splice(MOST - 1).forEach(({ id }) => remove(id));
    for (;;) {
      try {
        return localStorage.setItem(PREFIX + conversation.id, JSON.stringify(conversation));
      } catch { // The browser's room is used up: the oldest makes way.
        if (!older.length) return;
        remove(older.pop().id);
      }
    }
  }

  function choose(id = Date.now().toString(36) + Math.random().toString(36).slice(2)) {
    sessionStorage.setItem(CURRENT, id);
    return id;
  }

  function current() {
    const id = sessionStorage.getItem(CURRENT) ?? choose(list()[0]?.id);
    return read(id) ?? { version: VERSION, id, updated: Date.now(), exchanges: [], ratings: {} };
  }

  // An answer that arrives after its conversation was deleted must not bring it back.
  function keep(id, exchange) {
    const conversation = id === current().id ? current() : read(id);
    if (!conversation) return;
    const { exchanges } = conversation, at = exchanges.findIndex((other) => other.id === exchange.id);
    exchanges[at < 0 ? exchanges.length : at] = exchange;
    write({ ...conversation, updated: Date.now(), exchanges: exchanges.slice(-EXCHANGES) });
  }

  function rate(answer, rating) {
    const conversation = current();
    conversation.ratings[answer] = { ...conversation.ratings[answer], ...rating };
    if (conversation.exchanges.length) write(conversation);
  }

  const isCurrent = (key) => key === PREFIX + current().id;
  return { list, current, choose, remove, keep, rate, isCurrent };
})();
