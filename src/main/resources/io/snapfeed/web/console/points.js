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

/** The parameters that ask for a shown point again. One under a former name has no sequence here, but cannot move either. */
export const repeatable = (prefix, at, params) => (at.ref && at.sequence ? pinned(prefix, at) : pointQuery(prefix, params));

/** A point as its reader asked for it, for a file's name. The latest state of main is named by its time. */
export function pointLabel(prefix, params, at) {
  const [ref = "main", snapshot, sequence, time] = pointNames(prefix).map((name) => params[name]);
  if (snapshot) return `snapshot-${at.snapshot_id}`;
  const when = sequence ? `sequence-${sequence}` : time ? spell(time) : ref === "main" && format.localTime(at.changed_at_ms);
  return [ref, when].filter(Boolean).join("-").replaceAll(":", "");
}

/** What the last search for refs found, so that the next reads only the events since. */
let searched = {};

/** The branches and tags that the table had and has no more, each at its last snapshot. `cut` says that older ones may be missing. */
export async function removedRefs({ table, discovered_sequence: discovered, refs: present }) {
  const known = searched.table === table && searched.discovered === discovered ? searched : { refs: [], cut: false };
  const after = known.refs[0]?.sequence ?? discovered;
  const found = [];
  let cursor;
  for (let pages = 0; cursor !== null && pages < MAX_REF_PAGES; pages++) {
    const page = await get(tablePath(table, "/refs"), { after, cursor, limit: 1000 });
    found.push(...page.refs);
    cursor = page.next_cursor;
  }
  const refs = [...Map.groupBy([...found, ...known.refs], ({ name }) => name).values()].map(([newest]) => newest);
  searched = { table, discovered, refs, cut: known.cut || cursor !== null };
  const names = new Set(["main", ...present.map(({ name }) => name)]);
  return { refs: refs.filter(({ name }) => !names.has(name)), cut: searched.cut };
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

  function offer({ refs: gone, cut }) {
    removed = gone;
    const chosen = ref.value;
    [...ref.options].filter(({ value }) => removed.some(({ name }) => name === value)).forEach((option) => option.remove());
    if (removed.length) ref.append(h("optgroup", { label: "Removed" }, removed.map(({ name }) => h("option", { value: name }, `${name} (removed)`))));
    if (cut) ref.append(h("option", { disabled: true }, "Refs that were removed long ago are not listed"));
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
