// The health of a table's data: the figures of the API's `data_health`, and its alerts.

import { h } from "./dom.js";
import * as format from "./format.js";
import * as ui from "./widgets.js";

/** The figures follow each commit after a moment. A mark for that moment would only flicker. */
const GRACE_MS = 5000;

const CONDITIONS = {
  max_age: "the data has not changed for too long",
  max_removed: "one commit removed too much",
  max_shrink: "one commit shrank the table too much",
};

const rows = (totals, sign, style) => (totals.records || totals.uncounted_files ? h(`span.${style}`, sign, format.records(totals)) : "0");
const addedRows = ({ added }) => rows(added, "+", "plus");

/** The share counts the rows of new delete files too, so they are shown beside those of removed files. */
function removedRows({ added, removed }) {
  const deletes = added.delete_records - removed.delete_records;
  return [rows(removed, "−", "minus"), deletes > 0 && h("span.minus.by-deletes", `−${format.count(deletes)} by deletes`)];
}

const ofCounts = (spell) => ({ last_data_change: change }) =>
  change && (change.reset ? h("span.faint", { title: "The log does not know what this commit changed." }, "unknown") : spell(change.counts));

/** Each figure with its order in the API, and its spelling, which is null where it is not known. */
export const FIGURES = [
  {
    label: "Data changed", sort: "data_changed", meaning: "When main's rows last changed. A compaction or an expiry does not count.",
    spell: ({ data_changed_at_ms: at, last_data_change: change }) => at && h("span.last-change", ui.ago(at), change && changeBadges(change.changes)),
  },
  { label: "Rows added", sort: "added_records", meaning: "The rows in the data files that the last change of data added.", number: true, spell: ofCounts(addedRows) },
  { label: "Rows removed", sort: "removed_records", meaning: "The rows in the data files that the last change of data removed.", number: true, spell: ofCounts(removedRows) },
  {
    label: "Share removed", sort: "removed_share", meaning: "How much of the table the last change of data removed.", number: true,
    spell: ({ last_data_change: change }) => known(change?.removed_share, format.percent),
  },
  { label: "Small files", sort: "small_files", meaning: "Data files under 32 MiB.", number: true, spell: (health) => known(health.small_files, format.count) },
  {
    label: "Deletes per file", sort: "delete_files_per_data_file", meaning: "Delete files for each data file.", number: true,
    spell: (health) => known(health.delete_files_per_data_file, format.ratio),
  },
];

const known = (value, spell) => (value == null ? null : spell(value));

/** Some writers overwrite with a delete and an append in one commit. */
function changeBadges(changes) {
  const kinds = [...new Set(changes)];
  const overwrite = kinds.length > 1 && kinds.every((kind) => ["append", "delete", "overwrite"].includes(kind));
  return h("span", { title: changes.map(format.words).join(", then ") }, (overwrite ? ["overwrite"] : kinds).map(ui.changeBadge));
}

/**
 * Makes a function for one page, which takes each answer's `data_health` and gives what to draw.
 * That is `outdated` if it has been behind for the grace period, or ever since the page first saw it.
 */
export function outdatedMarker() {
  const awaitedByTable = new Map();
  return (health, nowMs = performance.now()) => {
    if (!health) return null;
    const { behind, published_sequence: published, ...figures } = health;
    let awaited = awaitedByTable.get(health.table);
    // A busy table may be behind in every answer, so what counts is whether the figures have reached an earlier one.
    if (!behind) awaited = null;
    else if (awaited === undefined) awaited = { sequence: published, untilMs: 0 };
    else if (!awaited || awaited.sequence <= health.sequence) awaited = { sequence: published, untilMs: nowMs + GRACE_MS };
    awaitedByTable.set(health.table, awaited);
    return { ...figures, outdated: awaited != null && awaited.untilMs <= nowMs };
  };
}

export const outdatedMark = (health) => health?.outdated &&
  ui.mark("amber", "figures behind", "The table has newer events than the figures and alerts of its data account for.");

export function alertMarks(health) {
  return (health?.alerts ?? []).map((alert) => {
    const firing = alert.state === "firing";
    return h(`span.${firing ? "badge.red" : "mark.grey"}.alert`, { title: alertSentence(alert) }, firing ? alert.alert : `${alert.alert}?`);
  });
}

function alertSentence({ alert, condition, state, since_ms: since }) {
  return state === "firing"
    ? `The alert ${alert} has been firing since ${format.localTime(since)}: ${CONDITIONS[condition] ?? format.words(condition)}.`
    : `The alert ${alert} cannot be judged, since the feed has not read the table lately.`;
}

/** The alerts and the figures, for a table's page. */
export function healthPanel(health) {
  if (!health) return null;
  const figure = ({ label, meaning, spell }) => h("div", { title: meaning }, h("span.label", label), h("strong", spell(health) ?? ui.none()));
  return [
    health.alerts.map((alert) => ui.notice(alert.state === "firing" ? "red" : "grey", alertSentence(alert))),
    h(`section.card.data-health.${health.outdated ? "outdated" : ""}`, { "aria-label": "Health of the data" },
      h("div.figures", FIGURES.map(figure)), outdatedMark(health)),
  ];
}
