// The snapshots as a graph beside their rows, and the table's branches and tags.

import { draw, drawRows, h, svg } from "./dom.js";
import { eventLink, firstSeen, marks, sentence, typeBadge, writer } from "./events.js";
import * as format from "./format.js";
import { layOut } from "./graph.js";
import { cutNotice, eventsAcross, stretches } from "./names.js";
import { bounds } from "./range.js";
import { link } from "./route.js";
import * as ui from "./widgets.js";

const PAGE_SIZE = 300;
const MAX_REFS = 200;
const ROW = 40; // As in pages.css.
const LANE = 22;
const MARGIN = 26;
const BRANCH_TONES = ["green", "violet", "teal", "pink"];

export function lineageTab(table, params) {
  const unfolded = new Set();
  // After the API's cursor and a bar, the address says where each branch goes on from the newer pages.
  const [cursor, lines] = params.cursor?.split(/\|(.*)/s) ?? [];
  const arriving = new Map(new URLSearchParams(lines));
  const [drawing, body, footer, legend, refList] = [h("div.drawing"), h("tbody"), h("div"), h("div.legend"), h("ul.refs")];
  const element = h("div.columns",
    ui.card("Lineage", legend, h("div.graph", drawing, h("table", { "aria-label": "Snapshots, children first" }, body)), footer),
    ui.card("Branches and tags", null, refList));
  let page, refs;

  /** Returns the cursor of the next page, if there is one. */
  function redraw() {
    const more = page.next_cursor != null;
    const { rows, edges, leaving } = layOut(page.events, { refs, trunk: params.ref ?? "main", unfolded, more, arriving });
    const toneOf = branchTones(refs);
    drawing.replaceChildren(graph(rows, edges, toneOf));
    const branches = [...new Set(rows.map((row) => row.branch).filter(Boolean))].map((name) => [toneOf(name), name]);
    draw(legend, branches, () => legendEntries(branches));
    const plain = ({ kind, event, refs, folded, labelled, branch, abandoned }) =>
      (folded ? { folded: folded.map((each) => each.snapshot_id) } : { kind, event, refs, abandoned, label: labelled && [toneOf(branch), branch] });
    drawRows(body, rows.map(plain), (row) => (row.folded ? foldRow(row.folded) : eventRow(row)));
    return more ? `${page.next_cursor}|${new URLSearchParams(leaving)}` : null;
  }

  function foldRow(ids) {
    const onclick = () => {
      ids.forEach((id) => unfolded.add(id));
      redraw();
    };
    return h("tr", h("td", { colspan: 4 }, h("button.link", { type: "button", onclick }, format.plural(ids.length, "more append"))));
  }

  async function refresh(detail) {
    const past = stretches(detail, params, { withDrops: false });
    page = await eventsAcross(past, cursor, { kind: "graph", ...bounds(params) }, PAGE_SIZE);
    refs = detail.state.refs;
    const next = redraw();
    draw(refList, refs, () => refItems(table, refs));
    draw(footer, [page.events.length, next, past], () => [
      page.events.length === 0 && ui.empty("No snapshots here", "The table has none yet, or none in this time range."),
      !next && cutNotice(past),
      ui.pager(params.cursor, next, "Newest", "Older"),
    ]);
  }

  return { element, refresh };
}

function eventRow({ kind, event, refs, abandoned, label }) {
  const start = [h("td", eventLink(event)), h("td", typeBadge(event))];
  const saying = (text, ...more) => h("td.sentence", { colspan: 2 }, h("div.line", ui.clipped(text), more));
  if (kind === "break") return h("tr.gap", start, saying(sentence(event), marks(event)));
  if (kind === "move") {
    const { ref, change, base_snapshot_id: from, snapshot_id: to } = event;
    return h("tr.move", start, saying(`${ref} ${change === "rollback" ? "was rolled back" : "moved"} ${from ? `from ${from} ` : ""}to ${to}`));
  }
  return h(event.fate?.expired ? "tr.gone" : "tr", start,
    h("td", ui.copyable(event.snapshot_id, event.sequence)),
    h("td.sentence", h("div.line",
      refs.map((ref) => ui.refChip(ref.name, ref.type, format.retention(ref.retention))),
      label && ui.mark(label[0], `on ${label[1]}`),
      abandoned && event.fate?.standing !== "rolled_back" && ui.mark("red", "rolled back", "Its branch held this snapshot, and left it behind."),
      marks(event), event.first_seen && ui.clipped(firstSeen(event)), writer(event))));
}

/** A branch has one colour on every page. That of a removed branch comes from its name. */
function branchTones(refs) {
  const names = refs.filter(({ name, type }) => type === "branch" && name !== "main").map(({ name }) => name);
  const number = (name) => (names.includes(name) ? names.indexOf(name) : [...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0));
  return (name) => (name === "main" ? "blue" : BRANCH_TONES[number(name) % BRANCH_TONES.length]);
}

function graph(rows, edges, toneOf) {
  const x = (row) => MARGIN + row.lane * LANE;
  const y = (row) => (row.index + 0.5) * ROW;
  const width = 2 * MARGIN + Math.max(0, ...rows.map((row) => row.lane ?? 0)) * LANE - 8;
  const height = rows.length * ROW;
  const tone = ({ event, branch, abandoned }) => (branch ? toneOf(branch) : abandoned ? "red" : event.fate?.standing === "staged" ? "amber" : "grey");
  const path = ({ from, to, toBottom }) => {
    const start = `M${x(from)} ${y(from)}`;
    if (!to) return `${start}V${toBottom ? height : y(from) + ROW * 0.6}`;
    const bend = y(to) - ROW / 2;
    return `${start}V${y(to) - ROW}C${x(from)} ${bend} ${x(to)} ${bend} ${x(to)} ${y(to)}`;
  };
  const arrow = ({ target, ...row }) =>
    `M14 ${y(row)}H8` + (target ? `V${y(target)}H${x(target) - 9}m-4-3 4 3-4 3` : `v${ROW * 0.4}m-3-4 3 4 3-4`);
  const node = (row) => {
    if (row.kind === "break") return svg("path.break", { d: `M8 ${y(row) + 2}l5-5 6 6 6-6 6 6 6-6 5 5` });
    if (row.kind === "move") return svg("path.move-arrow", { d: arrow(row) });
    if (row.folded) return svg(`rect.node.hollow.${tone(row)}`, { x: x(row) - 4, y: y(row) - 11, width: 8, height: 22, rx: 4 });
    return svg(`circle.node.${tone(row)}.${row.event.fate?.expired ? "hollow" : ""}`, { cx: x(row), cy: y(row), r: row.refs.length ? 6.5 : 4.5 });
  };
  const dashed = (edge) => (!edge.to && !edge.toBottom) || ["amber", "red"].includes(tone(edge.from));
  return svg("svg", { width, height, "aria-hidden": "true" },
    edges.map((edge) => svg(`path.edge.${tone(edge.from)}.${dashed(edge) ? "dashed" : ""}`, { d: path(edge) })),
    rows.map(node));
}

function legendEntries(branches) {
  return [...branches, ["amber", "staged"], ["red", "rolled back"], ["grey.hollow", "expired"]]
    .map(([style, label]) => h("span", h(`span.dot.${style}`), label));
}

function refItems(table, refs) {
  const rank = (ref) => (ref.name === "main" ? 0 : ref.type === "branch" ? 1 : 2);
  // The log counts every snapshot whose files it lists.
  const files = (ref) => (ref.totals
    ? h("a", { href: link({ table, tab: "files", params: { snapshot: ref.snapshot_id } }), "data-key": `files ${ref.name}` }, "Files")
    : h("span.faint", { title: "The feed has never listed this snapshot's files." }, "Files not in the log"));
  const item = (ref) => h("li",
    h("div.line", ui.refChip(ref.name, ref.type), files(ref)),
    ui.copyable(ref.snapshot_id, `ref ${ref.name}`),
    h("div.muted", format.retention(ref.retention) || "the table's default retention"));
  return [
    refs.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_REFS).map(item),
    refs.length > MAX_REFS && h("li.muted", `${format.count(refs.length - MAX_REFS)} more are in the API.`),
    refs.length === 0 && h("li.muted", "The table has no branch or tag."),
  ];
}
