// The pieces that the views are built of. Text reaches the page as text nodes, never as markup.
import { data } from "./data.js";

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter(Boolean);

/** Make an element. Lists of children are flattened, and empty ones are skipped. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...present(children));
  return node;
}

export const replaceChildren = (node, ...children) => node.replaceChildren(...present(children));

export const ruleButton = (rule, text, look = "link") =>
  element("button", { type: "button", class: look, "data-rule": rule.position }, text);

export const itemButton = (item, look = "link") =>
  element("button", { type: "button", class: look, "data-item": item.position }, item.shown);

export const verdictTag = (verdict) =>
  verdict && element("span", { class: `tag ${verdict}` }, data.verdicts[verdict].label);

export const tile = (value, caption) =>
  value && element("p", { class: "figure" }, element("b", {}, value), caption);
