// Small parts of the page. The user's text goes in as text nodes only.
import { nameOf } from "./tips.js";

export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function button(text, onClick) {
  const element = make("button", { type: "button" }, text);
  element.addEventListener("click", () => onClick(element));
  return element;
}

export const term = (kind, name) => make("span", { "data-term": `${kind}:${name}` }, nameOf(`${kind}:${name}`));
export const note = (text) => make("span", { class: "note" }, ` ${text}`);
export const share = (confidence) => confidence?.toFixed(2) ?? "";
