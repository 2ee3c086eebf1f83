// The charts. Plotly is large, so it is unpacked once the rest of the page works.
import { data, findRule, itemNamed, rules, unpack } from "./data.js";
import { byId, element } from "./dom.js";
import { openProduct } from "./product.js";
import { openRule } from "./rule.js";

const PRINT_WIDTH = 680;
const QUIET_MILLISECONDS = 600;
const IS_TOUCH = matchMedia("(hover: none)").matches;
const CONFIG = {
  responsive: true,
  displaylogo: false,
  displayModeBar: IS_TOUCH ? false : "hover",
  modeBarButtons: [["resetScale2d", "toImage"]],
};

let lastInput = performance.now();
addEventListener("input", () => (lastInput = performance.now()));

/** Drawing holds up the page, so wait while someone is typing. */
async function pause() {
  do await new Promise((resume) => setTimeout(resume, 20));
  while (performance.now() - lastInput < QUIET_MILLISECONDS);
}

/** Open what a mark stands for: a rule by its position, or one or two of the chart's own items. */
function openMark(mark, chart) {
  if (typeof mark === "number") return openRule(rules[mark]);
  const [first, second] = mark.map((position) => itemNamed(chart.items[position]));
  if (!second) return openProduct(first);
  const rule = findRule([first], [second]) ?? findRule([second], [first]);
  if (rule) openRule(rule);
}

export async function drawCharts() {
  if (!byId("charts")) return;
  await pause();
  document.head.append(element("script", {}, await unpack("plotly")));
  for (const [name, chart] of Object.entries(data.charts)) {
    await pause();
    const place = byId(`chart-${name}`);
    // On a touch screen a drag should scroll the page.
    if (IS_TOUCH) chart.layout.dragmode = false;
    await Plotly.newPlot(place, chart.data, chart.layout, CONFIG);
    place.on("plotly_click", ({ points: [{ customdata }] }) => customdata !== undefined && openMark(customdata, chart));
    place.on("plotly_clickannotation", ({ index }) => openMark([index], chart));
  }
}

// For printing, scale each chart down. Drawing it narrower would make its labels overlap.
addEventListener("beforeprint", () => {
  for (const place of document.querySelectorAll(".chart")) {
    const width = Number(place.querySelector(".main-svg")?.getAttribute("width") ?? PRINT_WIDTH);
    place.style.setProperty("--width", `${width}px`);
    place.style.setProperty("--fit", Math.min(1, PRINT_WIDTH / width));
  }
});
