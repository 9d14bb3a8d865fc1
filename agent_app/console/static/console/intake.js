// Plays the voice application's part, over the streaming /chat. The form fills from its formUpdate events.
import { add, converse, scrollDown, sessionId, words } from "./dialogue.js";

async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: ?(.*)\ndata: ?([^]*)$/) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}

function show(changes) {
  for (const cell of document.querySelectorAll(".changed")) cell.classList.remove("changed");
  for (const [id, value] of Object.entries(changes)) {
    const cell = document.getElementById(id);
    const text = typeof value === "boolean" ? words[value] : String(value ?? "–");
    if (cell && cell.textContent !== text) {
      cell.textContent = text;
      cell.classList.add("changed");
    }
  }
}

converse(async (text, signal) => {
  const body = JSON.stringify({ sessionId, text, stream: true, needFormUpdate: true });
  const response = await fetch("/chat", { method: "POST", body, signal });
  if (!response.ok) return add("cause failed", (await response.json()).msg);
  const changes = {};
  let reply = null;
  for await (const [name, data] of eventsOf(response)) {
    if (name === "stage_code") changes.stage = words.stages[data.nextStageCode];
    if (name === "text_delta") (reply ??= add("said assistant")).append(data.text);
    if (name === "formUpdate") for (const key in data) changes[`form-${key}`] = data[key];
    scrollDown();
    if (name === "error") return add("cause failed", `${data.msg}\n${words.failed}`);
    if (name === "done") return show(changes); // only now is any of it stored
  }
  throw new Error("The stream ended early");
});
