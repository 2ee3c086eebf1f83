// Ways to pass things on: the clipboard, and a file for a spreadsheet.
import { data, words } from "./data.js";
import { element } from "./dom.js";
import { quote } from "./text.js";

const NEEDS_QUOTES = new RegExp(data.csv.needsQuotes, "i");
/** Without it, Excel does not read the file as UTF-8. */
const BYTE_ORDER_MARK = "\ufeff";

function copyButton(label, text) {
  const button = element("button", { type: "button", class: "plain", "aria-live": "polite" }, label);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = words.copied;
    } catch {
      // A browser may keep the clipboard from a page, so the text is offered to copy by hand.
      const field = element("textarea", { readonly: "", "aria-label": label }, text);
      button.replaceWith(field);
      field.select();
    }
  });
  button.addEventListener("blur", () => (button.textContent = label));
  return button;
}

/** Return the buttons that copy a finding's lines, and its address. */
export const sharingButtons = (lines, address) =>
  element("p", { class: "chips sharing" }, copyButton(words.copy, lines.join("\n")), copyButton(words.copy_link, address));

/** Quote marks inside a cell keep a name from being read as a formula, a date or a number. */
const namesCell = (items) =>
  quote(items.map(({ name }) => (NEEDS_QUOTES.test(name) ? quote(name) : name)).join(", "));

export function saveCsv(rules) {
  const { columns } = data.csv;
  const cell = (value) => (Array.isArray(value) ? namesCell(value) : String(value ?? "").replace("Infinity", "inf"));
  const lines = [columns, ...rules.map((rule) => columns.map((name) => cell(rule[name])))];
  const file = new Blob([BYTE_ORDER_MARK, lines.map((line) => `${line.join(",")}\r\n`).join("")], { type: "text/csv" });
  const link = element("a", { href: URL.createObjectURL(file), download: "rules.csv" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
