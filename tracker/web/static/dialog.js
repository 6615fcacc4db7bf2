// A question in a modal form. It stands outside the views, so no redraw touches what is typed.

import { h } from "./dom.js";

export const field = (label, attributes, tag = "input") => h("label.field", {}, label, h(tag, attributes));

/** `submit` gets the values by name. What it throws is shown, and the form stays open. */
export function ask({ title, note, fields, action, submit }) {
  const refusal = h("p.refusal", { role: "alert" });
  const confirm = h("button.primary", {}, action);
  const onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      refusal.textContent = error.message;
    }
    confirm.disabled = false;
  };
  const buttons = h("div.tools", {}, h("button.plain", { type: "button", onclick: () => dialog.close() }, "Cancel"), confirm);
  const form = h("form", { onsubmit }, h("h2", {}, title), note && h("p.note", {}, note), fields, refusal, buttons);
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
}
