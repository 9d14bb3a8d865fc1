// What both playgrounds share: the transcript and the box to type in.
export const words = JSON.parse(document.getElementById("words").textContent);
export const sessionId = document.getElementById("session-id").textContent;
export const composer = document.getElementById("composer");
const dialogue = document.getElementById("dialogue");
const { text, send, stop } = composer.elements;

export function scrollDown() {
  dialogue.scrollTop = dialogue.scrollHeight;
}

export function add(className, content = "") {
  const line = Object.assign(document.createElement("div"), { className, textContent: content });
  dialogue.querySelector(".empty")?.remove();
  dialogue.append(line);
  scrollDown();
  return line;
}

// `takeTurn(text, signal)` resolves when the turn has ended. The stop button aborts the signal.
export function converse(takeTurn) {
  let running = null;

  function setRunning(controller) {
    running = controller;
    send.hidden = Boolean(running);
    stop.hidden = !running;
    dialogue.ariaBusy = String(Boolean(running));
  }

  async function say(said) {
    setRunning(new AbortController());
    add("said user", said);
    try {
      await takeTurn(said, running.signal);
    } catch (error) {
      if (!running.signal.aborted) add("cause failed", words.lost);
    }
    if (running.signal.aborted) add("cause cancelled", words.stopped);
    setRunning(null);
    document.getElementById("record")?.removeAttribute("hidden");
    text.focus();
  }

  composer.addEventListener("submit", (event) => {
    event.preventDefault();
    if (running || !text.value.trim()) return;
    say(text.value);
    text.value = "";
  });
  stop.addEventListener("click", () => running.abort());
  for (const example of document.querySelectorAll("[data-say]")) {
    example.addEventListener("click", () => running || say(example.dataset.say || example.textContent));
  }
}
