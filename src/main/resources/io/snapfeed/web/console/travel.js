// Time travel and the difference between two points, both replayed from the log.

import { get, tablePath, url } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { columnChanges, fileList, partitionList, schemaList } from "./listings.js";
import { timeInput, timeOf } from "./range.js";
import { currentRoute, go, link } from "./route.js";
import * as ui from "./widgets.js";

const FIELDS = ["ref", "snapshot", "sequence", "time"];
const MODES = [["latest", "Latest"], ["time", "At a time"], ["snapshot", "Snapshot id"], ["sequence", "Feed sequence"]];

export function filesTab(table, params) {
  const path = tablePath(table, "/files");
  return replayTab(table, "files", params, [["", "Point"]], "Show files", async (query) => {
    const page = await get(path, query);
    const { at } = page;
    return [
      notes(at),
      h("section.card.summary", position("State at", at), ui.figures(page.totals)),
      ui.card("Query this point", null, restoreCommand(table, at)),
      ui.card("Live files", downloads(path, pinned("", at)), fileList(page, (cursor) => get(path, { ...query, cursor }), "The table was empty at this point.")),
      at.schema && ui.card(`Schema v${at.schema.schema_id}`, null, schemaList(at.schema)),
    ];
  });
}

export function diffTab(table, params) {
  const path = tablePath(table, "/diff");
  return replayTab(table, "diff", params, [["from_", "From"], ["to_", "To"]], "Compare", async (query) => {
    if (!Object.keys(query).some((name) => name.startsWith("from_"))) {
      return h("div.card", ui.empty("Choose two points", "The difference is net: a file that came and went between them is not in it."));
    }
    const page = await get(path, query);
    const { from, to } = page;
    return [
      notes(from, to),
      h("section.card.summary", position("From", from), position("To", to), ui.figures(null, page.counts)),
      page.columns.length > 0 && ui.card("Columns", null, columnChanges(page.columns)),
      page.partitions.entries.length > 0 && ui.card("Partitions", null, partitionList(page.partitions, page.counts)),
      ui.card("Files", downloads(path, { ...pinned("from_", from), ...pinned("to_", to) }),
        fileList(page, (cursor) => get(path, { ...query, cursor }), "Both points hold the same files.")),
    ];
  });
}

/** A form of points, and the answer for those in the address. An answer does not change under the reader. */
function replayTab(table, tab, params, points, action, answer) {
  const result = h("div");
  const element = h("div");
  const names = points.flatMap(([prefix]) => FIELDS.map((field) => prefix + field));
  const query = Object.fromEntries(Object.entries(params).filter(([name]) => names.includes(name)));

  async function load() {
    result.replaceChildren(h("div.card", ui.loading("Replaying the log…")));
    result.replaceChildren(h("div", await answer(query).catch(ui.failure)));
  }

  function refresh({ state }) {
    if (element.firstChild) return;
    const pickers = points.map(([prefix, label]) => picker(prefix, label, params, state.refs));
    const onsubmit = (event) => {
      event.preventDefault();
      const address = link({ table, tab, params: Object.assign({}, ...pickers.map((each) => each.value())) });
      if (address === link(currentRoute())) load();
      else go(address);
    };
    element.append(h("form.card.points", { onsubmit }, pickers.map((each) => each.element), h("button.button.primary", { "data-key": "replay" }, action)), result);
    load();
  }

  return { element, refresh };
}

function picker(prefix, label, params, refs) {
  const given = (field) => params[prefix + field];
  const unset = prefix === "from_" && !given("ref") ? "time" : "latest";
  const start = FIELDS.slice(1).find(given) ?? unset;
  const control = (name) => ({ "aria-label": `${label}: ${name}`, "data-key": prefix + name });
  const digits = (field, pattern) =>
    h("input.code", { ...control(field), value: given(field), pattern, inputmode: "numeric", placeholder: field === "snapshot" ? "id" : "number", size: 20 });
  const inputs = { time: timeInput(`${label}: time`, given("time")), snapshot: digits("snapshot", "-?[0-9]+"), sequence: digits("sequence", "[0-9]+") };
  const ref = h("select", control("ref"), [...new Set(["main", given("ref") ?? "main", ...refs.map(({ name }) => name)])]
    .map((name) => h("option", { value: name, selected: name === (given("ref") ?? "main") }, name)));
  const mode = h("select", { ...control("kind"), onchange: arrange }, MODES.map(([value, text]) => h("option", { value, selected: value === start }, text)));

  function arrange() {
    ref.hidden = mode.value === "snapshot";
    for (const [field, input] of Object.entries(inputs)) {
      input.required = field === mode.value;
      input.hidden = input.disabled = !input.required;
    }
  }

  arrange();
  return {
    element: h("div.line.wrapping", { role: "group", "aria-label": label }, h("span.label", label), mode, ref, Object.values(inputs)),
    value: () => ({
      [`${prefix}ref`]: ref.hidden ? null : ref.value,
      [prefix + mode.value]: mode.value === "time" ? timeOf(inputs.time) : inputs[mode.value]?.value,
    }),
  };
}

function position(label, at) {
  return h("div.position",
    h("span.label", label),
    h("div.line", at.snapshot_id ? ui.copyable(at.snapshot_id, label) : h("span", "No snapshot")),
    h("span.muted", ui.time(at.changed_at_ms), at.ref && ` · ${at.ref}`, ` · sequence ${format.count(at.sequence)}`));
}

const notes = (...positions) => [...new Set(positions.flatMap((at) => at.notes))].map((text) => ui.notice("amber", text));

/** The point that was shown, which a later commit does not move. */
function pinned(prefix, at) {
  return at.ref ? { [`${prefix}ref`]: at.ref, [`${prefix}sequence`]: at.sequence } : { [`${prefix}snapshot`]: at.snapshot_id };
}

/** The table's name follows `--` if it could be taken for a flag. */
function restoreCommand(table, at) {
  const flags = [...Object.entries(pinned("", at)).map(([name, value]) => `--${name}=${shellWord(value)}`), "--to=./restored"];
  const words = table.startsWith("-") ? [...flags, "--", shellWord(table)] : [shellWord(table), ...flags];
  return h("div.restore",
    ui.copyable(`snapfeed restore ${words.join(" ")}`, "restore"),
    h("span.muted", "This makes a real Iceberg table of it, if its files still exist. Add the feed's --config or --kafka."));
}

const shellWord = (value) => /^[\w./:-]+$/.test(value) ? value : `'${String(value).replaceAll("'", "'\\''")}'`;

function downloads(path, point) {
  const button = (download, label) => h("a.button", { href: url(path, { ...point, download }), download: true }, label);
  return h("div.line", h("span.muted", "Download"), button("csv", "CSV"), button("jsonl", "JSON Lines"));
}
