// One sentence: its words, its graph and its frames. The user's text goes in as text nodes only.
import { phrase } from "./phrases.js";
import { save, savePng } from "./saving.js";
import { addTabStops } from "./tips.js";

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function button(text, onClick) {
  const element = make("button", { type: "button" }, text);
  element.addEventListener("click", () => onClick(element));
  return element;
}

const term = (kind, name) => make("span", { "data-term": `${kind}:${name}`, lang: "en" }, name);
const note = (text) => make("span", { class: "note" }, ` ${text}`);
const share = (confidence) => confidence?.toFixed(2) ?? "";

function toggle(element) {
  const isPressed = element.getAttribute("aria-pressed") !== "true";
  element.setAttribute("aria-pressed", isPressed);
  return isPressed;
}

function drawGraph(svg) {
  const graph = make("div", { class: "graph" });
  graph.innerHTML = svg; // the server escapes the text, and the page's policy forbids inline scripts
  graph.firstElementChild.removeAttribute("style");
  graph.firstElementChild.setAttribute("role", "group");
  for (const title of graph.querySelectorAll("title")) title.remove();
  return graph;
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
  for (const entity of entities) {
    const mark = make("mark", {});
    buttons[entity.words[0] - 1].before(mark);
    mark.append(...entity.words.map((id) => buttons[id - 1]), term("entity", entity.type));
  }
  return row;
}

function drawFrames({ words, frames }) {
  const form = (id) => words[id - 1].form;
  const bodies = frames.flatMap((frame) => {
    const rows = [
      ...frame.roles.map((role) => [role, role.text, role.inferred ? note(phrase("inferred")) : ""]),
      ...frame.relations.map((relation) => [relation, form(relation.predicate)]),
    ].map(([{ label, confidence }, ...text]) =>
      make("tr", {}, make("td", {}, term("label", label)), make("td", {}, ...text), make("td", {}, share(confidence))),
    );
    const modality = frame.modality === "fact" ? [] : [phrase(frame.modality)];
    const marks = [...frame.modals.map(form), ...modality, ...(frame.negated ? [phrase("negated")] : [])];
    rows[0]?.prepend(make("th", { rowspan: rows.length, scope: "rowgroup" }, form(frame.predicate), ...marks.map(note)));
    return rows.length ? [make("tbody", {}, ...rows)] : [];
  });
  const titles = ["predicate", "role", "phrase", "confidence"].map((name) => make("th", {}, phrase(name)));
  return bodies.length ? make("table", {}, make("thead", {}, make("tr", {}, ...titles)), ...bodies) : "";
}

export function drawSentence(sentence, index) {
  const number = index + 1;
  const graph = drawGraph(sentence.svg);
  const chosen = make("div", { class: "chosen", "aria-live": "polite" });
  const figure = make(
    "figure",
    {},
    make("figcaption", { lang: "zh" }, make("b", {}, `${number}. `), sentence.text),
    make("div", {}, drawWords(sentence, number, graph, chosen), chosen),
    make("div", { class: "views" }, graph, drawFrames(sentence)),
    make(
      "div",
      { class: "row tools" },
      button(phrase("fullSize"), (own) => graph.classList.toggle("full", toggle(own))),
      button(phrase("saveSvg"), () => save(sentence.svg, `sentence-${number}.svg`)),
      button(phrase("savePng"), () => savePng(sentence.svg, `sentence-${number}.png`)),
    ),
  );
  addTabStops(figure);
  return figure;
}
