// Draws the page from its address, and again whenever that changes.
import { cleared, onChange, state, visit } from "./address.js";
import { drawCharts } from "./charts.js";
import { items, rules } from "./data.js";
import { byId } from "./dom.js";
import { drawProducts, openProduct } from "./product.js";
import { drawRule, openRule } from "./rule.js";
import { select } from "./selection.js";
import { saveCsv } from "./sharing.js";
import { drawTable, setUpTable } from "./table.js";

let drawnFilters = null;

function draw() {
  // Opening or closing a rule leaves the rest as it is, and so the keyboard's focus too.
  const filters = String([...state].filter(([name]) => name !== "if" && name !== "then"));
  if (filters !== drawnFilters) {
    const selection = select();
    drawProducts(selection);
    drawTable(selection);
    drawnFilters = filters;
  }
  drawRule();
}

function goToSection(link) {
  const section = document.querySelector(link.hash);
  section.scrollIntoView();
  section.querySelector("input")?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const { rule, item, verdict } = event.target.closest("button")?.dataset ?? {};
  if (rule) openRule(rules[rule]);
  else if (item) openProduct(items[item]);
  else if (verdict) {
    visit({ ...cleared(), verdict });
    byId("rules").scrollIntoView();
  } else if (event.target.matches("nav a")) {
    // Following the link would wipe the state from the address.
    event.preventDefault();
    goToSection(event.target);
  }
});
byId("save").addEventListener("click", () => saveCsv(select().rules));

setUpTable();
onChange(draw);
draw();
if (drawnFilters) byId("rules").scrollIntoView();
performance.mark("searchable");
document.body.dataset.ready = "search";
await drawCharts();
document.body.dataset.ready = "all";
