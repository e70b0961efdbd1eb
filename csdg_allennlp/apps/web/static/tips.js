// One tooltip explains whichever tag, type or label is pointed at, tapped or focused.
import { inLanguage, phrase } from "./phrases.js";

const tip = document.getElementById("tip");
let meanings = {};
let names = {};
let explained = null;

export function setTerms(latestMeanings, latestNames) {
  [meanings, names] = [latestMeanings, latestNames];
  explain(null);
}

// A term is `kind:name`. The server names and explains all but the page's own.
export function nameOf(term) {
  const name = term.slice(term.indexOf(":") + 1);
  return term.startsWith("own:") ? phrase(name) : (names[term] ?? name);
}

function describe(term) {
  const name = term.slice(term.indexOf(":") + 1);
  return term.startsWith("own:") ? phrase(`${name}Means`) : `${name} · ${inLanguage(meanings[term])}`;
}

function explain(element) {
  explained?.removeAttribute("aria-describedby");
  explained = element;
  tip.hidden = !element;
  if (!element) return;
  tip.textContent = describe(element.dataset.term);
  element.setAttribute("aria-describedby", "tip");
  place();
}

// Above the term, clear of the rows that come next, unless the window has no room there.
function place() {
  if (!explained) return;
  const box = explained.getBoundingClientRect();
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(box.left, room))}px`;
  const above = box.top - tip.offsetHeight - 6;
  const top = above >= 0 ? above : box.bottom + 6;
  tip.style.top = `${Math.max(0, Math.min(top, innerHeight - tip.offsetHeight))}px`;
}

for (const type of ["mouseover", "click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    // Scrolling to a focused term moves the page under a resting mouse.
    const focused = type === "mouseover" ? document.activeElement.closest("[data-term]:focus-visible") : null;
    explain(target.closest("[data-term]") ?? focused);
  });
}
document.addEventListener("scroll", place, true);
document.addEventListener("keydown", ({ key }) => key === "Escape" && explain(null));

// Tab stops once at each term of a sentence, however often it occurs.
export function addTabStops(container) {
  const seen = new Set();
  for (const element of container.querySelectorAll("[data-term]")) {
    element.setAttribute("tabindex", seen.has(element.dataset.term) ? "-1" : "0");
    seen.add(element.dataset.term);
  }
}
