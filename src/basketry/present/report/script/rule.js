// The dialog that shows the evidence for one rule.
import { NO_RULE, addressOf, amend, state, visit } from "./address.js";
import { data, findRule, itemNamed, items, words } from "./data.js";
import { byId, element, itemButton, replaceChildren, ruleButton, tile, verdictTag } from "./dom.js";
import { sharingButtons } from "./sharing.js";
import { fill, show, titleOf } from "./text.js";

const dialog = byId("detail");

const fieldsOf = (rule) => ({
  if: rule.antecedent.map((item) => item.name),
  then: rule.consequent.map((item) => item.name),
});

/** A rule that is opened from another takes its place, so that one Back closes the dialog. */
export const openRule = (rule) => (dialog.open ? amend : visit)(fieldsOf(rule));

function describe(rule) {
  const kept = rule.shorter_left?.map((position) => items[position]) ?? [];
  const shorter = {
    shorter_antecedent: kept,
    shorter_consequent: rule.shorter_right?.map((position) => items[position]),
    dropped: rule.antecedent.filter((item) => !kept.includes(item)),
  };
  return fill(data.sentences[rule.sentences], shorter, rule);
}

function twoByTwo(rule) {
  const { count: both, antecedent_count: left, consequent_count: right } = rule;
  const [headings, rowNames] = words.two_by_two.map((line) => line.map((template) => fill(template, rule)));
  const withRight = [both, right - both, right];
  const row = (total, n) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, rowNames[n]),
      [withRight[n], total - withRight[n], total].map((count) => element("td", {}, show(count, "count"))),
    );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, element("td", {}), headings.map((name) => element("th", { scope: "col" }, name)))),
    element("tbody", {}, [left, data.nBaskets - left, data.nBaskets].map(row)),
  );
}

function evidenceFor(rule) {
  const reverse = findRule(rule.consequent, rule.antecedent);
  const [title, sentences] = [titleOf(rule), describe(rule)];
  const { label, meaning } = data.verdicts[rule.verdict] ?? {};
  return [
    element("h2", { id: "detail-title" }, title),
    label && element("p", {}, verdictTag(rule.verdict), " · ", meaning),
    element("p", { id: "detail-words" }, sentences),
    element("div", { class: "tiles" }, data.figures.map(({ name, heading, format }) => tile(show(rule[name], format), heading))),
    twoByTwo(rule),
    element(
      "p",
      { class: "chips" },
      words.see_also,
      [...rule.antecedent, ...rule.consequent].map((item) => itemButton(item, "plain")),
      reverse && ruleButton(reverse, words.reverse, "plain"),
    ),
    sharingButtons([label ? `${title} (${label})` : title, sentences], addressOf(fieldsOf(rule))),
  ];
}

export function drawRule() {
  if (!state.has("if")) return dialog.close();
  const rule = findRule(...["if", "then"].map((side) => state.getAll(side).map(itemNamed)));
  replaceChildren(byId("detail-body"), rule ? evidenceFor(rule) : element("h2", { id: "detail-title" }, words.no_such_rule));
  if (dialog.open) dialog.querySelector("button").focus();
  else dialog.showModal();
}

dialog.addEventListener("close", () => {
  if (dialog.open || !state.has("if")) return;
  if (history.state?.depth) history.back();
  else amend(NO_RULE);
});
