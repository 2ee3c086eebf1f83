// Shows, filters and sorts. Every word and figure about a rule arrives ready-made in the data,
// and reaches the page as a text node, never as markup.
"use strict";

const PAGE_ROWS = 25;
const PRINT_WIDTH = 680;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const ruleAt = new Map(data.rules.map((rule) => [rule.row, rule]));
const itemAt = new Map(data.items.map((panel, position) => [panel.item, position]));
const figureAt = new Map(data.figures.map((figure, position) => [figure.name, position]));
const filters = byId("filters");
const view = { column: null, descending: true, page: 0, nPages: 1 };

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const ruleButton = (row, text) =>
  element("button", { type: "button", class: "rule", "data-row": row }, text);
const itemButton = (position, look) =>
  element("button", { type: "button", class: look, "data-item": position }, data.items[position].name);
const verdictTag = (verdict) =>
  element("span", { class: `tag ${verdict}` }, data.verdicts[verdict].phrase);

// The table

function makeColumns() {
  const figure = (position) => ({
    heading: data.figures[position].heading,
    look: ["confidence", "lift"].includes(data.figures[position].name) ? "" : "minor",
    key: (rule) => rule.values[position],
    show: ({ rule }) => rule.cells[position],
  });
  const columns = data.figures.map((_, position) => figure(position));
  const confidence = figureAt.get("confidence");
  columns.splice(confidence + 1, 0, {
    heading: "reverse",
    look: "minor",
    show: ({ mirror }) => mirror?.cells[confidence] ?? "",
  });
  columns.unshift({
    heading: "rule",
    key: (rule) => rule.title.toLowerCase(),
    startsAscending: true,
    show: ({ rule, mirror }) => ruleButton(rule.row, mirror ? rule.foldedTitle : rule.title),
  });
  if (data.rules[0].verdict) {
    const strongestFirst = Object.keys(data.verdicts);
    columns.push({
      heading: "verdict",
      look: "verdict",
      key: (rule) => strongestFirst.indexOf(rule.verdict),
      startsAscending: true,
      show: ({ rule }) => verdictTag(rule.verdict),
    });
  }
  return columns;
}

function matchingRules() {
  const asked = Object.fromEntries(new FormData(filters));
  const words = asked.search.toLowerCase().split(/\s+/).filter(Boolean);
  const item = data.items[asked.product]?.item;
  const floors = data.figures.flatMap(({ name, isShare }, position) =>
    // Moving the decimal point in the text keeps a rule that lies exactly on the threshold.
    asked[name] ? [[position, isShare ? Number(`${Number(asked[name])}e-2`) || 0 : Number(asked[name])]] : [],
  );
  return data.rules.filter((rule) => {
    const items = asked.side ? rule[asked.side] : [...rule.left, ...rule.right];
    const text = items.join("\n").toLowerCase();
    return (
      (item === undefined || items.includes(item)) &&
      words.every((word) => text.includes(word)) &&
      (!asked.verdict || rule.verdict === asked.verdict) &&
      floors.every(([position, floor]) => rule.values[position] >= floor)
    );
  });
}

function sortRules(rules) {
  if (!view.column) return rules;
  const sign = view.descending ? -1 : 1;
  return rules.sort((first, second) => {
    const [a, b] = [view.column.key(first), view.column.key(second)];
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * ((a > b) - (a < b));
  });
}

function foldMirrors(rules) {
  const lines = new Map();
  for (const rule of rules) {
    if (lines.has(rule.mirror)) lines.get(rule.mirror).mirror = rule;
    else lines.set(rule.row, { rule });
  }
  return [...lines.values()];
}

function drawTable(columns) {
  const rules = matchingRules();
  const lines = foldMirrors(sortRules(rules));
  view.nPages = Math.max(1, Math.ceil(lines.length / PAGE_ROWS));
  const shown = lines.slice(view.page * PAGE_ROWS, (view.page + 1) * PAGE_ROWS);
  const cell = (column, line) => element("td", { class: column.look ?? "" }, column.show(line));
  byId("rule-table").tBodies[0].replaceChildren(
    ...shown.map((line) => element("tr", {}, ...columns.map((column) => cell(column, line)))),
  );
  const matches = `${rules.length.toLocaleString("en")} ${rules.length === 1 ? "rule matches" : "rules match"}`;
  byId("status").textContent = rules.length
    ? `${matches}. Page ${view.page + 1} of ${view.nPages}.`
    : "No rule on this page matches.";
  // A button that is disabled outright would drop the keyboard's focus.
  byId("previous").setAttribute("aria-disabled", view.page === 0);
  byId("next").setAttribute("aria-disabled", view.page === view.nPages - 1);
}

function setUpTable() {
  const columns = makeColumns();
  const showPage = (page) => {
    view.page = Math.max(0, Math.min(page, view.nPages - 1));
    drawTable(columns);
  };
  const headings = columns.map((column) => {
    const heading = element("th", { scope: "col", class: column.look ?? "" });
    heading.append(column.key ? element("button", { type: "button" }, column.heading) : column.heading);
    heading.querySelector("button")?.addEventListener("click", () => {
      view.descending = view.column === column ? !view.descending : !column.startsAscending;
      view.column = column;
      clearSortMarks();
      heading.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
      showPage(0);
    });
    return heading;
  });
  const clearSortMarks = () => headings.forEach((heading) => heading.removeAttribute("aria-sort"));
  const refresh = () => {
    drawImpact(data.items[filters.elements.product.value]);
    showPage(0);
  };
  byId("rule-table").tHead.rows[0].append(...headings);
  data.items.forEach((panel, position) => filters.elements.product.add(new Option(panel.name, position)));
  filters.addEventListener("input", refresh);
  filters.addEventListener("submit", (event) => event.preventDefault());
  filters.addEventListener("reset", () => {
    view.column = null;
    clearSortMarks();
    setTimeout(refresh); // The fields are cleared only after this event.
  });
  byId("previous").addEventListener("click", () => showPage(view.page - 1));
  byId("next").addEventListener("click", () => showPage(view.page + 1));
  refresh();
}

// One rule, one item

function openRule(rule) {
  const [headings, ...counts] = rule.counts;
  const countRow = ([name, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((n) => element("td", {}, n)));
  const tiles = data.figures.flatMap(({ heading }, position) =>
    rule.cells[position] ? element("p", { class: "figure" }, element("b", {}, rule.cells[position]), heading) : [],
  );
  const items = [...rule.left, ...rule.right].filter((item) => itemAt.has(item));
  const parts = [
    element("h2", { id: "detail-title" }, rule.title),
    rule.verdict && element("p", {}, verdictTag(rule.verdict), " · ", data.verdicts[rule.verdict].meaning),
    element("p", {}, rule.words),
    element("div", { class: "tiles" }, ...tiles),
    element(
      "table",
      {},
      element("thead", {}, element("tr", {}, ...headings.map((name) => element("th", { scope: "col" }, name)))),
      element("tbody", {}, ...counts.map(countRow)),
    ),
    items.length &&
      element("p", { class: "chips" }, "Impact of", ...items.map((item) => itemButton(itemAt.get(item), "plain"))),
  ];
  byId("detail-body").replaceChildren(...parts.filter(Boolean));
  byId("detail").showModal();
}

function drawImpact(panel) {
  byId("impact").hidden = !panel;
  if (!panel) return;
  const line = ({ title, item, text }) => {
    const name = itemAt.has(item) ? itemButton(itemAt.get(item), "rule") : title;
    return element("li", {}, element("h4", {}, name), element("p", {}, text));
  };
  const column = ({ heading, lines, note }) =>
    element(
      "div",
      {},
      element("h4", {}, heading),
      element("ul", { class: "findings" }, ...lines.map(line)),
      element("p", { class: "small" }, note),
    );
  byId("impact").replaceChildren(
    element("h3", {}, panel.name),
    ...panel.words.map((sentence) => element("p", { class: "lead" }, sentence)),
    element("div", { class: "columns" }, ...panel.sections.map(column)),
  );
}

function chooseItem(position) {
  byId("detail").close();
  filters.reset();
  filters.elements.product.value = position;
  drawImpact(data.items[position]);
  byId("impact").focus({ preventScroll: true });
  filters.scrollIntoView();
}

// The charts

async function drawCharts() {
  for (const [name, chart] of Object.entries(data.charts)) {
    const place = byId(`chart-${name}`);
    // On a touch screen a drag should scroll the page.
    if (matchMedia("(pointer: coarse)").matches) chart.layout.dragmode = false;
    await Plotly.newPlot(place, chart.data, chart.layout, {
      responsive: true,
      displaylogo: false,
      modeBarButtons: [["resetScale2d", "toImage"]],
    });
    place.on("plotly_click", ({ points }) => {
      const rule = ruleAt.get(points[0].customdata);
      if (rule) openRule(rule);
    });
    await new Promise((resume) => setTimeout(resume));
  }
  document.body.dataset.ready = "true";
}

// Shrinking a chart whole keeps its labels clear of each other, as drawing it narrower would not.
function fitChartsToPaper() {
  for (const place of document.querySelectorAll(".chart")) {
    const width = Number(place.querySelector(".main-svg")?.getAttribute("width") ?? PRINT_WIDTH);
    place.style.setProperty("--width", `${width}px`);
    place.style.setProperty("--fit", Math.min(1, PRINT_WIDTH / width));
  }
}

if (filters) setUpTable();
document.addEventListener("click", ({ target }) => {
  const { row, item } = target.dataset;
  if (row !== undefined) openRule(ruleAt.get(Number(row)));
  else if (item !== undefined) chooseItem(item);
});
addEventListener("DOMContentLoaded", drawCharts);
addEventListener("beforeprint", fitChartsToPaper);
