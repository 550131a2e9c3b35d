// A table's trend, and its events newest first.

import { draw, drawRows, h } from "./dom.js";
import { eventLink, firstSeen, marks, movesFiles, refOf, sentence, typeBadge, writer } from "./events.js";
import * as format from "./format.js";
import { cutNotice, eventsAcross, stretches } from "./names.js";
import { bounds } from "./range.js";
import { here } from "./route.js";
import { trendPanel } from "./trend.js";
import * as ui from "./widgets.js";

const PAGE_SIZE = 50;
const KINDS = [[undefined, "Everything"], ["snapshots", "Snapshots"], ["metadata", "Metadata only"]];

export function historyTab(table, params) {
  const { ref, kind, cursor } = params;
  const trend = trendPanel(params);
  const [cut, body, footer] = [h("div"), h("tbody"), h("div")];
  const element = h("div", cut, trend.element,
    ui.card("Events", ui.segments("Kind", KINDS, kind, (value) => here({ kind: value, cursor: null, event: null })),
      ui.grid([`Time (${format.ZONE})`, "Type", "Ref", "Snapshot", "#Files", "#Records", "#Size", "Written by"], body), footer));

  async function refreshEvents(detail) {
    const past = stretches(detail, params, { withDrops: true });
    const page = await eventsAcross(past, cursor, { ref, kind, ...bounds(params) }, PAGE_SIZE);
    const { table_uuid: uuid, discovered_sequence: discovered } = detail.state;
    const isFormer = (event) => (uuid && event.table_uuid ? event.table_uuid !== uuid : !event.stretch && event.sequence < discovered);
    drawRows(body, page.events.map((event) => ({ ...event, former: isFormer(event) })), row);
    draw(cut, past, () => cutNotice(past));
    draw(footer, [page.events.length, page.next_cursor], () => [
      page.events.length === 0 && (page.next_cursor
        ? ui.empty("Nothing among the newer events", "Older ones have not been searched yet.")
        : ui.empty("No events here", "Choose a longer time range, another ref or another kind.")),
      ui.pager(cursor, page.next_cursor, "Newest", "Older"),
    ]);
  }

  return {
    element,
    refresh: (detail) => Promise.all([trend.refresh(detail), refreshEvents(detail)]),
    close: trend.close,
  };
}

function row(event) {
  const text = sentence(event);
  const tags = [marks(event), event.former && ui.mark("grey", "earlier table", "It belongs to another table that had the same name."),
    event.stretch > 0 && ui.mark("violet", `as ${event.table}`, "The table had this name then.")];
  const id = event.snapshot_id && ui.copyable(event.snapshot_id, event.sequence);
  const start = [h("td", eventLink(event)), h("td", typeBadge(event)), h("td", refOf(event))];
  const style = event.type === "history.gap" ? "gap" : event.fate?.expired || event.former ? "gone" : "";
  if (!movesFiles(event)) {
    return h(`tr.${style}`, start, h("td.sentence", { colspan: 5 }, h("div.line", id, ui.clipped(text), tags)));
  }
  const figure = (measure) => h("td.number.stacked",
    h("div", event.totals ? measure.spell(event.totals) : ui.none()),
    event.type !== "table.baseline" && ui.delta(event.counts, measure));
  return h(`tr.${style}`, start,
    h("td.snapshot", h("div.line.wrapping", id, tags), event.first_seen && h("div.muted.seen", firstSeen(event))),
    ui.MEASURES.map(figure),
    h("td.by", writer(event) ?? (text && !event.first_seen ? h("span.muted", text) : ui.none())));
}
