// Views are functions from state to elements. Strings become text nodes, never markup.

function build(create, selector, attributes, children) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  if (classes.length) element.setAttribute("class", classes.join(" "));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") element.style.cssText = value;
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.handlers = Object.keys(attributes).filter((name) => name.startsWith("on"));
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const htmlElement = (tag) => document.createElement(tag);
const svgElement = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);

/** `h("p.note", {title}, ...children)`. Children that are false, null or empty are left out. */
export const h = (selector, attributes, ...children) => build(htmlElement, selector, attributes, children);
export const svg = (selector, attributes, ...children) => build(svgElement, selector, attributes, children);

/** Give `parent` these children, keeping the nodes that are there, and with them focus, selection and typing. */
export function patch(parent, children) {
  const keyOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const kept = children.map((fresh) => updated(spare.get(keyOf(fresh))?.shift(), fresh));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of kept) {
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function updated(old, fresh) {
  if (!old) return fresh;
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The content security policy allows styles through this property only.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  for (const name of [...old.handlers, ...fresh.handlers]) old[name] = fresh[name];
  old.handlers = fresh.handlers;
  const chosen = fresh.value;
  patch(old, [...fresh.childNodes]);
  if (fresh.matches("input[value], select") && old.value !== chosen) old.value = chosen;
  return old;
}

/** A row of buttons of which one is pressed. `choices` are [value, text] pairs. */
export function switcher(name, choices, current, choose) {
  const button = ([value, text]) =>
    h("button", { "data-key": text, "aria-pressed": `${value === current}`, onclick: () => choose(value) }, text);
  return h("div.switcher", { role: "group", "aria-label": name, "data-key": name }, choices.map(button));
}
