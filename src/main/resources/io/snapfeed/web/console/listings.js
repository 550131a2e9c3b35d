// Lists of partitions, columns and properties, and what all long lists share.

import { whenAnswered } from "./answer.js";
import { url } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

const KIND_TONES = { added: "green", dropped: "red" };

/** A first page of the list named `items`, and a button that adds the next. `fetchPage` takes a cursor. */
export function pagedGrid(headings, items, row, first, fetchPage) {
  const [body, footer] = [h("tbody"), h("div")];
  const more = h("button.button", { type: "button", onclick: loadMore }, `Show more ${items}`);
  const progress = h("div");
  let cursor, busy = false;

  function add(page) {
    body.append(...page[items].map(row));
    [cursor, busy] = [page.next_cursor, false];
    if (!cursor) footer.replaceChildren();
    else if (!footer.firstChild) footer.append(progress, h("div.pager", more));
  }

  function loadMore() {
    if (busy) return;
    busy = true;
    const refuse = (error) => {
      busy = false;
      return ui.failure(error);
    };
    progress.replaceChildren(whenAnswered(() => fetchPage(cursor), add, { waiting: null, refuse }));
  }

  add(first);
  return [ui.grid(headings, body), footer];
}

export function downloads(path, query) {
  const button = (download, label) => h("a.button", { href: url(path, { ...query, download }), download: true }, label);
  return h("div.line", h("span.muted", "Download"), button("csv", "CSV"), button("jsonl", "JSON Lines"));
}

/** `counts` are those of all partitions together. An event's partitions have no mark of partial sums. */
export function partitionList(counts, first, fetchPage) {
  const uncounted = (counts.added.uncounted_files ?? 0) + (counts.removed.uncounted_files ?? 0);
  const row = (entry) => h("tr",
    h("td.share.code", format.partition(entry.partition)),
    ui.MEASURES.map((measure) => h("td.number", ui.delta(entry, measure))));
  const [grid, footer] = pagedGrid(["Partition", "#Files", "#Records", "#Size"], "partitions", row, first, fetchPage);
  return [
    h("div.bounded.partitions", { tabindex: first.partitions.length > 8 ? 0 : null }, grid),
    footer,
    uncounted > 0 && h("p.note", `The records are partial: the rows of ${format.plural(uncounted, "file")} are unknown.`),
  ];
}

export function columnChanges(changes) {
  const row = ({ path, kinds, before, after }) => h("tr",
    h("td.code", path),
    h("td", h("div.line.wrapping", kinds.map((kind) => ui.badge(KIND_TONES[kind] ?? "amber", format.words(kind))))),
    [before, after].map((column) => h("td.code", column ? definition(column) : ui.none())));
  return h("div.column-changes", ui.grid(["Column", "Change", "Before", "After"], h("tbody", changes.map(row))));
}

function definition({ name, type, required, doc, write_default: fallback }) {
  return [`${name} ${type}`, required && " not null", fallback != null && ` default ${fallback}`, doc && h("div.muted", doc)];
}

export function propertyChanges(changes) {
  const row = ({ key, before, after }) => h("tr", [key, before, after].map((text) => h("td.code", text ?? ui.none())));
  return ui.grid(["Property", "Before", "After"], h("tbody", changes.map(row)));
}

export function keyValues(values) {
  return h("table.key-values", h("tbody", Object.keys(values).sort().map((key) =>
    h("tr", h("th.code", { scope: "row" }, key), h("td.code", values[key])))));
}

/** Each column's dotted path from the top, by id. */
export function columnPaths(columns) {
  const paths = new Map();
  columns.forEach(({ id, parent_id: parent, name }) => paths.set(id, paths.has(parent) ? `${paths.get(parent)}.${name}` : name));
  return paths;
}

export function schemaList({ columns, identifier_field_ids: identifiers }) {
  const paths = columnPaths(columns);
  const row = (column) => {
    const scope = paths.has(column.parent_id) ? `${paths.get(column.parent_id)}.` : "";
    return h("tr",
      h("td.number.faint", column.id),
      h("td.code", h("span.faint", scope), column.name),
      h("td.code", column.type),
      h("td.wide", h("div.line.wrapping",
        identifiers.includes(column.id) && ui.mark("blue", "identifier"),
        column.required && ui.mark("grey", "required"),
        column.write_default != null && h("span.muted", `default ${column.write_default}`),
        column.doc && h("span.muted", column.doc))));
  };
  return h("div.schema", ui.grid(["#Id", "Column", "Type", "Notes"], h("tbody", columns.map(row))));
}
