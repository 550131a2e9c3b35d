// One event in full, over the page: its snapshot, its changes, its partitions and its files.

import { get, tablePath } from "./api.js";
import { focusOn, h } from "./dom.js";
import { marks, movesFiles, refOf, sentence, typeBadge, writer } from "./events.js";
import * as format from "./format.js";
import { columnChanges, fileList, keyValues, partitionList, propertyChanges } from "./listings.js";
import { currentRoute, go, here, link } from "./route.js";
import * as ui from "./widgets.js";

export function eventDrawer() {
  const [title, content] = [h("h2", { id: "drawer-title" }), h("div.drawer-content")];
  const close = h("button.button", { type: "button", onclick: () => element.close() }, "Close", h("kbd", "Esc"));
  const element = h("dialog.drawer", {
    "aria-labelledby": "drawer-title",
    onclick: (event) => event.target === element && element.close(),
    onclose: () => {
      if (shown == null || element.open) return;
      focusOn(`event ${shown}`);
      go(here({ event: null, of: null, focus: null }));
    },
  }, h("header", title, close), content);
  let shown;

  async function show(table, sequence, focus) {
    const wanted = sequence == null ? null : `${sequence} ${table}`;
    if (wanted === shown) return;
    shown = wanted;
    if (sequence == null) return element.close();
    title.textContent = `Event ${sequence}${table === currentRoute().table ? "" : ` of ${table}`}`;
    content.replaceChildren(ui.loading());
    if (!element.open) element.showModal();
    const path = tablePath(table, `/events/${encodeURIComponent(sequence)}`);
    const details = await get(path).then((event) => describe(event, path), ui.failure);
    if (shown !== wanted) return;
    content.replaceChildren(details);
    if (focus === "schema") content.querySelector(".column-changes")?.closest("section").scrollIntoView({ block: "nearest" });
  }

  return { element, show };
}

function describe(event, path) {
  const { snapshot, changes, gap, schema_change: schema, counts } = event;
  const listsFiles = format.fileCount(counts.added) + format.fileCount(counts.removed) + counts.updated_files > 0;
  const files = (cursor) => get(`${path}/files`, { cursor });
  return h("div",
    h("div.line.wrapping.headline", typeBadge(event), refOf(event), marks(event), h("span.muted", sentence(event))),
    event.truncated && ui.notice("amber", "The summary and the lists of changes are too large to show. `snapfeed tail --json` prints them."),
    event.doubtful && ui.notice("red", "The table's chain is broken here, so this may not be what the feed wrote. `snapfeed verify` tells what is wrong."),
    movesFiles(event) && ui.figures(event.totals, counts),
    overview(event),
    actions(event, listsFiles),
    schema && ui.card(`Schema v${schema.from_schema_id} to v${schema.to_schema_id}`, null,
      schema.known ? columnChanges(schema.columns) : ui.empty("The columns are not known", "The views do not hold both schemas.")),
    changes?.columns.length > 0 && ui.card("Columns", null, columnChanges(changes.columns)),
    changes?.properties.length > 0 && ui.card("Properties", null, propertyChanges(changes.properties)),
    gap?.missing_versions.length > 0 && ui.card("Missing versions", null, h("ul.plain.code", gap.missing_versions.map((name) => h("li", name)))),
    event.snapshot_id_count > 0 && snapshotIds(event),
    event.partition_count > 0 && ui.card("Partitions", null, later(get(`${path}/partitions`).then((page) => partitionList(page, counts)))),
    listsFiles && ui.card("Files", null, later(files().then((page) => fileList(page, files, "The event lists none.")))),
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
    ["Changed", h("span", ui.time(event.changed_at_ms), h("span.muted", " · seen by the feed ", ui.time(event.observed_at_ms)))],
    ["Written by", writer(event)],
    ["Retention", (event.ref_retention && format.retention(event.ref_retention)) || null],
    movesFiles(event) && ["Rows changed", event.data_changed ? "Yes" : "No"],
    ["Renamed from", tableLink(event.renamed_from)],
    ["Renamed to", tableLink(event.renamed_to)],
    ["Record", `${event.type}, sequence ${first === sequence ? sequence : `${first} to ${sequence}`}`],
    ["Metadata file", h("span.code", event.metadata_location)],
  ]);
}

function actions({ table, ref, sequence, snapshot_id: id, aborted, reset }, listsFiles) {
  if (aborted) return null;
  const rows = listsFiles && !reset && h("a.button.primary", { href: link({ table, tab: "rows", params: { sequence } }) }, "Changed rows");
  if (!id) return rows && h("div.line.actions", rows);
  // A sequence names the point even where a writer uses snapshot ids twice.
  const point = (prefix, own) => (ref === "main" && own ? { [`${prefix}sequence`]: sequence } : { [`${prefix}snapshot`]: id });
  // A former name has no "now", and its sequences mean nothing under the present one.
  const present = currentRoute().table;
  return h("div.line.wrapping.actions",
    rows,
    h("a.button", { href: link({ table, tab: "files", params: point("", true) }) }, "Files at this snapshot"),
    h("a.button", { href: link({ table: present, tab: "diff", params: point("from_", table === present) }) }, "Compare with main now"));
}

function snapshotIds({ type, snapshot_ids: ids, snapshot_id_count: count }) {
  return ui.card(type === "history.gap" ? "Missing snapshots" : "Expired snapshots",
    h("span.muted", ids.length < count ? `the first ${ids.length} of ${format.count(count)}` : format.count(count)),
    h("ul.plain.ids", ids.map((id) => h("li", ui.copyable(id)))));
}

/** A place for content that is still being read from the log. */
function later(content) {
  const place = h("div", ui.loading("Reading the log…"));
  content.catch(ui.failure).then((children) => place.replaceChildren(h("div", children)));
  return place;
}
