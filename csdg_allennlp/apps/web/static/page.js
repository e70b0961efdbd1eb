// The form: its text and choices, the request, and the results that are kept until better come.
import { language, phrase } from "./phrases.js";
import { save } from "./saving.js";
import { drawSentence } from "./sentence.js";
import { setMeanings } from "./tips.js";

// The server takes 100,000 bytes, and a Chinese character has three.
const MOST_CHARACTERS = 30000;
const MOST_BYTES = 100000;
const SLOW_MS = 8000;
const GIVE_UP_MS = 120000;
const FILE_NAMES = { conllu: "graphs.conllu", json: "graphs.json", roles: "roles.csv" };

const byId = (id) => document.getElementById(id);
const downloads = document.querySelectorAll("[data-output]");
let shownFiles = null;
let running = null;

class Refusal extends Error {}

function say(message, isError = false) {
  byId("status").textContent = message;
  byId("status").className = isError ? "error" : "";
}

function requestBody(text) {
  const body = JSON.stringify({ text: text.toWellFormed?.() ?? text });
  const length = [...text].length;
  const limit = Math.min(MOST_CHARACTERS, Math.floor((length * MOST_BYTES) / new Blob([body]).size));
  if (!text.trim()) throw new Refusal(phrase("empty"));
  if (length > limit) throw new Refusal(phrase("tooLong", length, limit));
  return body;
}

async function request(signal) {
  const query = new URLSearchParams({
    output: "page",
    input: byId("words").checked ? "words" : "text",
    join_lines: byId("join").checked,
  });
  const body = requestBody(byId("text").value);
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/parse?${query}`, { method: "POST", headers, body, signal });
  if (response.status === 503) throw new Refusal(phrase("busy"));
  const answer = await response.json();
  if (!response.ok) throw new Refusal(phrase("refused", answer.detail));
  return answer;
}

function show({ sentences, meanings, files }) {
  setMeanings(meanings);
  byId("graphs").replaceChildren(...sentences.map(drawSentence));
  byId("key").hidden = false;
  shownFiles = files;
  for (const button of downloads) button.disabled = false;
  say(sentences.length === 1 ? phrase("one") : phrase("many", sentences.length));
}

function setRunning(controller) {
  running = controller;
  // Not `disabled`, which would take the focus away.
  byId("parse").setAttribute("aria-disabled", Boolean(running));
  if (!running && document.activeElement === byId("cancel")) byId("parse").focus();
  byId("cancel").hidden = !running;
}

async function parse(event) {
  event.preventDefault();
  if (running) return;
  setRunning(new AbortController());
  say(phrase("parsing"));
  const timers = [setTimeout(() => say(phrase("slow")), SLOW_MS), setTimeout(() => running.abort(), GIVE_UP_MS)];
  try {
    show(await request(running.signal));
  } catch (error) {
    const message = error instanceof Refusal ? error.message : phrase("unreachable");
    say(shownFiles ? `${message} ${phrase("kept")}` : message, true);
  }
  timers.forEach(clearTimeout);
  setRunning(null);
}

// The choice, if any, that the text seems to call for.
function likelyChoice(text) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  if (5 * count(/\p{Script=Han}[ \t\u3000]+(?=\S)/gu) > count(/\p{Script=Han}/gu) && count(/\S[ \t\u3000]+(?=\S)/g) > 1) {
    return "words";
  }
  return count(/[\p{Script=Han}，、] *\n *(?=\p{Script=Han})/gu) && count(/[。！？]/g) ? "join" : null;
}

function formChanged() {
  const state = { text: byId("text").value, words: byId("words").checked, join: byId("join").checked };
  const choice = likelyChoice(state.text);
  byId("join").disabled = state.words;
  byId("hint").hidden = !choice || state.words || state[choice];
  if (choice) {
    byId("hint").firstElementChild.textContent = phrase(`${choice}Hint`);
    Object.assign(byId("accept"), { textContent: phrase(`${choice}Accept`), value: choice });
  }
  withStorage((storage) => storage.setItem("form", JSON.stringify(state)));
}

// The tab's own storage, so that the text outlasts a reload but stays on no shared machine.
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null; // it is switched off or full
  }
}

document.documentElement.lang = language;
for (const element of document.querySelectorAll("[data-say]")) element.textContent = phrase(element.dataset.say);
const stored = withStorage((storage) => JSON.parse(storage.getItem("form")));
if (stored) {
  byId("text").value = stored.text;
  for (const name of ["words", "join"]) byId(name).checked = stored[name];
}
formChanged();

byId("form").addEventListener("input", formChanged);
byId("form").addEventListener("submit", parse);
byId("cancel").addEventListener("click", () => running?.abort(new Refusal(phrase("cancelled"))));
byId("accept").addEventListener("click", () => {
  byId(byId("accept").value).checked = true;
  formChanged();
  byId("parse").focus();
  byId("form").requestSubmit();
});
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("form").requestSubmit();
});
for (const button of downloads) {
  button.addEventListener("click", () => save(shownFiles[button.dataset.output], FILE_NAMES[button.dataset.output]));
}
