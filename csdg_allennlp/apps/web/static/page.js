// The form: its text and choices, the request, and the results that are kept until better come.
import { language, phrase } from "./phrases.js";
import { save } from "./saving.js";
import { drawSentence } from "./sentence.js";
import { setTerms } from "./tips.js";

// The server takes 100,000 bytes, and a Chinese character has three.
const MOST_CHARACTERS = 30000;
const MOST_BYTES = 100000;
const SLOW_MS = 8000;
const GIVE_UP_MS = 120000;
const FILE_NAMES = { conllu: "graphs.conllu", json: "graphs.json", events: "events.csv", roles: "roles.csv" };

const byId = (id) => document.getElementById(id);
const downloads = document.querySelectorAll("[data-output]");
let shownFiles = null;
let shownForm = null;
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

function formState() {
  return { text: byId("text").value, words: byId("words").checked, join: byId("join").checked };
}

async function request(form, signal) {
  const input = form.words ? "words" : "text";
  const query = new URLSearchParams({ output: "page", input, join_lines: form.join, language });
  const body = requestBody(form.text);
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`api/parse?${query}`, { method: "POST", headers, body, signal });
  if (response.status === 503) throw new Refusal(phrase("busy"));
  if (response.status >= 500) throw new Refusal(phrase("failed"));
  const answer = await response.json();
  if (!response.ok) {
    throw new Refusal(phrase(/the sentence has/.test(answer.detail) ? "sentenceTooLong" : "refused", answer.detail));
  }
  if (!answer.sentences.length) throw new Refusal(phrase("empty"));
  return answer;
}

function show({ sentences, meanings, names, files }, form) {
  setTerms(meanings, names);
  byId("graphs").replaceChildren(...sentences.map(drawSentence));
  byId("key").hidden = false;
  [shownFiles, shownForm] = [files, form];
  formChanged();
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

async function parse(form) {
  if (running) return;
  setRunning(new AbortController());
  say(phrase("parsing"));
  const timers = [setTimeout(() => say(phrase("slow")), SLOW_MS), setTimeout(() => running.abort(), GIVE_UP_MS)];
  try {
    show(await request(form, running.signal), form);
  } catch (error) {
    const message = error instanceof Refusal ? error.message : phrase("unreachable");
    say(shownFiles ? `${message} ${phrase("kept")}` : message, true);
  }
  timers.forEach(clearTimeout);
  setRunning(null);
}

// The choice, if any, that the text seems to call for.
function likelyChoice({ text, words, join }) {
  const count = (pattern) => text.match(pattern)?.length ?? 0;
  if (words) return count(/\p{Script=Han}{5}/gu) && !count(/\S[ \t\u3000]+\S/g) ? "spaces" : null;
  if (5 * count(/\p{Script=Han}[ \t\u3000]+(?=\S)/gu) > count(/\p{Script=Han}/gu) && count(/\S[ \t\u3000]+(?=\S)/g) > 1) {
    return "words";
  }
  return !join && count(/[\p{Script=Han}，、] *\n *(?=\p{Script=Han})/gu) && count(/[。！？]/g) ? "join" : null;
}

function formChanged() {
  const state = formState();
  const choice = likelyChoice(state);
  byId("join").disabled = state.words;
  byId("hint").hidden = !choice;
  byId("stale").hidden = !shownForm || JSON.stringify(shownForm) === JSON.stringify(state);
  if (choice) {
    byId("hint").firstElementChild.textContent = phrase(`${choice}Hint`);
    Object.assign(byId("accept"), { textContent: phrase(`${choice}Accept`), value: choice });
  }
  withStorage((storage) => storage.setItem("form", JSON.stringify({ ...state, shownForm })));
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
// Results may be too large to store, so after Back or a reload their text is parsed again.
if (stored?.shownForm) parse(stored.shownForm);

byId("form").addEventListener("input", formChanged);
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  parse(formState());
});
byId("cancel").addEventListener("click", () => running?.abort(new Refusal(phrase("cancelled"))));
byId("accept").addEventListener("click", () => {
  const choice = byId("accept").value;
  byId(choice === "spaces" ? "words" : choice).checked = choice !== "spaces";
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
