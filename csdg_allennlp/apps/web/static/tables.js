// A sentence's events, and all their roles.
import { make, note, share, term } from "./elements.js";
import { phrase } from "./phrases.js";

const EVENT_COLUMNS = "subject predicate object status time place amount condition cause purpose confidence".split(" ");

function eventCell(event, name) {
  const cell = make("td", { "data-title": phrase(name) });
  if (name === "status") {
    cell.classList.add(name, event.negated ? "negated" : event.modality === "fact" ? "stated" : "unsure");
    cell.append(term("own", event.modality + (event.negated ? "Not" : "")));
  } else if (event[name] !== null) {
    cell.append(name === "confidence" ? share(event[name]) : name === "predicate" ? make("b", {}, event[name]) : event[name]);
  }
  return cell;
}

export function drawEvents({ events }) {
  const names = EVENT_COLUMNS.filter((name) => events.some((event) => event[name] !== null));
  const head = make("thead", {}, make("tr", {}, ...names.map((name) => make("th", {}, phrase(name)))));
  const rows = events.map((event) => make("tr", {}, ...names.map((name) => eventCell(event, name))));
  return rows.length ? make("div", { class: "events" }, make("table", {}, head, make("tbody", {}, ...rows))) : "";
}

export function drawRoles({ words, frames }) {
  const form = (id) => words[id - 1].form;
  const bodies = frames.flatMap((frame) => {
    const rows = [
      ...frame.roles.map((role) => [role, role.text, ...(role.inferred ? [" ", term("own", "inferred")] : [])]),
      ...frame.relations.map((relation) => [relation, form(relation.predicate)]),
    ].map(([{ label, confidence }, ...text]) =>
      make("tr", {}, make("td", {}, term("label", label)), make("td", {}, ...text), make("td", {}, share(confidence))),
    );
    rows[0]?.prepend(make("th", { rowspan: rows.length, scope: "rowgroup" }, form(frame.predicate), ...frame.modals.map(form).map(note)));
    return rows.length ? [make("tbody", {}, ...rows)] : [];
  });
  const titles = ["predicate", "role", "phrase", "confidence"].map((name) => make("th", {}, phrase(name)));
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...titles)), ...bodies);
  return bodies.length ? make("details", {}, make("summary", {}, phrase("roles")), table) : "";
}
