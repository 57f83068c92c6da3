// Small parts that several views share.

import { h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

const TOAST_MS = 6000;

/** A state is always a shape and a word as well as a colour. */
export function badge(state, label = sentence(state)) {
  return h("span", { class: "badge", "data-state": state }, icon(state), h("span", {}, label));
}

export function toast(message, kind = "good") {
  const node = h("div", { class: `toast ${kind}`, role: "alert", popover: "manual" }, message);
  document.querySelector(".toast")?.remove();
  document.body.append(node);
  node.showPopover();
  setTimeout(() => node.remove(), TOAST_MS);
}

/** A button that waits for its action, and says so if that fails. */
export function button(iconName, label, action, kind = "") {
  async function onclick(event) {
    event.stopPropagation();
    if (node.ariaBusy) return;
    node.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(sentence(error.message), "bad");
    }
    node.ariaBusy = null;
  }
  const parts = [iconName && icon(iconName), h("span", {}, label)];
  const node = h("button", { type: "button", class: kind, onclick }, parts);
  return node;
}

/** One of a few `options`, each [value, label], side by side. */
export function choice(label, options, chosen, onChoose) {
  const buttons = options.map(([value, text]) => {
    function onclick({ currentTarget }) {
      for (const other of buttons) other.ariaPressed = other === currentTarget;
      onChoose(value);
    }
    return h("button", { type: "button", "aria-pressed": String(value === chosen), onclick }, text);
  });
  return h("div", { class: "choice", role: "group", "aria-label": label }, buttons);
}

export function menu(iconName, label, items) {
  const node = h(
    "details",
    { class: "menu" },
    h("summary", { class: "button" }, icon(iconName), h("span", {}, label)),
    h("div", { class: "items" }, items),
  );
  return node;
}

function closeMenus({ target }) {
  for (const open of document.querySelectorAll(".menu[open]")) {
    if (!open.firstChild.contains(target)) open.open = false;
  }
}
addEventListener("click", closeMenus, true);

export function card(title, ...children) {
  return h("section", { class: "card" }, h("h2", {}, title), children);
}

export function empty(title, advice) {
  return h("div", { class: "empty" }, h("strong", {}, title), advice && h("p", {}, advice));
}
