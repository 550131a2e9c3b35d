// A point in a table's past: the form that names it, and the parameters that an address and the API hold for it.
// Where a page has two points, their parameters start with a prefix.

import { get, tablePath } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { endOf, spell, timeField } from "./times.js";
import * as ui from "./widgets.js";

const FIELDS = ["ref", "snapshot", "sequence", "time"];
const MODES = [["latest", "Latest"], ["time", "At a time"], ["snapshot", "Snapshot id"], ["sequence", "Feed sequence"]];
const MAX_REF_PAGES = 10;

export const pointNames = (prefix) => FIELDS.map((field) => prefix + field);

/** The API's parameters for the point that an address names. */
export function pointQuery(prefix, params) {
  const given = pointNames(prefix).filter((name) => params[name]);
  return Object.fromEntries(given.map((name) => [name, name.endsWith("time") ? endOf(params[name]) : params[name]]));
}

/** The parameters of a point that was shown, which a later commit does not move. */
export function pinned(prefix, at) {
  return at.ref ? { [`${prefix}ref`]: at.ref, [`${prefix}sequence`]: at.sequence } : { [`${prefix}snapshot`]: at.snapshot_id };
}

/** A point as its reader asked for it, for a file's name. The latest state of main is named by its time. */
export function pointLabel(prefix, params, at) {
  const [ref = "main", snapshot, sequence, time] = pointNames(prefix).map((name) => params[name]);
  if (snapshot) return `snapshot-${at.snapshot_id}`;
  const when = sequence ? `sequence-${sequence}` : time ? spell(time) : ref === "main" && format.localTime(at.changed_at_ms);
  return [ref, when].filter(Boolean).join("-").replaceAll(":", "");
}

/** The branches and tags that the table once had and has no more, each at its last snapshot. */
export async function removedRefs(table, present) {
  const seen = new Map(present.map(({ name }) => [name, null]));
  for (let cursor, pages = 0; cursor !== null && pages < MAX_REF_PAGES; pages++) {
    const page = await get(tablePath(table, "/refs"), { cursor, limit: 1000 });
    page.refs.forEach((ref) => seen.has(ref.name) || seen.set(ref.name, ref));
    cursor = page.next_cursor;
  }
  return [...seen.values()].filter(Boolean);
}

/** The controls for one point. `offer` adds removed refs, whose "latest" is where they stood last. */
export function pointPicker(prefix, label, params, refs) {
  const given = (field) => params[prefix + field];
  const unset = prefix === "from_" && !given("ref") ? "time" : "latest";
  const control = (name) => ({ "aria-label": `${label}: ${name}`, "data-key": prefix + name });
  const fields = {
    time: timeField(`${label}: time`, given("time")),
    snapshot: numberField({ ...control("snapshot"), placeholder: "id" }, "-?[0-9]+", given("snapshot")),
    sequence: numberField({ ...control("sequence"), placeholder: "number" }, "[0-9][0-9,]*", given("sequence")),
  };
  const names = new Set(["main", given("ref") ?? "main", ...refs.map(({ name }) => name)]);
  const ref = ui.select(control("ref"), [...names].map((name) => [name, name]), given("ref"));
  const mode = ui.select({ ...control("kind"), onchange: arrange }, MODES, FIELDS.slice(1).find(given) ?? unset);
  let removed = [];

  function arrange() {
    ref.hidden = mode.value === "snapshot";
    for (const [name, { element, input }] of Object.entries(fields)) {
      input.required = name === mode.value;
      element.hidden = input.disabled = !input.required;
    }
  }

  function offer(gone) {
    removed = gone.filter(({ name }) => name !== "main");
    const chosen = ref.value;
    [...ref.options].filter(({ value }) => removed.some(({ name }) => name === value)).forEach((option) => option.remove());
    if (removed.length) ref.append(h("optgroup", { label: "Removed" }, removed.map(({ name }) => h("option", { value: name }, `${name} (removed)`))));
    ref.value = chosen;
  }

  function value() {
    const last = mode.value === "latest" ? removed.find(({ name }) => name === ref.value)?.sequence : null;
    return { [`${prefix}ref`]: ref.hidden ? null : ref.value, [`${prefix}sequence`]: last, [prefix + mode.value]: fields[mode.value]?.value() };
  }

  arrange();
  const element = h("div.line.wrapping", { role: "group", "aria-label": label },
    h("span.label", label), mode, ref, Object.values(fields).map((field) => field.element));
  return { element, offer, value };
}

/** A pasted number may have spaces around it, and the commas that a page shows. */
function numberField(attributes, digits, value) {
  const input = h("input.code", { ...attributes, value, pattern: `\\s*${digits}\\s*`, inputmode: "numeric", size: 20 });
  return { element: input, input, value: () => input.value.trim().replaceAll(",", "") };
}
