// The rows that one event changed. The server reads data files for each page, so a page is asked for once.

import { whenAnswered } from "./answer.js";
import { get, tablePath } from "./api.js";
import { h } from "./dom.js";
import { marks, refOf, typeBadge, writer } from "./events.js";
import * as format from "./format.js";
import { atEvent } from "./route.js";
import * as ui from "./widgets.js";

const OPS = {
  c: { tone: "green", sign: "+", word: "created" },
  u: { tone: "amber", sign: "~", word: "updated" },
  d: { tone: "red", sign: "−", word: "deleted" },
};
const NUMBER = /^(int|long|float|double|decimal)/;
// What a browser would hide or act on: controls but for tab and newline, zero-width and direction marks.
const INVISIBLE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g;

export function rowsTab(table, { sequence, cursor }) {
  const [headline, content] = [h("div.line.wrapping.event-line"), h("div")];
  const path = tablePath(table, `/events/${encodeURIComponent(sequence)}`);
  let asked = false;

  async function ask() {
    headline.replaceChildren(...describe(await get(path)).flat().filter(Boolean));
    return get(`${path}/rows`, { cursor });
  }

  function load() {
    const refuse = (error) => (error.status === 409 ? ui.notice("grey", error.message) : ui.failure(error));
    content.append(whenAnswered(ask, (page) => rowCard(page, cursor), { waiting: h("div.card", ui.loading("Reading the data files…")), refuse }));
  }

  return {
    element: h("div", headline, content),
    refresh() {
      if (asked) return;
      asked = true;
      if (sequence) load();
      else content.append(h("div.card", ui.empty("No event is chosen", "Open one in the history, and choose Changed rows.")));
    },
  };
}

function describe(event) {
  return [
    h("h2", `Event ${event.sequence}`), typeBadge(event), refOf(event), marks(event),
    h("span.muted", ui.time(event.changed_at_ms)), writer(event),
    h("a.button", { href: atEvent(event), "data-key": `event ${event.sequence} ${event.table}` }, "Files and details"),
  ];
}

function rowCard({ columns, rows, offset, counts, next_cursor: next, schema_id: schemaId }, cursor) {
  const total = counts && counts.c + counts.u + counts.d;
  if (total === 0) return h("div.card", ui.empty("No row changed", "The event changed files, but the columns that are shown have the same rows before and after it."));
  const range = rows.length ? `Changes ${format.count(offset + 1)} to ${format.count(offset + rows.length)}` : "No more changes";
  const title = counts && rows.length === total ? format.plural(total, "changed row") : `${range}${counts ? ` of ${format.count(total)}` : ""}`;
  return h("div",
    ui.card(title, counts ? opCounts(counts) : h("span.muted", "Too many more to count here"),
      h("div.scroll", { tabindex: 0, role: "region", "aria-label": "Changed rows" }, h("table.changed-rows",
        h("thead", h("tr", h("th", { scope: "col" }, "Change"), columns.map(heading))),
        h("tbody", rows.map((row) => changedRow(row, columns))))),
      ui.pager(cursor, next, "First page", "Next page")),
    h("p.note", `Read from the table's data files, in schema v${schemaId}. Text is in quotes, and NULL is no value.`,
      !columns.some((column) => column.key) && " The table has no key, so an update may show as a deleted and a created row."));
}

function opCounts(counts) {
  return h("div.line.op-counts", Object.entries(OPS).filter(([op]) => counts[op] > 0)
    .map(([op, { tone, sign, word }]) => ui.badge(tone, `${sign} ${format.count(counts[op])} ${word}`)));
}

const isNumber = ({ type, masked }) => !masked && NUMBER.test(type);

function heading(column) {
  return h(isNumber(column) ? "th.number" : "th", { scope: "col" },
    h("div.line", column.name, column.key && ui.mark("blue", "key"), column.masked && ui.mark("violet", "masked", "A keyed hash stands for the value.")),
    h("div.type", column.type));
}

function changedRow({ op, before, after, changed }, columns) {
  const { tone, sign, word } = OPS[op];
  const cell = (column, index) => h(isNumber(column) ? "td.number" : "td", changed.includes(index)
    ? [h("del", value(before[index], column)), h("span.arrow", { role: "img", "aria-label": "becomes" }, "→"), h("ins", value(after[index], column))]
    : value((after ?? before)[index], column));
  return h(`tr.${tone}`, h("th", { scope: "row" }, `${sign} ${word}`), columns.map(cell));
}

/** The quotes around text come from the style sheet, so that a copied value has none. */
function value(cell, { type, masked }) {
  if (cell === null) return h("span.null", "NULL");
  const text = cell.text.replace(INVISIBLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const quoted = !masked && (type === "string" || text === "");
  return [
    h(`span.value.${quoted ? "text" : ""}.${cell.omitted ? "cut" : ""}`, text),
    cell.omitted && h("span.omitted", `cut: ${format.plural(cell.omitted, "more character")}`),
  ];
}
