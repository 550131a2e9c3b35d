// Time travel and the difference between two points, both replayed from the log.

import { whenAnswered } from "./answer.js";
import { get, tablePath } from "./api.js";
import { h } from "./dom.js";
import { fileCard } from "./files.js";
import * as format from "./format.js";
import { columnChanges, downloads, partitionList, schemaList } from "./listings.js";
import { pinned, pointLabel, pointNames, pointPicker, pointQuery, removedRefs, repeatable } from "./points.js";
import { fileFilter, go, link } from "./route.js";
import * as ui from "./widgets.js";

const PARTITIONS_PER_PAGE = 500;

export function filesTab(table, params) {
  const path = tablePath(table, "/files");
  return replayTab({ table, tab: "files", params }, [["", "Point"]], "Show files", path, (page) => {
    const { at, totals } = page;
    const source = { path, query: repeatable("", at, params), name: `${table}-at-${pointLabel("", params, at)}` };
    return [
      notes(at),
      h("section.card.summary", position("State at", at), ui.figures(totals)),
      at.sequence > 0 && ui.card("Query this point", null, restoreCommand(table, at)),
      fileCard("Live files", source, { totals, first: page, nothing: "The table was empty at this point." }),
      at.schema && ui.card(`Schema v${at.schema.schema_id}`, null, schemaList(at.schema)),
    ];
  });
}

export function diffTab(table, params) {
  const path = tablePath(table, "/diff");
  const unasked = !pointNames("from_").some((name) => params[name]) &&
    h("div.card", ui.empty("Choose two points", "The difference is net: a file that came and went between them is not in it."));
  return replayTab({ table, tab: "diff", params }, [["from_", "From"], ["to_", "To"]], "Compare", path, (page) => {
    const { from, to, counts, columns, partitions, partition_count: partitionCount } = page;
    const query = { ...repeatable("from_", from, params), ...repeatable("to_", to, params) };
    const name = (list) => `${table}-${list}-from-${pointLabel("from_", params, from)}-to-${pointLabel("to_", params, to)}`;
    const listCard = (title, list, count, content) => count > 0 &&
      ui.card([title, " ", h("span.count", format.count(count))], downloads(`${path}/${list}`, { ...query, name: name(list) }), content);
    const firstPartitions = { partitions: partitions.entries, next_cursor: page.next_partitions_cursor };
    const morePartitions = (cursor) => get(`${path}/partitions`, { ...query, cursor, limit: PARTITIONS_PER_PAGE });
    return [
      notes(from, to),
      h("section.card.summary", position("From", from), position("To", to), ui.figures(null, counts)),
      listCard("Columns", "columns", columns.length, columnChanges(columns)),
      listCard("Partitions", "partitions", partitionCount, partitionList(counts, firstPartitions, morePartitions)),
      fileCard("Files", { path, query, name: name("files") }, { counts, first: page, nothing: "Both points hold the same files." }),
    ];
  }, unasked);
}

/**
 * A form of points, and the answer for those in the address. An answer does not change under the reader.
 * `unasked` stands in its place while the address lacks a point.
 */
function replayTab(route, points, action, path, show, unasked) {
  const { params } = route;
  const [element, result] = [h("div"), h("div")];
  const query = Object.assign({}, ...points.map(([prefix]) => pointQuery(prefix, params)));

  function load() {
    const waiting = h("div.card", ui.loading("Replaying the log…"));
    result.replaceChildren(unasked || whenAnswered(() => get(path, { ...query, ...fileFilter() }), show, { waiting, refuse: (error) => refusal(error, route) }));
  }

  function refresh({ state }) {
    if (element.firstChild) return;
    const pickers = points.map(([prefix, label]) => pointPicker(prefix, label, params, state.refs));
    const onsubmit = (event) => {
      event.preventDefault();
      const address = link({ ...route, params: Object.assign({}, ...pickers.map((each) => each.value())) });
      if (address === link(route)) load();
      else go(address);
    };
    const offer = (removed) => pickers.forEach((each) => each.offer(removed));
    element.append(
      h("form.card.points", { onsubmit }, pickers.map((each) => each.element), h("button.button.primary", { "data-key": "replay" }, action),
        h("span.muted", `Times are in ${format.ZONE}.`)),
      whenAnswered(() => removedRefs(state), offer, { waiting: null }),
      result);
    load();
  }

  return { element, refresh };
}

/** Why a point has no answer, with a link to each of the nearest that have one. */
function refusal(error, route) {
  const nearby = ({ parameters, changed_at_ms: at }) => {
    const prefix = /^(from_|to_)?/.exec(Object.keys(parameters)[0])[0];
    const others = Object.entries(route.params).filter(([name]) => !pointNames(prefix).includes(name));
    const sequence = parameters[`${prefix}sequence`];
    return h("a.button", { href: link({ ...route, params: { ...Object.fromEntries(others), ...parameters } }) },
      ui.time(at), sequence && h("span.muted", `sequence ${format.count(sequence)}`));
  };
  return [ui.failure(error), error.nearest.length > 0 && h("div.line.wrapping.nearest", h("span.label", "Nearest points"), error.nearest.map(nearby))];
}

function position(label, at) {
  return h("div.position",
    h("span.label", label),
    h("div.line", at.snapshot_id ? ui.copyable(at.snapshot_id, label) : h("span", "No snapshot")),
    h("span.muted", ui.time(at.changed_at_ms), at.ref && ` · ${at.ref}`, ` · sequence ${format.count(at.sequence)}`));
}

const notes = (...positions) =>
  [...new Set(positions.flatMap((at) => at.notes))].map((text) => ui.notice("amber", format.withLocalTimes(text)));

/** The table's name follows `--` if it could be taken for a flag. */
function restoreCommand(table, at) {
  const flags = [...Object.entries(pinned("", at)).map(([name, value]) => `--${name}=${shellWord(value)}`), "--to=./restored"];
  const words = table.startsWith("-") ? [...flags, "--", shellWord(table)] : [shellWord(table), ...flags];
  return h("div.restore",
    ui.copyable(`snapfeed restore ${words.join(" ")}`, "restore"),
    h("span.muted", "This makes a real Iceberg table of it, if its files still exist. Add the feed's --config or --kafka."));
}

const shellWord = (value) => /^[\w./:-]+$/.test(value) ? value : `'${String(value).replaceAll("'", "'\\''")}'`;
