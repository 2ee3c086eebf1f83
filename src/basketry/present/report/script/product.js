// The items that a search finds, and the panel of one of them.
import { addressOf, cleared, visit } from "./address.js";
import { data, items, rowsWith, rules, words } from "./data.js";
import { byId, element, itemButton, replaceChildren, ruleButton, verdictTag } from "./dom.js";
import { sharingButtons } from "./sharing.js";
import { fill, listItems } from "./text.js";

const MOST_CHIPS = 12;
const MOST_LINES = 5;

const links = rules.filter((rule) => rule.is_link);

export function openProduct(item) {
  visit({ ...cleared(), product: item.name });
  byId("product").focus({ preventScroll: true });
  byId("rules").scrollIntoView();
}

const line = (title, ...text) => element("li", {}, element("h4", {}, title), element("p", {}, text));

function linkLine(side) {
  return (rule) => {
    const tag = rule.verdict === "likely" && [verdictTag(rule.verdict), ". "];
    return line(ruleButton(rule, listItems(rule[side])), tag, fill(words.link, rule));
  };
}

/** Return each list that an item's panel may have: its name in `words`, its rows, and their lines. */
function listsOf(item) {
  const isOnly = (side) => side.length === 1 && side[0] === item.position;
  const from = links.filter((rule) => isOnly(rule.left));
  const isAlike = (other) => other.theme && other.theme === item.theme && other !== item;
  const otherLine = (template, side) => (row) => line(itemButton(items[row[side]]), fill(template, row));
  return [
    ["switches", rowsWith("switches", "item", item), otherLine(words.switch, "other")],
    ["sells_it", links.filter((rule) => isOnly(rule.right) && rule.verdict !== "apart"), linkLine("antecedent")],
    ["it_sells", from.filter((rule) => rule.verdict !== "apart"), linkLine("consequent")],
    ["substitutes", from.filter((rule) => rule.verdict === "apart" && rule.likely_substitutes), linkLine("consequent")],
    ["apart", from.filter((rule) => rule.verdict === "apart" && !rule.likely_substitutes), linkLine("consequent")],
    ["bought_after", rowsWith("followUps", "item", item), otherLine(words.follow_up, "other")],
    ["bought_before", rowsWith("followUps", "other", item), otherLine(words.follow_up, "item")],
    ["theme", items.filter(isAlike), (other) => line(itemButton(other), fill(words.sales, other))],
  ].filter(([, rows]) => rows.length);
}

const column = ([name, rows, makeLine]) =>
  element(
    "div",
    { "data-list": name },
    element("h4", {}, words.lists[name]),
    element("ul", { class: "findings" }, rows.slice(0, MOST_LINES).map(makeLine)),
    rows.length > MOST_LINES && element("p", { class: "small" }, fill(words.more, { rest: rows.length - MOST_LINES })),
  );

function panelOf(item) {
  const known = words.item_facts.filter(([field]) => (item[field] ?? null) !== null);
  const facts = known.map(([, template]) => fill(template, item)).join(" ");
  const lists = listsOf(item);
  const hasLinks = lists.some(([name]) => name === "sells_it" || name === "it_sells");
  const lack = hasLinks ? "" : item.count < data.minCount ? words.too_rare : words.no_links;
  const columns = lists.map(column);
  const asText = (node) => [
    `${node.firstChild.textContent}:`,
    ...[...node.querySelectorAll("li")].map((li) => `- ${li.firstChild.textContent}: ${li.lastChild.textContent}`),
  ];
  return [
    element("h3", {}, item.shown),
    element("p", { class: "lead" }, facts, " ", lack),
    element("div", { class: "columns" }, columns),
    lists.length && element("p", { class: "small" }, words.no_cause),
    sharingButtons([item.shown, `${facts} ${lack}`.trim(), ...columns.flatMap(asText)], addressOf({ product: item.name })),
  ];
}

export function drawProducts({ found, product, isSearch }) {
  const others = found.filter((item) => item !== product);
  const rest = others.length - MOST_CHIPS;
  replaceChildren(
    byId("found"),
    isSearch && !found.length && words.no_item,
    others.slice(0, MOST_CHIPS).map((item) => itemButton(item, "plain")),
    rest > 0 && fill(words.more, { rest }),
  );
  byId("product").hidden = !product;
  replaceChildren(byId("product"), product && panelOf(product));
}
