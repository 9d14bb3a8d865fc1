// Plays the Java gateway's part: one WebSocket for each turn, and tool calls answered from the samples.
import { add, composer, converse, scrollDown, sessionId, words } from "./dialogue.js";

async function post(url, body) {
  const headers = { "X-CSRFToken": composer.elements.csrfmiddlewaretoken.value };
  // A redirect would be to the sign-in page.
  const response = await fetch(url, { method: "POST", headers, body, redirect: "error" });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.text();
}

// A growing answer. The server turns its Markdown into safe HTML, one request at a time.
class Answer {
  #bubble = add("said assistant markdown");
  #text = "";
  #shown = "";
  drawn = Promise.resolve();

  append(text) {
    this.#text += text;
    this.drawn = this.drawn.then(() => this.#draw());
  }

  async #draw() {
    if (this.#shown === this.#text) return;
    this.#shown = this.#text;
    try {
      this.#bubble.innerHTML = await post(composer.dataset.markdownUrl, this.#shown);
    } catch {
      this.#bubble.textContent = this.#shown;
    }
    scrollDown();
  }
}

converse(async (content, signal) => {
  const socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/chat/${sessionId}`);
  const send = (frame) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify(frame));
  const tools = new Map();
  let answer = null;

  const ended = new Promise((resolve, reject) => {
    const handlers = {
      token: (frame) => (answer ??= new Answer()).append(frame.content),
      tool_call: (frame) =>
        post(composer.dataset.toolUrl, JSON.stringify(frame)).then(
          (result) => send({ type: "tool_result", tool_call_id: frame.tool_call_id, content: result }),
          reject,
        ),
      tool_start: (frame) => {
        answer = null;
        tools.set(frame.tool_call_id, add("progress running", words.tools[frame.tool_name] ?? frame.tool_name));
      },
      tool_end: (frame) => tools.get(frame.tool_call_id)?.classList.replace("running", "finished"),
      agent_finish: resolve,
      error: () => resolve(add("cause failed", words.failed)),
    };
    socket.onopen = () => send({ type: "user_message", messages: [{ role: "user", content }] });
    socket.onmessage = (message) => {
      const frame = JSON.parse(message.data);
      handlers[frame.type]?.(frame);
    };
    socket.onclose = reject;
    signal.onabort = resolve;
  });

  try {
    await ended;
  } finally {
    send({ type: "cancel" });
    socket.close();
    for (const tool of tools.values()) tool.classList.remove("running");
    await answer?.drawn;
  }
});
