import { call } from "./api.js";
import { h } from "./dom.js";
import { sentence } from "./format.js";

export function signInView() {
  const password = h("input", { type: "password", autocomplete: "current-password", required: true });
  const problem = h("p", { class: "problem-text", role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await call("POST", "session", {}, { password: password.value });
      problem.textContent = "";
    } catch (error) {
      problem.textContent = sentence(error.message);
      password.select();
    }
  }

  queueMicrotask(() => password.focus());
  return h(
    "form",
    { class: "card sign-in", onsubmit },
    h("h1", {}, "Sign in"),
    h("p", { class: "hint" }, "Cameras and alarms show here only once you are signed in."),
    h("label", { class: "field" }, "Password", password),
    problem,
    h("button", { class: "primary" }, "Sign in"),
  );
}
