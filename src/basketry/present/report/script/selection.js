// The items and the rules that the state of the page asks for.
import { state } from "./address.js";
import { data, itemNamed, items, listedRules } from "./data.js";
import { itemsOf, readQuery } from "./search.js";
import { titleOf } from "./text.js";

const [UNFIT, FITTING, EXACT] = [0, 1, 2];
const STRONGEST_FIRST = Object.keys(data.verdicts);
const SORT_KEYS = new Map([
  ...data.figures.map(({ name }) => [name, (rule) => rule[name]]),
  ["rule", (rule) => titleOf(rule).toLowerCase()],
  ["verdict", (rule) => STRONGEST_FIRST.indexOf(rule.verdict)],
]);
const sorted = new Map();

/** Return the rules sorted as in "lift" or "-count", with blank figures last. */
function rulesBy(sort) {
  const key = SORT_KEYS.get(sort.replace(/^-/, ""));
  if (!key) return listedRules;
  if (!sorted.has(sort)) {
    const sign = sort.startsWith("-") ? -1 : 1;
    const values = listedRules.map(key);
    const compare = (a, b) =>
      a === null || b === null ? (a === null) - (b === null) : sign * ((a > b) - (a < b));
    sorted.set(sort, listedRules.toSorted((a, b) => compare(values[a.position], values[b.position])));
  }
  return sorted.get(sort);
}

/** Return a function that says how well a rule fits one term. */
function fitOf({ fitting, exact, side }) {
  const fits = new Uint8Array(items.length);
  for (const position of fitting) fits[position] = FITTING;
  for (const position of exact) fits[position] = EXACT;
  const sides = [side || state.get("side")].filter((name) => name === "left" || name === "right");
  if (!sides.length) sides.push("left", "right");
  return (rule) => {
    let best = UNFIT;
    for (const name of sides) for (const position of rule[name]) best = Math.max(best, fits[position]);
    return best;
  };
}

/** Return the minimum that was typed for each figure that has one. */
function minimums() {
  return data.figures.flatMap(({ name, format }) => {
    const typed = Number(state.get(name) || NaN);
    // Moving the decimal point in the text keeps a rule that lies exactly on the threshold.
    const floor = format === "share" ? Number(`${typed.toFixed(20)}e-2`) : typed;
    return Number.isNaN(floor) ? [] : [[name, floor]];
  });
}

/** Put exact matches first. If several names were typed, prefer the rules with no other items. */
function byRelevance(rules, fits) {
  const ranks = [];
  for (const rule of rules) {
    const size = fits.length > 1 ? Math.abs(rule.left.length + rule.right.length - fits.length) : 0;
    const misses = fits.reduce((sum, fit) => sum + (fit(rule) !== EXACT), 0);
    (ranks[size * (fits.length + 1) + misses] ??= []).push(rule);
  }
  // The same items may make several rules. The one whose right side was typed last comes first.
  const isAsTyped = (rule) => fits.at(-1)({ left: [], right: rule.right }) !== UNFIT;
  const first = ranks.findIndex(Boolean);
  if (fits.length > 1 && first >= 0 && ranks[first].length <= fits.length) {
    ranks[first].sort((a, b) => isAsTyped(b) - isAsTyped(a));
  }
  return ranks.flat();
}

/**
 * Return the `rules` that pass the filters, the items `found` by the search, and the `product`
 * whose panel is shown. `total` is how many rules of the whole search pass, where that is known.
 */
export function select() {
  const chosen = itemNamed(state.get("product"));
  const terms = chosen
    ? [{ fitting: [chosen.position], exact: [chosen.position] }]
    : readQuery(state.get("product") ?? state.get("search") ?? "");
  const [fits, least, verdict] = [terms.map(fitOf), minimums(), state.get("verdict")];
  const rules = rulesBy(state.get("sort") ?? "").filter(
    (rule) =>
      (!verdict || rule.verdict === verdict) &&
      fits.every((fit) => fit(rule) !== UNFIT) &&
      least.every(([name, floor]) => rule[name] >= floor),
  );
  const found = itemsOf(terms);
  const isOneItem = terms.length === 1 && (terms[0].exact.length === 1 || found.length === 1);

  const tally = data.verdicts[verdict] ?? data.tally;
  let total = null;
  if (tally.held === tally.total || Number(state.get("count")) >= data.wholeFromCount) total = rules.length;
  else if (!least.length && !terms.length) total = tally.total;
  else if (!least.length && !verdict && found.length === 1 && !state.get("side") && !terms[0].side) {
    total = found[0].n_rules;
  }
  return {
    rules: fits.length && !state.get("sort") ? byRelevance(rules, fits) : rules,
    total,
    found,
    product: isOneItem ? found[0] : null,
    isSearch: terms.length > 0,
  };
}
