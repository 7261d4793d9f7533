// Drawing in place. A node that stays keeps its focus, its typed text and a click that has begun on it.

const HANDLERS = ["onclick", "oninput", "onchange", "onsubmit"];

export const $ = (id) => document.getElementById(id);

export const keyCap = (text) => el("kbd", {}, text);

/** Makes the children of `parent` like those given. Nodes are matched by tag, first class, id, `data-key` and `src`. */
export function patch(parent, ...children) {
  match(parent, [...el("div", {}, children).childNodes]);
}

const identity = (node) => [node.nodeName, node.classList?.[0], node.id, node.dataset?.key, node.src].join(" ");

function match(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = wanted.map((node) => update(spare.get(identity(node))?.shift(), node));
  for (const unused of [...spare.values()].flat()) unused.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function update(old, node) {
  if (!old) return node;
  if (node.nodeType === Node.TEXT_NODE) {
    if (old.data !== node.data) old.data = node.data;
    return old;
  }
  for (const name of new Set([...old.getAttributeNames(), ...node.getAttributeNames()])) {
    const value = node.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue; // The user opens and closes.
    if (name === "style") old.style.cssText = value ?? ""; // The page's policy forbids the attribute.
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  for (const handler of HANDLERS) old[handler] = node[handler];
  match(old, [...node.childNodes]);
  return old;
}

let pressed = Promise.resolve();

document.addEventListener("pointerdown", () => {
  pressed = new Promise((release) => {
    document.addEventListener("pointerup", () => setTimeout(release), { once: true }); // After the click.
    setTimeout(release, 1000); // A menu or a drag may swallow the release.
  });
});

/** Waits while a mouse button is down, so that nothing moves away under a click. */
export const pointerAtRest = () => pressed;
