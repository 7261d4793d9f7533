// Asking the server.
import { page, redraw } from "./page.js";

/** The server's JSON. Throws an Error with words for the user, and the HTTP status if there is one. */
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("The server does not answer, so nothing more can be saved. Start facetracks review again.");
  });
  const content = await response.json();
  if (!response.ok) throw Object.assign(new Error(content.error), { status: response.status });
  return content;
}

export const inShow = (path, query) => `${path}?${new URLSearchParams({ show: page.show.name, ...query })}`;

const slots = new Map();

/**
 * For drawing: `{ value, error, show }` as last heard about `subject`, or `{}`. Asks when the path or the result has
 * changed, one request at a time for each slot. Rows in the value are those of its `show`.
 */
export function fetched(name, subject, path) {
  const slot = slots.get(name) ?? slots.set(name, {}).get(name), { show } = page, request = `${show.version} ${path}`;
  if (slot.request !== request && !slot.isWaiting) {
    Object.assign(slot, { request, isWaiting: true });
    ask(path).then((value) => ({ value }), (error) => ({ error })).then((reply) => {
      slot.isWaiting = false;
      if ((reply.value?.version ?? show.version) === show.version) slot.reply = { ...reply, show, subject };
      redraw();
    });
  }
  return slot.reply?.subject === subject ? slot.reply : {};
}
