// Builds elements. Text only ever becomes a text node, so no name can be taken for markup.
"use strict";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else if (value || value === 0) node.setAttribute(name, value);
  }
  return replace(node, children);
}

// Children may be nested in lists. Those that are empty, false or null are left out.
function replace(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const badge = (tone, text) => html("span", { class: `badge ${tone}` }, text);
const faint = (text) => text && html("span", { class: "faint" }, text);
const small = (...children) => children.some(Boolean) && html("small", {}, children);
const empty = (text) => html("p", { class: "empty" }, text);
const joined = (parts, between = " · ") => parts.filter(Boolean).join(between);
const distinct = (values) => [...new Set(values)].filter(Boolean);
const thousands = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${thousands(count)} ${noun}${count === 1 ? "" : "s"}`;

// On a narrow screen it breaks after a folder.
const pathOf = (path) =>
  path && html("span", { class: "path" }, path.split(/(?<=\/)/).map((part) => [part, html("wbr", {})]));

const modelHash = (name) => `#model/${encodeURIComponent(name)}`;
const modelLink = (name, text = name) => name && html("a", { href: modelHash(name) }, text);
const incidentLink = (id) => html("a", { href: `#incident-${id}` }, `#${id}`);

// `options` are pairs of value and text.
function picker(label, options, chosen, onchange) {
  const select = html("select", { "aria-label": label, onchange: () => onchange(select.value) });
  for (const [value, text] of options) select.add(new Option(text, value, false, value === chosen));
  return html("label", {}, faint(label), select);
}
