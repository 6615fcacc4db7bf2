// The reader's changes: naming, merging and muting topics, and keeping watches.

import { renewAnswers } from "./answers.js";
import { ask, field } from "./dialog.js";
import { h } from "./dom.js";
import { words } from "./parts.js";
import { subjectAddress } from "./range.js";
import { keepToken, source, tokenFor } from "./source.js";
import { reload, state, visit } from "./state.js";

export const mayChange = () => ["open", "token"].includes(state.process.changes);

/** A button that asks in a form, and sends the command that `commandOf` makes of the answers. */
function commandButton(text, formOf, commandOf, then, kind = "outlined") {
  const onclick = () => {
    const { name: stream } = state.stream;
    const { fields, ...form } = formOf();
    const secret = { type: "password", name: "token", value: tokenFor("write"), required: true, autocomplete: "off" };
    const submit = async ({ token, ...typed }) => {
      const command = { ...commandOf(typed), stream };
      if (token) keepToken("write", token);
      const { events } = await source.command(command);
      then?.(events);
      reload();
      renewAnswers();
    };
    ask({
      action: text,
      ...form,
      submit,
      fields: [fields, state.process.changes === "token" && field("Token for changes (http.write_token)", secret)],
    });
  };
  return mayChange() && h(`button.${kind}`, { "data-key": text.toLowerCase().replace("un", ""), onclick }, text);
}

function renameButton(topic) {
  const form = () => ({
    title: "Rename this topic",
    note: "The name stands in every view and event from now on. Leave it empty to go by the keywords.",
    fields: field("Name", { name: "name", value: topic.name ?? "", placeholder: topic.label, maxlength: 200, dir: "auto" }),
  });
  return commandButton("Rename", form, ({ name }) => ({ command: "rename", topic: topic.id, name }));
}

function mergeButton(topic) {
  const form = () => {
    const kin = (other) => topic.theme != null && other.theme === topic.theme;
    const others = [...state.stream.topics.values()].filter((other) => other.id !== topic.id && other.state !== "merged");
    others.sort((one, other) => kin(other) - kin(one) || other.share - one.share || other.texts - one.texts);
    return {
      title: "Merge this topic into another",
      note: ["The texts of ", words(topic.label), ", past and to come, will count for the other."],
      fields: [
        field("Into", {
          name: "into",
          list: "other-topics",
          placeholder: "A topic’s words, or #41",
          required: true,
          autocomplete: "off",
        }),
        h(
          "datalist",
          { id: "other-topics" },
          others.map((other) => h("option", { value: `${other.label} #${other.id}` })),
        ),
      ],
    };
  };
  const command = ({ into }) => {
    const [, id] = into.trim().match(/(?:^|#)(\d{1,15})$/) ?? [];
    if (!id) throw new Error("Choose a topic from the list, or give its id, such as #41.");
    return { command: "merge", topic: topic.id, into: Number(id) };
  };
  return commandButton("Merge", form, command);
}

function muteButton({ id, muted }) {
  const [text, note] = muted
    ? ["Unmute", "It can raise alarms again."]
    : ["Mute", "It goes on collecting texts, and raises no alarm."];
  return commandButton(text, () => ({ title: `${text} this topic`, note }), () => ({ command: text.toLowerCase(), topic: id }));
}

function unmergeButton({ id }) {
  const form = () => ({
    title: "Undo this merge",
    note: "Texts to come get a topic of their own again, under a new id. Past texts stay merged.",
  });
  const follow = (events) => events.length && visit(subjectAddress({ locator: { topic: events.at(-1).data.topic } }));
  return commandButton("Unmerge", form, () => ({ command: "unmerge", topic: id }), follow);
}

export const curationButtons = (topic) =>
  topic.state === "merged" ? unmergeButton(topic) : [renameButton, mergeButton, muteButton].map((button) => button(topic));

export function addWatchButton(text, search = "", kind = "outlined") {
  const form = () => ({
    title: "Add a watch",
    note: "It counts the texts that come from now on, with or without a topic, and raises an alarm when they surge.",
    action: "Add",
    fields: [
      field("Name", { name: "name", value: search, required: true, dir: "auto" }),
      field("Search, if not for the name", { name: "search", value: search, placeholder: 'acme OR "acme corp"', dir: "auto" }),
      field("Or a few example texts, one a line", { name: "examples", rows: 3, dir: "auto" }, "textarea"),
      field("Raise an alarm on every hit", { type: "checkbox", name: "every_hit" }),
    ],
  });
  const command = ({ name, search, examples, every_hit }) => {
    // The command would replace it, and its counts would be lost.
    if (state.stream.watches.has(name.trim())) throw new Error("A watch has this name. Choose another, or remove that one first.");
    const lines = examples.split("\n").map((line) => line.trim()).filter(Boolean);
    return {
      command: "add-watch",
      name: name.trim(),
      search: search.trim() || (lines.length ? undefined : name),
      examples: lines,
      every_hit: Boolean(every_hit),
    };
  };
  return commandButton(text, form, command, () => visit(subjectAddress({ locator: { view: "watches" } })), kind);
}

export function removeWatchButton({ name }) {
  const form = () => ({ title: "Remove this watch", note: ["The counts of ", words(name), " go with it."] });
  const leave = () => visit(subjectAddress({ locator: { view: "watches" } }));
  return commandButton("Remove", form, () => ({ command: "remove-watch", name }), leave);
}
