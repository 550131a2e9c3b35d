// One event in full, over the page: its snapshot, its changes, its partitions and its files.

import { whenAnswered } from "./answer.js";
import { get, latestOnly, tablePath } from "./api.js";
import { focusOn, h } from "./dom.js";
import { dropSpan, marks, movesFiles, refOf, sentence, typeBadge, writer } from "./events.js";
import { fileCard } from "./files.js";
import * as format from "./format.js";
import { columnChanges, keyValues, partitionList, propertyChanges } from "./listings.js";
import { pinned } from "./points.js";
import { NO_FILE_FILTER, currentRoute, go, here, link } from "./route.js";
import * as ui from "./widgets.js";

const getPoint = latestOnly();

export function eventDrawer() {
  const [title, content] = [h("h2", { id: "drawer-title" }), h("div.drawer-content")];
  const close = h("button.button", { type: "button", onclick: () => element.close() }, "Close", h("kbd", "Esc"));
  const element = h("dialog.drawer", {
    "aria-labelledby": "drawer-title",
    onclick: (event) => event.target === element && element.close(),
    onclose: () => {
      if (shown == null || element.open) return;
      focusOn(`event ${shown}`);
      go(here({ event: null, of: null, focus: null, ...NO_FILE_FILTER }));
    },
  }, h("header", title, close), content);
  const scrollToSchema = () => content.querySelector(".column-changes")?.closest("section").scrollIntoView({ block: "nearest" });
  let shown;

  function show(table, sequence, focus) {
    const wanted = sequence == null ? null : `${sequence} ${table}`;
    if (wanted === shown) return;
    shown = wanted;
    content.replaceChildren();
    if (sequence == null) return element.close();
    title.textContent = `Event ${sequence}${table === currentRoute().table ? "" : ` of ${table}`}`;
    const path = tablePath(table, `/events/${encodeURIComponent(sequence)}`);
    content.append(whenAnswered(() => get(path), (event) => {
      if (focus === "schema") requestAnimationFrame(scrollToSchema);
      return describe(event, path);
    }, { mayAppear: true }));
    if (!element.open) element.showModal();
  }

  return { element, show };
}

function describe(event, path) {
  const { snapshot, changes, gap, schema_change: schema, counts } = event;
  const listsFiles = format.changedFiles(counts) > 0;
  return h("div",
    h("div.line.wrapping.headline", typeBadge(event), refOf(event), marks(event), h("span.muted", sentence(event))),
    event.truncated && ui.notice("amber", "The summary and the lists of changes are too large to show. `snapfeed tail --json` prints them."),
    event.doubtful && ui.notice("red", "The table's chain is broken here, so this may not be what the feed wrote. `snapfeed verify` tells what is wrong."),
    movesFiles(event) && ui.figures(event.totals, counts),
    overview(event),
    !event.aborted && actions(event, path, listsFiles),
    schema && ui.card(`Schema v${schema.from_schema_id} to v${schema.to_schema_id}`, null,
      schema.known ? columnChanges(schema.columns) : ui.empty("The columns are not known", "The views do not hold both schemas.")),
    changes?.columns.length > 0 && ui.card("Columns", null, columnChanges(changes.columns)),
    changes?.properties.length > 0 && ui.card("Properties", null, propertyChanges(changes.properties)),
    gap?.missing_versions.length > 0 && ui.card("Missing versions", null, h("ul.plain.code", gap.missing_versions.map((name) => h("li", name)))),
    event.snapshot_id_count > 0 && snapshotIds(event),
    event.partition_count > 0 && ui.card("Partitions", null, partitions(path, counts)),
    listsFiles && fileCard("Files", { path: `${path}/files` }, { counts, nothing: "The event lists none." }),
    snapshot && Object.keys(snapshot.summary).length > 0 && ui.card("Summary", h("span.muted", "as the writer recorded it"), keyValues(snapshot.summary)));
}

function overview(event) {
  const { snapshot, first_sequence: first, sequence } = event;
  const id = (value) => value && ui.copyable(value, "drawer");
  const tableLink = (name) => name && h("a", { href: link({ table: name.table }) }, name.table);
  return ui.facts([
    ["Snapshot", id(event.snapshot_id)],
    ["Parent", id(snapshot?.parent_snapshot_id)],
    event.base_snapshot_id !== snapshot?.parent_snapshot_id && ["Measured against", id(event.base_snapshot_id)],
    ...times(event),
    ["Written by", writer(event)],
    ["Retention", (event.ref_retention && format.retention(event.ref_retention)) || null],
    movesFiles(event) && ["Rows changed", event.data_changed ? "Yes" : "No"],
    ["Renamed from", tableLink(event.renamed_from)],
    ["Renamed to", tableLink(event.renamed_to)],
    ["Record", `${event.type}, sequence ${first === sequence ? sequence : `${first} to ${sequence}`}`],
    ["Metadata file", h("span.code", event.metadata_location)],
  ]);
}

function times(event) {
  const { snapshot, changed_at_ms: changed, observed_at_ms: seen } = event;
  if (event.type === "table.dropped") {
    return [[event.renamed_to ? "Renamed" : "Dropped", [dropSpan(event), h("span.muted", " · from its last event until the feed noticed")]]];
  }
  if (event.first_seen) return [["First seen", ui.time(seen)], ["Snapshot made", snapshot && ui.time(snapshot.timestamp_ms)]];
  return [["Changed", [ui.time(changed), h("span.muted", " · seen by the feed ", ui.time(seen))]]];
}

/** The links to the event's snapshot appear once the log is known to have its files. */
function actions({ table, sequence, snapshot_id: id, reset }, path, listsFiles) {
  const line = (...content) => h("div.line.wrapping.actions",
    listsFiles && !reset && h("a.button.primary", { href: link({ table, tab: "rows", params: { sequence } }) }, "Changed rows"), content);
  const links = (at) => {
    // A former name has no "now", and its sequences mean nothing under the present one.
    const present = currentRoute().table;
    const from = pinned("from_", table === present ? at : { snapshot_id: id });
    return line(
      h("a.button", { href: link({ table, tab: "files", params: pinned("", at) }) }, "Files at this snapshot"),
      h("a.button", { href: link({ table: present, tab: "diff", params: from }) }, "Compare with main now"));
  };
  const refuse = (error) => [line(), ui.notice("grey", `The files at this snapshot cannot be shown. ${format.withLocalTimes(error.message)}`)];
  if (!id) return line();
  const waiting = line(h("span.muted", "Looking for this snapshot's files in the log…"));
  return whenAnswered(() => getPoint(`${path}/point`), links, { waiting, refuse });
}

function partitions(path, counts) {
  return whenAnswered(() => get(`${path}/partitions`), ({ entries, truncated }) => [
    partitionList(counts, { partitions: entries }),
    truncated && h("p.note", `The event lists only ${format.count(entries.length)} of its partitions. Search or download its files for the others.`),
  ], { waiting: ui.loading("Reading the log…") });
}

function snapshotIds({ type, snapshot_ids: ids, snapshot_id_count: count }) {
  return ui.card(type === "history.gap" ? "Missing snapshots" : "Expired snapshots",
    h("span.muted", ids.length < count ? `the first ${ids.length} of ${format.count(count)}` : format.count(count)),
    h("ul.plain.ids", ids.map((id) => h("li", ui.copyable(id)))));
}
