// Puts events into words and marks, for the history, the lineage and the drawer alike.

import { h } from "./dom.js";
import * as format from "./format.js";
import { atEvent } from "./route.js";
import { badge, changeBadge, mark, refChip, time } from "./widgets.js";

const BASELINE_REASONS = {
  start: "Lists the files that were there when the feed began to follow the branch",
  gap: "Repairs the gap",
  requested: "Asked for by an operator",
  row_ids: "Files were given row ids",
  weight: "Restates the files, for quick replay",
  age: "Restates the files, for finite retention",
};

const TYPE_BADGES = {
  "table.discovered": ["grey", "discovered"],
  "table.baseline": ["grey", "baseline"],
  "metadata.changed": ["grey", "metadata"],
  "snapshots.expired": ["grey", "expiry"],
  "history.gap": ["red", "gap"],
  "table.dropped": ["red", "dropped"],
  "table.unwatched": ["grey", "unwatched"],
};

export function typeBadge(event) {
  if (event.aborted) return badge("red", "aborted");
  if (event.renamed_from || event.renamed_to) return badge("violet", "renamed");
  if (Object.hasOwn(TYPE_BADGES, event.type)) return badge(...TYPE_BADGES[event.type]);
  if (event.type === "ref.updated" && !movesFiles(event)) return badge("grey", event.ref_type);
  return event.change ? changeBadge(event.change) : badge("grey", event.type);
}

/** Whether the event's own figures are worth a row's columns. */
export function movesFiles(event) {
  if (event.aborted || !event.snapshot_id) return false;
  const { added, removed } = event.counts;
  return event.type !== "ref.updated" || event.ref === "main" || format.fileCount(added) + format.fileCount(removed) > 0;
}

export function refOf(event) {
  return event.ref != null && event.type !== "table.dropped" &&
    refChip(event.ref, event.ref_type, format.retention(event.ref_retention));
}

/** What happened, where the type and the figures do not say it. */
export function sentence(event) {
  if (event.aborted) return "Closed unfinished, because its manifests expired";
  switch (event.type) {
    case "table.discovered":
      return event.renamed_from ? `Renamed from ${event.renamed_from.table}` : `The feed found the table. ${firstSeen(event)}`;
    case "table.baseline":
      return BASELINE_REASONS[event.reason];
    case "metadata.changed":
      return metadataSentence(event.changes);
    case "snapshots.expired":
      return `${format.plural(event.snapshot_id_count, "snapshot")} left the table's metadata`;
    case "history.gap":
      return event.gap?.description ?? "History is missing";
    case "table.dropped":
      if (event.renamed_to) return `Renamed to ${event.renamed_to.table}`;
      return `${event.reason === "recreated" ? "Another table took the name" : "The table was dropped"} ${dropSpan(event)}`;
    case "table.unwatched":
      return "The settings no longer include the table";
    case "ref.updated":
      return refSentence(event);
    default:
      return null;
  }
}

/** For a table or a ref that was there before the feed looked. */
export function firstSeen({ observed_at_ms: seen, snapshot }) {
  return `First seen ${format.localTime(seen)}${snapshot ? `; snapshot made ${format.localTime(snapshot.timestamp_ms)}` : ""}`;
}

/** No catalog records when a table was dropped. */
export function dropSpan({ existed_at_ms: existed, observed_at_ms: noticed }) {
  return `${existed == null ? "before" : `between ${format.localTime(existed)} and`} ${format.localTime(noticed)}`;
}

function refSentence(event) {
  const retention = format.retention(event.ref_retention);
  if (!event.snapshot_id) return "Removed";
  if (event.snapshot_id === event.base_snapshot_id) return `Retention changed: ${retention || "the table's default"}`;
  if (event.change === "rollback") return "Back to an earlier snapshot";
  // Main's event has no base either where its old snapshot can no longer be read.
  if (!event.base_snapshot_id && !(event.reset && event.ref === "main")) return [event.first_seen ? firstSeen(event) : "Created", retention].filter(Boolean).join(", ");
  return !event.change || event.change === "jump" ? "Moved" : "Fast-forwarded";
}

function metadataSentence(changes) {
  if (!changes?.aspects.length) return "A new version that changes nothing";
  const some = (items) => items.slice(0, 3).join(", ") + (items.length > 3 ? ` and ${items.length - 3} more` : "");
  const details = {
    schema: some(changes.columns.map(columnPhrase)),
    properties: some(changes.properties.map(({ key, after }) => (after == null ? `${key} removed` : `${key} = ${after}`))),
  };
  const text = changes.aspects.map((aspect) => format.words(aspect) + (details[aspect] ? `: ${details[aspect]}` : " changed")).join("; ");
  return text[0].toUpperCase() + text.slice(1);
}

function columnPhrase({ path, kinds: [kind], before, after }) {
  if (kind === "renamed") return `${path.slice(0, -after.name.length)}${before.name} renamed to ${after.name}`;
  return kind === "retyped" ? `${path} retyped from ${before.type} to ${after.type}` : `${path} ${format.words(kind)}`;
}

/** What Iceberg itself no longer shows about an event, and the way to its schema's difference. */
export function marks(event) {
  const { fate, schema_change: schema } = event;
  const expiredAt = fate?.expired_at_ms == null ? "" : ` on ${format.localTime(fate.expired_at_ms)}`;
  const published = fate?.published_as_snapshot_id;
  return [
    schema && h("a.mark.violet", {
      href: atEvent(event, "schema"), title: "Show the columns that changed", "data-key": `schema ${event.sequence} ${event.table}`,
    }, `schema v${schema.to_schema_id}`),
    fate?.standing === "staged" && mark("amber", published ? "staged, cherry-picked" : "staged", published ? `Published as ${published}` : "No ref has reached this snapshot."),
    fate?.standing === "rolled_back" && mark("red", "rolled back", "Main held this snapshot, and left it behind."),
    fate?.expired && mark("grey", "expired", `It left the table's metadata${expiredAt}. Only the log still has it.`),
    event.type === "metadata.changed" && mark("grey", "metadata only", "It made no snapshot, so Iceberg's history does not show it."),
    event.doubtful && mark("red", "broken chain", "This record or its neighbour is not what the feed wrote."),
    event.missing_records > 0 && mark("red", `after ${format.plural(event.missing_records, "unread record")}`, "The log no longer holds them, or they are corrupt."),
  ];
}

/** The engine and the job, which is a link where a pattern fits. */
export function writer({ attribution, sequence }) {
  if (!attribution) return null;
  const { engine, engine_version: version, job_id: id, job_name: name, user, links } = attribution;
  const job = name ?? id;
  const anchor = (target, index) => h("a.external", {
    href: target.url, target: "_blank", rel: "noopener noreferrer", title: id, "data-key": `job ${sequence} ${index}`,
  }, index === 0 && job ? job : target.name);
  return h("span.writer",
    engine && h("span.engine", { title: [engine, version].filter(Boolean).join(" ") }, engine),
    links.length ? links.map(anchor) : job && h("span.muted", { title: id }, job),
    user && h("span.muted", user));
}

/** The event's time, as the link that opens it and makes its whole row clickable. */
export function eventLink(event) {
  const bound = (event.first_seen || event.type === "table.dropped") && h("span.muted", { title: "It happened at this time or earlier." }, "by ");
  return h("a.row-link", { href: atEvent(event), "data-key": `event ${event.sequence} ${event.table}` }, bound, time(event.changed_at_ms));
}
