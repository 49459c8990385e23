// Copies a command without its prompt, for the page and the widget.
function commandIn(code) {
  const lines = code.textContent.trimEnd().split("\n"), prompt = /^\s*(?:\(\S+\) )?(?:\S+@\S+)?\$ /;
  // In a transcript, what has no prompt is output, unless a backslash carries the command on.
  const isTranscript = code.querySelector(".language-console, .language-shell-session") && lines.some((line) => prompt.test(line));
  return lines.filter((line, n) => !isTranscript || prompt.test(line) || lines[n - 1]?.endsWith("\\"))
    .map((line) => line.replace(prompt, "")).join("\n");
}

async function copy(button) {
  const text = commandIn(button.parentElement.querySelector("pre, code"));
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else { // Over plain HTTP on another machine there is no clipboard object.
    const field = document.body.appendChild(Object.assign(document.createElement("textarea"), { value: text }));
    field.select();
    document.execCommand("copy");
    field.remove();
    button.focus();
  }
  button.classList.add("done");
  setTimeout(() => button.classList.remove("done"), 1500);
}
