// Spells numbers, sizes and times.

const WHOLE = new Intl.NumberFormat("en-US");
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
const TWO_DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 2 });
const IEC = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
const DAY = 86_400_000;
const SPANS = [[DAY, "d"], [3_600_000, "h"], [60_000, "min"], [1000, "s"]];

export const count = (number) => WHOLE.format(number);
export const compact = (number) => COMPACT.format(number);
export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const fileCount = (totals) => totals.data_files + totals.delete_files;
export const changedFiles = (counts) => fileCount(counts.added) + fileCount(counts.removed) + counts.updated_files;

export const ratio = (number) => (number < 100 ? TWO_DIGITS.format(number) : count(Math.round(number)));

/** A share from 0 to 1. Only none is 0%, and only all is 100%. */
export function percent(share) {
  if (share > 0 && share < 0.01) return "< 1%";
  return share > 0.99 && share < 1 ? "> 99%" : `${Math.round(share * 100)}%`;
}

/** A number of rows, which is negative where a writer did not know it. */
export const rows = (number) => (number < 0 ? "unknown" : count(number));

/** The rows of some totals, which leave out the files whose rows are unknown. */
export function records({ records, uncounted_files: uncounted }) {
  if (!uncounted) return rows(records);
  return records > 0 ? `${count(records)} (partial)` : "unknown";
}

export function bytes(size) {
  let unit = 0;
  while (Math.abs(size) >= 1024 && unit < IEC.length - 1) {
    size /= 1024;
    unit++;
  }
  return `${Number(size.toFixed(size < 10 ? 2 : size < 100 ? 1 : 0))} ${IEC[unit]}`;
}

export function duration(ms) {
  const [length, unit] = SPANS.find(([length]) => ms >= length) ?? [1, "ms"];
  return `${Math.floor(ms / length)} ${unit}`;
}

/** A configured duration, in the largest unit that spells it exactly. */
function exactDuration(ms) {
  if (ms > Number.MAX_SAFE_INTEGER) return "ever";
  const [length, unit] = SPANS.find(([length]) => ms % length === 0) ?? [1, "ms"];
  return `${count(ms / length)} ${unit}`;
}

export function ago(ms) {
  const age = Date.now() - ms;
  if (age < -5000) return `in ${duration(-age)}`;
  return age < 2000 ? "just now" : `${duration(age)} ago`;
}

/** ISO 8601 in UTC. A writer may record a time that is no date at all. */
export const iso = (ms) => new Date(ms).toJSON() ?? `${ms} ms`;

export const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const offsetAt = (ms) => (new Date(ms).getTimezoneOffset() || 0) * -60_000;

/** `2026-03-01T12:00:00` in the browser's zone. */
export const localIso = (ms) => iso(ms + offsetAt(ms)).slice(0, 19);

/** `2026-03-01 12:00:00`, with milliseconds if `exact`. In the hour that clocks repeat, the offset tells the two apart. */
export function localTime(ms, { exact = false } = {}) {
  const offset = offsetAt(ms);
  const repeats = [offsetAt(ms - DAY), offsetAt(ms + DAY)].some((other) => other !== offset && offsetAt(ms + offset - other) === other);
  const text = iso(ms + offset).slice(0, exact ? 23 : 19).replace("T", " ");
  return repeats ? `${text} ${offset < 0 ? "-" : "+"}${iso(Math.abs(offset)).slice(11, 16)}` : text;
}

/** A message of the server, with its times in the browser's zone. */
export const withLocalTimes = (text) =>
  text.replace(/(?<=[\s(])\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z/g, (time) => localTime(Date.parse(time)));

export function partition(values) {
  return Object.entries(values).map(([name, value]) => `${name}=${value}`).join("/") || "unpartitioned";
}

export function retention(settings) {
  const { max_ref_age_ms: refAge, max_snapshot_age_ms: age, min_snapshots_to_keep: least } = settings;
  return [
    refAge != null && `kept for ${exactDuration(refAge)}`,
    age != null && `snapshots kept for ${exactDuration(age)}`,
    least != null && `at least ${plural(least, "snapshot")}`,
  ].filter(Boolean).join(", ");
}
