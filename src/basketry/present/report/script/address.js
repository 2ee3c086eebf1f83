// The state of the page, which lives in its address, so that Back works and a link can be sent.

/** The fields of the form, with `product`, `sort`, `page`, and the open rule's `if` and `then`. */
export const state = new URLSearchParams(location.hash.slice(1));

export const NO_RULE = { if: [], then: [] };

const listeners = [];

export const onChange = (listener) => listeners.push(listener);

function change(parameters, changes) {
  for (const [name, values] of Object.entries(changes)) {
    parameters.delete(name);
    for (const value of [values].flat()) if (value !== "") parameters.append(name, value);
  }
  return parameters;
}

/** Return the address of the page with nothing but `fields` set. */
export const addressOf = (fields) => new URL(`#${change(new URLSearchParams(), fields)}`, location).href;

/** Change the state without adding to the history, as typing does. An empty value clears a field. */
export function amend(changes) {
  change(state, changes);
  for (const listener of listeners) listener();
  history.replaceState(history.state, "", `#${state}`);
}

/** Change the state in a step that Back undoes. */
export function visit(changes) {
  history.pushState({ depth: (history.state?.depth ?? 0) + 1 }, "");
  amend(changes);
}

/** Return the changes that clear every field. */
export const cleared = () => Object.fromEntries([...state.keys()].map((name) => [name, []]));

addEventListener("popstate", () => {
  const arrived = new URLSearchParams(location.hash.slice(1));
  change(state, cleared());
  for (const [name, value] of arrived) state.append(name, value);
  for (const listener of listeners) listener();
});
