// Building elements. Strings only ever become text nodes, so no name can turn into markup.

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Rebuild `node` only when `values` change, so that a click or the focus is never lost. */
export function view(node, render) {
  let shown;
  return {
    node,
    update(...values) {
      const next = JSON.stringify(values);
      if (next !== shown) fill(node, render(...values));
      shown = next;
    },
  };
}

/** Keep one `{node, update}` in `parent` for each item, in the items' order. */
export function keyedList(parent, keyOf, create) {
  let parts = new Map();
  return (items) => {
    const kept = new Map(items.map((item) => [keyOf(item), parts.get(keyOf(item)) ?? create(item)]));
    for (const [key, part] of parts) if (!kept.has(key)) part.node.remove();
    parts = kept;
    items.forEach((item, index) => {
      const part = parts.get(keyOf(item));
      if (parent.children[index] !== part.node) {
        parent.insertBefore(part.node, parent.children[index] ?? null);
      }
      part.update(item);
    });
  };
}

/** Run `task` now and `ms` after each end, while the tab shows. Returns "run it again now". */
export function repeat(task, ms, signal) {
  let timer;
  let running = false;
  let again = false;
  async function run() {
    clearTimeout(timer);
    again = running;
    if (running || signal?.aborted) return;
    running = true;
    try {
      if (!document.hidden) await task();
    } catch (error) {
      // A lost server has its own banner, and the next round tries again.
      if (error.name !== "ApiError") reportError(error);
    }
    running = false;
    timer = setTimeout(run, again ? 0 : ms);
  }
  document.addEventListener("visibilitychange", run, { signal });
  queueMicrotask(run);
  return run;
}
