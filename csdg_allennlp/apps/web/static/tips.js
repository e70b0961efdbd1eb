// One tooltip explains whichever tag, type or label is pointed at, tapped or focused.
import { inLanguage } from "./phrases.js";

const tip = document.getElementById("tip");
let meanings = {};
let explained = null;

export function setMeanings(latest) {
  meanings = latest;
  explain(null);
}

function explain(element) {
  explained?.removeAttribute("aria-describedby");
  explained = element;
  tip.hidden = !element;
  if (!element) return;
  const { term } = element.dataset;
  tip.textContent = `${term.slice(term.indexOf(":") + 1)} · ${inLanguage(meanings[term])}`;
  element.setAttribute("aria-describedby", "tip");
  const box = element.getBoundingClientRect();
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${scrollX + Math.max(8, Math.min(box.left, room))}px`;
  tip.style.top = `${scrollY + box.bottom + 6}px`;
}

for (const type of ["mouseover", "click", "focusin"]) {
  document.addEventListener(type, ({ target }) => {
    if (target === tip) return;
    // Scrolling to a focused term moves the page under a resting mouse.
    const focused = type === "mouseover" ? document.activeElement.closest("[data-term]:focus-visible") : null;
    explain(target.closest("[data-term]") ?? focused);
  });
}
document.addEventListener("keydown", ({ key }) => key === "Escape" && explain(null));

// Tab stops once at each term of a sentence, however often it occurs.
export function addTabStops(container) {
  const seen = new Set();
  for (const element of container.querySelectorAll("[data-term]")) {
    element.setAttribute("tabindex", seen.has(element.dataset.term) ? "-1" : "0");
    seen.add(element.dataset.term);
  }
}
