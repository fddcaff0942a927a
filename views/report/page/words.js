// The data, and how its figures are put into words and elements. Text never passes through HTML.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const column = (name) => data.columns.find((each) => each.name === name);
const settings = data.columns.filter((each) => each.setting && each.levels.length > 1);
const allRuns = Array.from({length: data.runs}, (_, run) => run);
const sum = (values) => values.reduce((a, b) => a + b, 0);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const unique = (values) => [...new Set(values)];
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const shortened = (text, most = 36) => text.length > most ? text.slice(0, most - 1) + "…" : text;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

const figures =
    data.columns.filter((each) => !each.setting && each.values && unique(each.values).length > 1);
const mainFigure = column("time_s") || figures[0];

function scaled(value, units) {
  if (value === null || value === undefined) return "";
  const size = Math.abs(value) * 1.0005 || 1;
  const [factor, unit] = units.filter(([least]) => size >= least).pop() || units[0];
  return `${Number((value / factor).toPrecision(3))} ${unit}`.trim();
}
const seconds = (value) => scaled(value, [[1e-9, "ns"], [1e-6, "µs"], [1e-3, "ms"], [1, "s"]]);
const count = (value) => scaled(value, [[1, ""], [1e3, "k"], [1e6, "M"], [1e9, "G"], [1e12, "T"]]);
const bytes = (value) =>
    scaled(value, [[1, "B"], [2 ** 10, "KiB"], [2 ** 20, "MiB"], [2 ** 30, "GiB"]]);
const percent = (value) => `${(100 * value).toFixed(value && Math.abs(value) < 0.1 ? 1 : 0)}%`;

/** Our columns' names give their units. */
function formatOf(name) {
  if (/_s$/.test(name) && !/_per_s$/.test(name)) return seconds;
  if (/bytes$/.test(name)) return bytes;
  return /efficiency$|^load_balance$|^error$|^noise$/.test(name) ? percent : count;
}

function describe(run, among = settings) {
  const parts = among.filter((each) => each.texts[run] !== "");
  return parts.map((each) => `${each.name}=${each.texts[run]}`).join(" ");
}
const nameOf = (run) => describe(run) || `run ${run + 1}`;

const part = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child !== null && child !== undefined));
  return node;
}

function card(parent, title, explanation, wide = false) {
  const id = title.toLowerCase().replace(/\W+/g, "-");
  const node = element("section", {id, className: wide ? "wide" : ""}, element("h2", {}, title),
                       element("p", {className: "quiet"}, explanation));
  parent.append(node);
  return node;
}

/** Two parts side by side, or one above the other on a narrow screen. */
function beside(parent) {
  const parts = [element("div"), element("div")];
  parent.append(element("div", {className: "beside"}, ...parts));
  return parts;
}

/** `numbers` lists the columns that align right, and `extras` those that a narrow screen omits. */
function table(headings, rows, numbers = [], extras = []) {
  const classes = headings.map(
      (_, index) =>
          `${numbers.includes(index) ? "number" : ""} ${extras.includes(index) ? "extra" : ""}`);
  const line = (tag, cells) => element(
      "tr", {}, ...cells.map((cell, index) => element(tag, {className: classes[index]}, cell)));
  return element("div", {className: "scroll"},
                 element("table", {}, line("th", headings), ...rows.map((row) => line("td", row))));
}

function chooser(label, choices, chosen, onChange) {
  const select = element("select", {name: label, onchange: () => onChange(select.selectedIndex)},
                         ...choices.map((choice) => element("option", {}, choice)));
  select.selectedIndex = chosen;
  return element("label", {}, label + " ", select);
}

/** Text for a shell, with a button that copies it. */
function copyable(text) {
  const code = element("code", {}, text);
  const button = element("button", {ariaLive: "polite"}, "Copy");
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is served without HTTPS has no `navigator.clipboard`.
      getSelection().selectAllChildren(code);
      button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl-C";
    }
  };
  button.onblur = () => button.textContent = "Copy";
  return element("div", {className: "copyable"}, code, button);
}
