// Reads what was typed or pasted as a list of terms, each of which stands for some items.
import { items, words } from "./data.js";
import { FIELD } from "./text.js";

const ARROW = /\s*(?:(→|⇒|(?<!<)[-=]+>)|↔|<[-=]+>)\s*/;
// Chinese and Japanese have no spaces, so each character counts as a word. A comma ends a term.
const TOKEN = /[\u3040-\u9fff]|[^\P{L}\u3040-\u9fff]+|\d+|,/gu;
const CONNECTIVES = new Set(words.connectives);
const MOST_CHARACTERS = 2000;

/** Split text into words, without case or accents. */
function tokenize(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "");
  return plain.toUpperCase().toLowerCase().match(TOKEN) ?? [];
}

/** With a space before each word, a search for " ice" finds "ice cream" and not "juice". */
const keyOf = (tokens) => ` ${tokens.filter((token) => token !== ",").join(" ")}`;

/** The words of each item, and the items that each whole name or code stands for. */
const keys = [];
const named = new Map();
for (const item of items) {
  const names = [item.name, item.code ?? ""].filter(Boolean).map((name) => keyOf(tokenize(name)));
  keys.push(names.join(""));
  for (const name of names) named.set(name, [...(named.get(name) ?? []), item.position]);
}
named.delete(" ");
const everyPosition = items.map((item) => item.position);

/** Matches the sentence of a finding, and captures its two sides. */
const FINDING = new RegExp(
  words.seen
    .replace(/[().]/g, "\\$&")
    .replace(FIELD, (_, field, format) => (format === "names" ? `(?<${field}>.+?)` : "[^ ]+(?: [a-z]+)??")),
);

/** Return the longest run of tokens from `start` that is a whole name, or is all in one name. */
function readTerm(tokens, start) {
  let term = { end: start + 1, fitting: [], exact: [] };
  let fitting = everyPosition;
  let hasComma = false;
  for (let end = start + 1; end <= tokens.length; end++) {
    const token = tokens[end - 1];
    hasComma ||= token === ",";
    if (token === ",") continue;
    const wordStart = ` ${token}`;
    fitting = fitting.filter((position) => keys[position].includes(wordStart));
    if (!fitting.length) break;
    const exact = named.get(keyOf(tokens.slice(start, end))) ?? [];
    const isLoose = hasComma || (CONNECTIVES.has(token) && end < tokens.length);
    if (exact.length || !isLoose) term = { end, fitting, exact };
  }
  return term;
}

function readTerms(text, side) {
  const tokens = tokenize(text);
  const terms = [];
  for (let start = 0; start < tokens.length; ) {
    const term = tokens[start] === "," ? null : readTerm(tokens, start);
    const joinsNames = CONNECTIVES.has(tokens[start]) && tokens.length > 1 && !term.exact.length;
    if (term && !joinsNames) terms.push({ ...term, side });
    start = term && !joinsNames ? term.end : start + 1;
  }
  // A name may have no letter or digit at all.
  if (terms.length || !text.trim()) return terms;
  const fitting = everyPosition.filter((position) => items[position].name.includes(text.trim()));
  return [{ fitting, exact: fitting.filter((position) => items[position].name === text.trim()), side }];
}

/** Split a rule at its arrow. A pasted finding gives its title, or else the sides of its sentence. */
function sidesOf(text) {
  const sentence = text.match(FINDING);
  const title = text.slice(0, sentence?.index);
  if (!sentence || ARROW.test(title)) return title.split(ARROW);
  return [sentence.groups.antecedent, true, sentence.groups.consequent];
}

/**
 * Return the terms of a query. In each, `fitting` has the positions of the items that contain its
 * words, `exact` those of the items with that very name, and `side` its side of any arrow.
 */
export function readQuery(typed) {
  const text = typed.slice(0, MOST_CHARACTERS);
  const whole = named.get(keyOf(tokenize(text)));
  const [left, isDirected, right] = sidesOf(text);
  const terms =
    right === undefined || (whole && ARROW.test(items[whole[0]].name))
      ? readTerms(text)
      : [...readTerms(left, isDirected && "left"), ...readTerms(right, isDirected && "right")];
  // If whole names were pasted among other words and figures, search for the names alone.
  const names = terms.filter((term) => term.exact.length);
  const isPasted = names.length > 1 && terms.some((term) => !term.fitting.length);
  if (!isPasted) return terms;
  return names.filter((term, n) => names.findIndex((other) => other.exact === term.exact) === n);
}

/** Return the items that the terms stand for: those named exactly, then the rest by count. */
export function itemsOf(terms) {
  const positions = [...terms.flatMap((term) => term.exact), ...terms.flatMap((term) => term.fitting)];
  return [...new Set(positions)].map((position) => items[position]);
}
