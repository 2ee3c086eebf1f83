// The table of rules, with its count, its pager and its form.
import { amend, cleared, state, visit } from "./address.js";
import { data, words } from "./data.js";
import { byId, element, replaceChildren, ruleButton, verdictTag } from "./dom.js";
import { fill, show, titleOf } from "./text.js";

const PAGE_ROWS = 25;
/** The figures that a phone has room for. */
const MAIN_FIGURES = ["count", "confidence", "lift"];

const columns = [
  { name: "rule", heading: words.rule, cell: (rule) => ruleButton(rule, titleOf(rule)) },
  ...data.figures.filter((figure) => !figure.isDetail).map(({ name, heading, format }) => ({
    name,
    heading,
    isFigure: true,
    look: MAIN_FIGURES.includes(name) ? "" : "minor",
    cell: (rule) => show(rule[name], format),
  })),
  ...(data.rules.verdict?.[0]
    ? [{ name: "verdict", heading: words.verdict, look: "verdict", cell: (rule) => verdictTag(rule.verdict) }]
    : []),
];
const form = byId("filters");
let page = 1;
let nPages = 1;

function makeHeading({ name, heading, isFigure, look = "" }) {
  const button = element("button", { type: "button" }, heading);
  const [first, second] = isFigure ? [`-${name}`, name] : [name, `-${name}`];
  button.addEventListener("click", () => amend({ sort: state.get("sort") === first ? second : first, page: "" }));
  return element("th", { scope: "col", class: look, "data-column": name }, button);
}

function turnPage(step) {
  if (page + step < 1 || page + step > nPages) return;
  visit({ page: page + step });
  byId("results").scrollIntoView();
}

export function setUpTable() {
  replaceChildren(byId("rule-table").tHead.rows[0], columns.map(makeHeading));
  form.addEventListener("input", ({ target }) =>
    amend({ [target.name]: target.value, page: "", ...(target.name === "search" && { product: [] }) }),
  );
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => visit(cleared()));
  byId("previous").addEventListener("click", () => turnPage(-1));
  byId("next").addEventListener("click", () => turnPage(1));
}

function drawForm() {
  for (const field of form.querySelectorAll("[name]")) {
    const value = (field.name === "search" && state.get("product")) || state.get(field.name) || "";
    // Writing the same value again would move the caret.
    if (field.value !== value) field.value = value;
  }
  for (const heading of byId("rule-table").tHead.rows[0].cells) {
    const order = { [heading.dataset.column]: "ascending", [`-${heading.dataset.column}`]: "descending" };
    heading.setAttribute("aria-sort", order[state.get("sort")] ?? "none");
  }
}

/** `total` is how many rules of the whole search match, or null if that is not known. */
function describeMatches(held, total, first, last) {
  const said = [];
  if (total > held) said.push(words.held_of);
  else said.push(held ? words.matches : total === 0 ? words.no_match : words.no_match_here);
  if (total === null) said.push(words.maybe_more);
  if (held > PAGE_ROWS) said.push(words.showing);
  return fill(said.join(" "), { held, total, first, last });
}

export function drawTable({ rules, total }) {
  drawForm();
  nPages = Math.max(1, Math.ceil(rules.length / PAGE_ROWS));
  page = Math.min(Math.max(1, Math.floor(state.get("page")) || 1), nPages);
  const start = (page - 1) * PAGE_ROWS;
  const shown = rules.slice(start, start + PAGE_ROWS);
  const row = (rule) =>
    element("tr", {}, columns.map(({ look = "", cell }) => element("td", { class: look }, cell(rule))));
  replaceChildren(byId("rule-table").tBodies[0], shown.map(row));
  byId("rule-table").hidden = byId("save").hidden = !rules.length;
  byId("status").textContent = describeMatches(rules.length, total, start + 1, start + shown.length);
  byId("pager").hidden = nPages === 1;
  byId("page").textContent = fill(words.page, { page, n_pages: nPages });
  // The `disabled` attribute would make the button lose the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", page === 1);
  byId("next").setAttribute("aria-disabled", page === nPages);
}
