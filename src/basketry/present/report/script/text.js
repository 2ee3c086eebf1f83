// Fills in the library's templates, with numbers and names written as the library writes them.
import { data, words } from "./data.js";

const formatters = new Map();

function fixed(number, digits) {
  if (!formatters.has(digits)) {
    const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    formatters.set(digits, new Intl.NumberFormat("en", { ...options, roundingMode: "halfEven" }));
  }
  // Given as exact digits, 2.675 rounds down, as it does in Python.
  return formatters.get(digits).format(number.toFixed(60));
}

function share(fraction) {
  const size = Math.abs(fraction);
  if (size > 0 && size < 0.01) return `${fixed(100 * fraction, -Math.floor(Math.log10(size)) - 1)}%`;
  return `${fixed(100 * (fraction > 0.999 && fraction < 1 ? 0.999 : fraction), 1)}%`;
}

function twoFigures(number) {
  const exponent = Number(number.toExponential(1).split("e")[1]);
  if (exponent >= -4) return fixed(number, 1 - exponent);
  return number.toExponential(1).replace(/e-(\d)$/, "e-0$1");
}

function threeFigures(number) {
  const size = Math.abs(number);
  if (size === Infinity) return number > 0 ? "∞" : "-∞";
  return size > 0 && size < 0.1 ? twoFigures(number) : fixed(number, size >= 1000 ? 0 : 2);
}

function amount(number) {
  const text = number > 0 && number < 1 ? fixed(Number(twoFigures(number)), 12) : fixed(number, 1);
  return text.replace(/\.?0*$/, "");
}

function inSentence(names) {
  const others = names.slice(0, -1).join(", ");
  return others ? `${others} ${words.and} ${names.at(-1)}` : names[0];
}

const FORMATS = {
  count: (number) => fixed(number, 0),
  units: (number) => show(number, `# ${words.unit}|# ${words.units}`),
  share,
  number: threeFigures,
  amount,
  estimate: (number) => (Math.abs(number) >= 1 ? fixed(number, 1) : threeFigures(number)),
  money: (number) => fixed(number, 2),
  names: (items) => inSentence(items.map((item) => item.shown)),
};

/** Write a value in one of the formats, or choose by number from "# rule|# rules". */
export function show(value, format) {
  if (value === null || value === undefined) return "";
  if (!format?.includes("|")) return format ? FORMATS[format](value) : String(value);
  return format.split("|")[value === 1 ? 0 : 1].replace("#", FORMATS.count(value));
}

export const FIELD = /\{(\w+)(?::([^}]*))?\}/g;

/** Fill in each field of a template from the first of `sources` that has it. */
export function fill(template, ...sources) {
  const valueOf = (field) => [...sources, words].find((source) => field in source)[field];
  return template.replace(FIELD, (_, field, format) => show(valueOf(field), format));
}

export const quote = (text) => `"${text.replaceAll('"', '""')}"`;

const BLURS = new RegExp(data.blurs);

/** Write a list of items so that no name can be taken for two. */
export const listItems = (items) =>
  items.map(({ name, shown }) => (BLURS.test(name) ? quote(shown) : shown)).join(", ");

export const titleOf = (rule) => `${listItems(rule.antecedent)} → ${listItems(rule.consequent)}`;
