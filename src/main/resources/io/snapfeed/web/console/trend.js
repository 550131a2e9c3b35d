// The charts of a branch in a time range, and what must be said about them.

import { trendCharts } from "./charts.js";
import { draw, h } from "./dom.js";
import * as format from "./format.js";
import { pageOf, stretches } from "./names.js";
import { bounds } from "./range.js";
import { millis } from "./times.js";
import * as ui from "./widgets.js";

const MAX_POINTS = 10_000;
const MAX_IN_FLIGHT = 1000;
const DOUBTS = {
  gap: "The range ends inside a gap in the history, so the totals at that time are unknown.",
  unwatched: "The feed had stopped watching the table, so the totals at that time are unknown.",
  too_old: "Its last one before the range is too far back to find here. Time travel shows the totals at that time.",
  drop: "The table was dropped at an unknown time after that, so it may have been gone already.",
};

export function trendPanel(params) {
  const ref = params.ref ?? "main";
  const charts = trendCharts();
  const [warning, note] = [h("div"), h("p.note")];
  let points = [], capped = false, settled = 0, drawnFor, held;

  /** The newest points of some stretches, and whether there are more. */
  async function fetchPoints(past, query) {
    const found = [];
    for (const stretch of past) {
      for (let cursor; cursor !== null; ) {
        if (found.length >= MAX_POINTS) return { points: found, capped: true };
        const page = await pageOf(stretch, "/trend", { ref, ...query, cursor, limit: MAX_POINTS });
        found.push(...(page.points ?? []).map((point) => ({ ...point, table: stretch.table })));
        cursor = page.next_cursor ?? null;
      }
    }
    return { points: found, capped: false };
  }

  /** Where the branch stood at a time, under whichever name the table had then. */
  async function fetchHeld(past, time) {
    for (const stretch of past) {
      const { point, doubt } = await pageOf(stretch, "/totals", { ref, time });
      if (point || doubt) return { point: point && { ...point, table: stretch.table }, doubt };
    }
    return {};
  }

  /** Asks only for the points that are new, unless the table's past has changed or a baseline has counted the branch. */
  async function refresh(detail) {
    const range = bounds(params);
    const past = stretches(detail, params, { withDrops: false });
    const head = detail.state.refs.find(({ name }) => name === ref);
    const basis = JSON.stringify([past, detail.state.lifecycle, isUncounted(head)]);
    const anew = drawnFor !== basis;
    const fresh = await fetchPoints(anew ? past : [past[0]], { ...range, after: anew ? 0 : settled });
    const inRange = (point) => typeof range.from !== "number" || point.changed_at_ms >= range.from;
    const all = anew ? fresh.points : [...fresh.points, ...points.filter(inRange)];
    const changed = anew || fresh.points.length > 0 || all.length !== points.length;
    if (changed) held = all.length === 0 && range.from ? await fetchHeld(past, range.to) : null;

    const newest = fresh.points.find((point) => point.table === detail.table)?.sequence ?? 0;
    // A table's state may reach the server just before its newest events do.
    settled = Math.max(anew ? 0 : settled, newest, detail.state.sequence - MAX_IN_FLIGHT);
    capped = (capped && !anew) || fresh.capped || all.length > MAX_POINTS;
    drawnFor = basis;
    points = all.slice(0, MAX_POINTS);
    if (changed) show(range, head);
  }

  function show({ from, to }, head) {
    const standing = held?.point;
    const level = standing && [to ?? Date.now(), from].map((time) => ({ ...standing, drawn_at_ms: millis(time) }));
    charts.show(level || points);
    note.textContent = held ? emptyRangeNote(ref, held) : pointsNote(ref, points, capped);
    const uncounted = isUncounted(standing ?? points[0] ?? (!from && !to && head));
    draw(warning, uncounted, () => uncounted && ui.notice("amber", whyUncounted(ref)));
  }

  return { element: h("div", warning, charts.element, note), refresh, close: charts.close };
}

const isUncounted = (point) => Boolean(point?.snapshot_id && !point.totals && !point.doubtful);

function whyUncounted(ref) {
  const remedy = ref === "main"
    ? "`snapfeed baseline` asks the feed to list them."
    : `The feed lists a branch's files if the setting follow names it, as in follow=main,${ref}.`;
  return `There are no totals for ${ref}. Its snapshot is from before the log's start or from inside a gap, so the log does not have its files. ${remedy}`;
}

function emptyRangeNote(ref, { point, doubt }) {
  return [
    `No snapshot of ${ref} lies in this range.`,
    point?.snapshot_id
      ? `The charts show the totals that held then, which date from ${format.localTime(point.changed_at_ms)}.`
      : !doubt && `The history has no snapshot at which ${ref} stood then.`,
    DOUBTS[doubt],
  ].filter(Boolean).join(" ");
}

function pointsNote(ref, points, capped) {
  return [
    `${capped ? "Only the newest " : ""}${format.plural(points.length, "snapshot")} of ${ref}, one point each.`,
    "Records that delete files hide still count.",
    points.some((point) => point.totals?.uncounted_files) && "Files whose rows are unknown are left out of them.",
    points.slice(1).some(isUncounted) && "A snapshot whose files the log does not have has no totals.",
    "Click a point to open it, or drag to zoom.",
  ].filter(Boolean).join(" ");
}
