// One sentence: its words, its events and its graph.
import { button, make, note, share, term } from "./elements.js";
import { phrase } from "./phrases.js";
import { save, savePng } from "./saving.js";
import { drawEvents, drawRoles } from "./tables.js";
import { addTabStops } from "./tips.js";

// Labels are drawn at 11 pixels, and stay above 9.
const SMALLEST_SCALE = 0.85;

function toggle(element) {
  const isPressed = element.getAttribute("aria-pressed") !== "true";
  element.setAttribute("aria-pressed", isPressed);
  return isPressed;
}

function drawGraph(graph, svg) {
  graph.innerHTML = svg; // the server escapes the text, and the page's policy forbids inline scripts
  graph.firstElementChild.removeAttribute("style");
  graph.firstElementChild.setAttribute("role", "group");
  for (const title of graph.querySelectorAll("title")) title.remove();
  graph.style.setProperty("--narrowest", `${SMALLEST_SCALE * graph.firstElementChild.getAttribute("width")}px`);
}

function scrollToWord(graph, id) {
  const [word, frame] = [graph.querySelector(`[data-word="${id}"]`), graph].map((one) => one.getBoundingClientRect());
  graph.scrollLeft += (word.left + word.right - frame.left - frame.right) / 2;
}

// A name of whole words is marked around their buttons, and any other on its own characters.
function markEntities(entities, words, buttons) {
  for (const entity of entities.toReversed()) {
    const inside = words.filter((word) => word.start < entity.end && entity.start < word.end);
    const own = inside.map((word) => buttons[word.id - 1]);
    if (inside[0]?.start === entity.start && inside.at(-1).end === entity.end) {
      const mark = make("mark", {});
      own[0].before(mark);
      mark.append(...own, term("entity", entity.type));
      continue;
    }
    inside.forEach((word, index) => {
      // Later names are marked already, so the button's first node holds this one's characters.
      const characters = [...own[index].firstChild.data];
      const [start, end] = [entity.start, entity.end].map((at) => Math.max(at - word.start, 0));
      const [before, name, after] = [[0, start], [start, end], [end]].map((part) => characters.slice(...part).join(""));
      own[index].firstChild.replaceWith(before, make("mark", {}, name), after);
    });
    own.at(-1)?.after(term("entity", entity.type));
  }
}

function describeWord(word, words) {
  const link = (id, arc) =>
    make("span", {}, id ? words[id - 1].form : phrase("root"), " ", term("label", arc.label), note(share(arc.confidence)));
  const line = (name, links) => make("p", {}, note(phrase(name)), " ", ...(links.length ? links : [phrase("none")]));
  const dependents = words.flatMap((other) =>
    other.heads.filter((arc) => arc.head === word.id).map((arc) => link(other.id, arc)),
  );
  return [
    make("p", {}, make("b", {}, word.form), " ", word.pos ? term("pos", word.pos) : ""),
    line("heads", word.heads.map((arc) => link(arc.head, arc))),
    line("dependents", dependents),
  ];
}

function drawWords({ words, entities }, number, graph, chosen) {
  const row = make("div", { class: "row words", role: "toolbar", "aria-label": phrase("sentenceWords", number) });
  const buttons = words.map((word) =>
    button(word.form, (own) => {
      const isChosen = toggle(own);
      for (const other of buttons) {
        other.tabIndex = other === own ? 0 : -1;
        if (other !== own) other.setAttribute("aria-pressed", false);
      }
      chosen.replaceChildren(...(isChosen ? describeWord(word, words) : []));
      addTabStops(chosen);
      // The panel sticks to the foot of the window, where it would cover a word.
      scrollBy(0, Math.max(0, Math.ceil(own.getBoundingClientRect().bottom + chosen.offsetHeight - innerHeight)));
      if (isChosen) scrollToWord(graph, word.id);
      for (const arc of graph.querySelectorAll("[data-arc]")) {
        arc.classList.toggle("faint", isChosen && !arc.dataset.arc.split(" ").includes(String(word.id)));
      }
    }),
  );
  buttons.forEach((own, index) => {
    own.tabIndex = index ? -1 : 0;
    own.setAttribute("aria-pressed", false);
    own.addEventListener("keydown", ({ key }) => buttons[index + { ArrowLeft: -1, ArrowRight: 1 }[key]]?.focus());
  });
  graph.addEventListener("click", ({ target }) => buttons[target.dataset.word - 1]?.click());
  row.append(...buttons);
  markEntities(entities, words, buttons);
  return row;
}

export function drawSentence(sentence, index) {
  const number = index + 1;
  const graph = make("div", { class: "graph" });
  const chosen = make("div", { class: "chosen", "aria-live": "polite" });
  let svg = sentence.svg;
  drawGraph(graph, svg);
  const hideNumbers = (own) => {
    svg = toggle(own) ? sentence.plainSvg : sentence.svg;
    drawGraph(graph, svg);
    addTabStops(figure);
  };
  const figure = make(
    "figure",
    {},
    make("figcaption", { lang: "zh" }, make("b", {}, `${number}. `), sentence.text),
    drawEvents(sentence),
    make("div", {}, drawWords(sentence, number, graph, chosen), chosen),
    make(
      "div",
      { class: "row tools" },
      button(phrase("fullSize"), (own) => graph.classList.toggle("full", toggle(own))),
      button(phrase("hideNumbers"), hideNumbers),
      button(phrase("saveSvg"), () => save(svg, `sentence-${number}.svg`)),
      button(phrase("savePng"), () => savePng(svg, `sentence-${number}.png`)),
    ),
    graph,
    drawRoles(sentence),
  );
  addTabStops(figure);
  return figure;
}
