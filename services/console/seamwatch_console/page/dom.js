// Builds elements. Children that are strings become text, so a name is never read as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const el = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const field = (title, input) => el("label", {}, title, input);

export const choice = (name, options) =>
  el("select", { name }, options.map(([value, text]) => el("option", { value }, text)));

export function openDialog(...children) {
  const dialog = el("dialog", { onclose: () => dialog.remove() }, ...children);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Runs `work` over and over, a pause apart, until `signal` aborts. */
export async function repeat(work, pause, signal) {
  while (!signal?.aborted) {
    await work().catch(console.warn);
    await new Promise((wake) => setTimeout(wake, pause));
  }
}
