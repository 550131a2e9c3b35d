// The list of tables. The server searches, sorts and pages it, so its length does not matter.

import { get, keepFresh } from "./api.js";
import { draw, drawRows, h } from "./dom.js";
import * as format from "./format.js";
import { FIGURES, alertMarks, outdatedMark, outdatedMarker } from "./health.js";
import { go, here, link } from "./route.js";
import * as ui from "./widgets.js";

const PAGE_SIZE = 50;

// A column has a `label` and a `cell`, which is null for a row without a value. One with a `sort` is a link.
const FEED_COLUMNS = [
  { label: "Table", sort: "name", ascending: true, style: "wide", cell: nameCell },
  { label: "Health", sort: "health", ascending: true, cell: ({ health, lifecycle }) => ui.healthBadge(health, lifecycle) },
  { label: "Lag", sort: "lag", style: "number.lag", cell: ({ lag_ms: lag }) => (lag == null ? null : lag < 1000 ? "< 1 s" : format.duration(lag)) },
];
const LAST_COMMIT_COLUMN = {
  label: "Last commit", sort: "last_commit",
  cell: ({ last_commit: commit }) => commit && h("span.last-change", ui.ago(commit.changed_at_ms), commit.change && ui.changeBadge(commit.change)),
};
const DATA_COLUMNS = [
  { label: "Alerts", sort: "alerts", style: "alerts", cell: ({ data_health: data }) => (data?.alerts.length ? alertMarks(data) : null) },
  ...FIGURES.map(({ label, sort, meaning, number, spell }) =>
    ({ label, sort, meaning, style: number ? "figure.number" : "figure", cell: ({ data_health: data }) => data && spell(data) })),
];
const TOTAL_COLUMNS = ui.MEASURES.map(({ label, spell }) =>
  ({ label, sort: label === "Size" && "size", style: "number", cell: ({ totals }) => totals && spell(totals) }));

export function tablesPage() {
  const search = h("input.search", {
    id: "search", type: "search", placeholder: "Search tables", "aria-label": "Search tables",
    autocomplete: "off", spellcheck: "false", maxlength: 256,
    oninput: () => go(here({ search: search.value, cursor: null }), { replace: true }),
    onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && focusFirstRow(event),
  });
  const [total, notices, filters, footer] = [h("span.count"), h("div"), h("div"), h("div", ui.loading())];
  const [head, body] = [h("thead"), h("tbody")];
  const element = h("div",
    h("div.title", h("h1", "Tables"), total),
    notices,
    h("section.card",
      h("header", h("label.search-box", search, h("kbd", "/")), filters),
      h("div.scroll", h("table.tables", head, body)),
      footer));
  const markOutdated = outdatedMarker();
  let refresher;

  function focusFirstRow(event) {
    event.preventDefault();
    body.querySelector("a")?.focus();
  }

  async function refresh({ search, health, sort, cursor }, wanted) {
    const page = await get("tables", { search, health, sort, cursor, limit: PAGE_SIZE });
    if (!wanted()) return;
    total.textContent = format.count(page.total);
    draw(notices, page.notices, () => page.notices.map((text) => ui.notice("amber", text)));
    draw(filters, [page.health_counts, here()], () => healthFilter(page.health_counts, health));
    // The last commit is only a snapshot, so the figures of the whole commit take its place where there are any.
    const withData = page.tables.some((table) => table.data_health);
    const columns = [FEED_COLUMNS, withData ? DATA_COLUMNS : LAST_COMMIT_COLUMN, TOTAL_COLUMNS].flat();
    draw(head, [here(), withData], () => headings(columns, sort ?? "name"));
    drawRows(body, page.tables.map((table) => ({ ...table, data_health: markOutdated(table.data_health), withData })), (table) => row(columns, table));
    draw(footer, [page.tables.length, page.next_cursor, here()], () => [
      page.tables.length === 0 && nothing(search || health || cursor),
      ui.pager(cursor, page.next_cursor, "First page", "Next page"),
    ]);
  }

  function showFailure(error) {
    draw(notices, error.message, () => !error.mayPass && ui.failure(error));
    if (!body.children.length) draw(footer, null, () => null);
  }

  return {
    element,
    show({ params }) {
      ui.setValue(search, params.search);
      refresher?.stop();
      refresher = keepFresh((wanted) => refresh(params, wanted), 2000, showFailure);
    },
    close: () => refresher?.stop(),
  };
}

function healthFilter(counts, chosen) {
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const label = (text, count) => [text, h("span.count", format.count(count ?? 0))];
  const states = ui.HEALTH_STATES.filter((health) => counts[health] || health === chosen).map((health) =>
    [health, [h(`span.dot.${ui.healthTone(health)}`), label(ui.healthLabel(health), counts[health])]]);
  return ui.segments("Health", [[undefined, label("all", all)], ...states], chosen, (health) => here({ health, cursor: null }));
}

function headings(columns, sorted) {
  return h("tr", columns.map(({ label, sort, ascending, meaning, style = "" }) =>
    h(`th.${style}`, { scope: "col", title: meaning, "aria-sort": sort === sorted && (ascending ? "ascending" : "descending") },
      sort ? h("a", { href: here({ sort, cursor: null }), "data-key": `sort ${sort}` }, label) : label)));
}

function row(columns, table) {
  return h(table.data_health?.outdated ? "tr.outdated" : "tr",
    columns.map(({ label, cell, style = "" }) => h(`td.${style}`, { "data-label": label }, cell(table) ?? ui.none())));
}

function nameCell({ table, health, error, lifecycle, incomplete, data_health: data }) {
  return [
    h("a.row-link", { href: link({ table }), "data-key": `table ${table}` }, ui.tableName(table)),
    lifecycle === "dropped" && health !== "absent" && ui.mark("grey", "dropped"),
    incomplete && ui.mark("amber", "incomplete"),
    outdatedMark(data),
    error && h("div.error-line", { title: error }, error),
  ];
}

function nothing(filtered) {
  return filtered
    ? ui.empty("No table matches", "Try a part of a name, or a pattern such as ", h("code", "sales.*"), ". ", h("a", { href: link({}) }, "Show all tables"))
    : ui.empty("No tables yet", "They appear here as the feed discovers them. If none does, run ", h("code", "snapfeed check"), " with the same settings.");
}
