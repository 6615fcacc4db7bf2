// Which page the address asks for.

import { VIEW_NAMES, route } from "./address.js";
import { archiveView } from "./archive.js";
import { digestView } from "./digest.js";
import { h } from "./dom.js";
import { collecting, tokenForm, withoutStream } from "./frame.js";
import { warning } from "./health.js";
import { news } from "./news.js";
import { message } from "./parts.js";
import { chosenRange } from "./range.js";
import { isRunning, state } from "./state.js";
import { streamgraph } from "./streamgraph.js";
import { topicTable } from "./table.js";
import { themeView, topicView } from "./topic.js";
import { backLink } from "./trail.js";
import { watchView, watchesView } from "./watches.js";

function namedSubject() {
  const { stream } = state;
  const { topic, theme, watch } = route();
  return stream?.topics.get(topic) ?? stream?.themes.get(theme) ?? stream?.watches.get(watch);
}

function overview() {
  const { stream } = state;
  if (stream.status.starting_texts_needed > 0 && !stream.topics.size && isRunning()) return collecting(stream.status);
  const [range, topics] = [chosenRange(), [...stream.topics.values()]];
  return [h("h1.unseen", { tabindex: -1 }, "Topics"), news(range), streamgraph(range, topics), topicTable(range, topics)];
}

function subjectPage(subject) {
  const { topic, theme, watch, view } = route();
  if (subject?.kind === "topic") return state.detail?.topic.id === topic && topicView(subject, state.detail);
  if (subject?.kind === "theme") return view === "texts" && state.process.archive ? archiveView(subject) : themeView(subject);
  if (subject) return watchView(subject);
  if (state.trouble || state.process.state === "stalled") return null;
  if (topic != null) return message(`No topic ${topic}`, h("p", {}, "This stream never had it, or has forgotten it."));
  if (theme != null)
    return message(`No theme ${theme}`, h("p", {}, "It has dissolved or joined another, or this stream never had it."));
  return message("No such watch", h("p", {}, "This stream has no watch named ", h("bdi", {}, `“${watch}”`), "."));
}

function listPage(view) {
  if (view === "watches") return watchesView();
  if (!VIEW_NAMES.has(view)) return overview();
  if (!state.process.archive) return message("No archive", h("p", {}, "This run keeps no texts but the topics’ examples."));
  return view === "texts" ? archiveView() : digestView();
}

export function content() {
  if (state.trouble === "locked") return tokenForm();
  if (!state.stream) return withoutStream();
  const { topic, theme, watch, view } = route();
  return [warning(), (topic ?? theme ?? watch) == null ? listPage(view) : [backLink(), subjectPage(namedSubject())]];
}

export function contentTitle() {
  const subject = namedSubject();
  const isShown = subject && (subject.kind !== "topic" || state.detail?.topic.id === subject.id);
  return isShown ? subject.label : VIEW_NAMES.get(route().view);
}
