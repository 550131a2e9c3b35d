// Small parts that several pages use.

import { h } from "./dom.js";
import * as format from "./format.js";
import { here } from "./route.js";

const HEALTH = {
  failing: ["red", "The last attempt to read the table failed."],
  stale: ["red", "The instance that owns the table has stopped reporting."],
  catching_up: ["amber", "The feed is publishing earlier changes."],
  paused: ["violet", "An operator paused the table."],
  ok: ["green", "Every change is published."],
  absent: ["grey", "The table is dropped, or not created yet."],
  unwatched: ["grey", "The settings no longer include the table."],
  unknown: ["grey", "No instance has reported on the table."],
};

const CHANGE_TONES = {
  append: "green", overwrite: "amber", delete: "red", compaction: "blue",
  rollback: "violet", jump: "violet", table_replaced: "red",
};

export const HEALTH_STATES = Object.keys(HEALTH);
export const healthTone = (health) => (HEALTH[health] ?? HEALTH.unknown)[0];
export const healthLabel = (health) => (health === "ok" ? "healthy" : format.words(health));

export const badge = (tone, text, title) => h(`span.badge.${tone}`, { title }, text);
export const mark = (tone, text, title) => h(`span.mark.${tone}`, { title }, text);
export const changeBadge = (change) => badge(CHANGE_TONES[change] ?? "grey", format.words(change));
export const none = () => h("span.faint", "–");
export const clipped = (text) => h("span.clip", { title: text }, text);

export function healthBadge(health, lifecycle) {
  if (health === "absent" && lifecycle === "dropped") return h("span.badge.dotted.grey", { title: "No table has this name any more." }, "dropped");
  const [tone, meaning] = HEALTH[health] ?? HEALTH.unknown;
  return h(`span.badge.dotted.health.${tone}`, { title: meaning }, h("span", healthLabel(health)));
}

export function refChip(name, type, title) {
  return h(`span.ref.${type}`, { title: [`${type} ${name}`, title].filter(Boolean).join(": ") }, h("span", name));
}

/** A name with its catalog and namespace set apart. */
export function tableName(name) {
  const [, scope = "", own = name] = /^([^`]*?\/.*\/)([^/]+\/?)$/s.exec(name) ?? /^(.*\.)([^.`]+)$/s.exec(name) ?? [];
  return h("span.name", h("span.scope", scope), own);
}

export const time = (ms) => h("time", { datetime: format.iso(ms), title: format.iso(ms) }, format.localTime(ms));

/** A relative time, which keeps counting. */
export const ago = (ms) => h("time", { "data-ago": ms, title: format.iso(ms) }, format.ago(ms));

setInterval(() => {
  for (const element of document.querySelectorAll("[data-ago]")) {
    element.textContent = format.ago(Number(element.dataset.ago));
  }
}, 1000);

/** Text that is copied when it is clicked. */
export function copyable(text, key = text) {
  const attributes = { type: "button", title: "Click to copy", "data-key": `copy ${key}` };
  return h("button.copy", { ...attributes, onclick: (event) => copy(text, event.currentTarget) }, text);
}

async function copy(text, button) {
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Without HTTPS a page has no clipboard, but it can copy what is selected.
    getSelection().selectAllChildren(button);
    copied = document.execCommand("copy");
  }
  toast(copied ? `Copied ${text}` : "The browser refused to copy. The text is selected.");
}

let toastTimer;

function toast(message) {
  const element = document.getElementById("toast");
  element.textContent = message;
  element.togglePopover(true);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.togglePopover(false), 2000);
}

/** A message, in which a command such as `snapfeed run` is set as code. */
export function notice(tone, text) {
  const pieces = text.split(/`(snapfeed [^`]+)`/).map((piece, index) => (index % 2 ? h("code", piece) : piece));
  return h(`p.notice.${tone}`, { role: tone === "red" ? "alert" : "status" }, pieces);
}

/** Whoever shows a failure that may pass asks again. */
export const failure = ({ message, mayPass }) =>
  (mayPass ? notice("amber", `${message} Trying again…`) : notice("red", format.withLocalTimes(message)));
export const empty = (title, ...advice) => h("div.empty", h("strong", title), h("p", advice));
export const loading = (text = "Loading…") => h("div.empty.loading", { role: "status" }, text);

/** A table in a frame that scrolls sideways. A heading that starts with `#` is for numbers. */
export function grid(headings, body) {
  const heading = (text) => h(text.startsWith("#") ? "th.number" : "th", { scope: "col" }, text.replace(/^#/, ""));
  return h("div.scroll", h("table", h("thead", h("tr", headings.map(heading))), body));
}

/** Pairs of a label and a value; those without a value are left out. */
export function facts(pairs) {
  const given = pairs.filter((pair) => pair && pair[1] != null && pair[1] !== false);
  return h("dl.facts", given.map(([label, value]) => [h("dt", label), h("dd", value)]));
}

export function card(title, aside, ...content) {
  return h("section.card", h("header", h("h2", title), aside), content);
}

/** Setting the same text would move the caret of whoever is typing it. */
export function setValue(control, value = "") {
  if (control.value !== value) control.value = value;
}

/** Each choice is `[value, label]`. */
export function select(attributes, choices, chosen) {
  return h("select", attributes, choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));
}

/** Links that set one parameter of the address. Each choice is `[value, label]`. */
export function segments(label, choices, chosen, address) {
  const choice = ([value, text]) =>
    h("a", { href: address(value), "aria-current": value === chosen && "true", "data-key": `${label} ${value}` }, text);
  return h("nav.segments", { "aria-label": label }, choices.map(choice));
}

export function pager(cursor, nextCursor, firstLabel, nextLabel) {
  const button = (label, value) =>
    h("a.button", { href: here({ cursor: value, event: null, of: null }), "data-key": `page ${label}` }, label);
  return Boolean(cursor || nextCursor) &&
    h("nav.pager", { "aria-label": "Pages" }, cursor && button(firstLabel, null), nextCursor && button(nextLabel, nextCursor));
}

/** Files, records and size: each with a label, its spelling for some totals, and whether they have any. */
export const MEASURES = [
  { label: "Files", spell: (totals) => format.count(format.fileCount(totals)), any: format.fileCount },
  { label: "Records", spell: records, any: (totals) => totals.records || totals.uncounted_files },
  { label: "Size", spell: (totals) => format.bytes(totals.bytes), any: (totals) => totals.bytes },
];

function records(totals) {
  const title = totals.uncounted_files && `The rows of ${format.plural(totals.uncounted_files, "file")} are unknown, and are left out.`;
  return title ? h("span", { title }, format.records(totals)) : format.records(totals);
}

/** What was added and removed, as `+3 −1`. */
export function delta({ added, removed }, { spell, any }) {
  return h("span.delta", Boolean(any(added)) && h("span.plus", "+", spell(added)), Boolean(any(removed)) && h("span.minus", "−", spell(removed)));
}

/** A row of large figures for totals, for what was added and removed, or for both. */
export function figures(totals, counts) {
  const figure = (measure) => {
    const { label, spell, any } = measure;
    const change = Boolean(counts && (any(counts.added) || any(counts.removed))) && delta(counts, measure);
    return h("div", h("span.label", label), h("strong", totals ? spell(totals) : change || none()), totals && change);
  };
  return h("div.figures", MEASURES.map(figure));
}
