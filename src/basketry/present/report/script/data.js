// What the page was given: compressed columns, turned into items and rules.

export async function unpack(id) {
  const binary = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

export const data = JSON.parse(await unpack("data"));
export const words = data.words;

/** JSON has no infinity, so the largest number stands for it. */
const withInfinity = (value) => (value === Number.MAX_VALUE || value === -Number.MAX_VALUE ? 2 * value : value);

/** Return an object for each row of a table that is stored by column, or for those that `pass`. */
function rowsOf(columns, Row = Object, pass = () => true) {
  const [names, rows] = [Object.keys(columns), []];
  for (let position = 0; position < columns[names[0]].length; position++) {
    if (!pass(position)) continue;
    const row = new Row();
    row.position = position;
    for (const name of names) row[name] = withInfinity(columns[name][position]);
    rows.push(row);
  }
  return rows;
}

/** Return the rows of `switches` or `followUps` that have an item in one of their two columns. */
export const rowsWith = (table, column, item) =>
  rowsOf(data[table], Object, (position) => data[table][column][position] === item.position);

const categoryOf = (item) => ({ name: item.category ?? data.uncategorised });

class Item {
  get shown() { return data.escaped[this.position] ?? this.name; }
  get support() { return this.count / data.nBaskets; }
}

/** A rule stores its counts and derives the standard measures. `left` and `right` index `items`. */
class Rule {
  get antecedent() { return this.left.map((position) => items[position]); }
  get consequent() { return this.right.map((position) => items[position]); }
  get antecedent_category() { return this.antecedent.map(categoryOf); }
  get consequent_category() { return this.consequent.map(categoryOf); }
  get expected() { return (this.antecedent_count * this.consequent_count) / data.nBaskets; }
  get support() { return this.count / data.nBaskets; }
  get confidence() { return this.count / this.antecedent_count; }
  get baseline() { return this.consequent_count / data.nBaskets; }
  get lift() { return (this.count * data.nBaskets) / (this.antecedent_count * this.consequent_count); }
  get shortfall() { return 1 - this.lift; }
}

/** Commonest first. */
export const items = rowsOf(data.items, Item);
/** Those that the search found come first. The rest are there for a panel or a chart. */
export const rules = rowsOf(data.rules, Rule);
export const listedRules = rules.slice(0, data.nListed);

export const itemNamed = (name) => items[data.items.name.indexOf(name)];

/** Return the rule with these items on its sides, if the page holds it. */
export function findRule(antecedent, consequent) {
  const isSide = (side, wanted) =>
    side.length === wanted.length && wanted.every((item) => side.includes(item?.position));
  return rules.find((rule) => isSide(rule.left, antecedent) && isSide(rule.right, consequent));
}
