// The time range of a table's page: `range=24h` moves with the clock, `from` and `to` stand still.

import { h } from "./dom.js";
import * as format from "./format.js";
import { go, here } from "./route.js";
import { endOf, secondOf, timeField } from "./times.js";
import { segments } from "./widgets.js";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const PRESETS = new Map([["1h", HOUR], ["24h", 24 * HOUR], ["7d", 168 * HOUR], ["30d", 720 * HOUR]]);

/** The API's `from` and `to` for an address's parameters. */
export function bounds({ range, from, to }) {
  return PRESETS.has(range) ? { from: Date.now() - PRESETS.get(range) } : { from, to: endOf(to) };
}

/** Only a short range keeps its milliseconds. */
export function showRange(fromMs, toMs) {
  const spell = toMs - fromMs < MINUTE ? format.iso : secondOf;
  go(here({ range: null, cursor: null, from: spell(fromMs), to: spell(toMs) }));
}

export function rangeControl({ range, from, to }) {
  const chosen = PRESETS.has(range) ? range : from || to || range ? "custom" : "all";
  const choices = [...[...PRESETS.keys()].map((name) => [name, name]), ["all", "All"], ["custom", "Custom"]];
  const address = (value) => here({ range: value === "all" ? null : value, from: null, to: null, cursor: null, event: null });
  return [segments("Time range", choices, chosen, address), chosen === "custom" && customRange(from, to)];
}

function customRange(from, to) {
  const [start, end] = [timeField("From", from), timeField("To", to)];
  const onsubmit = (event) => {
    event.preventDefault();
    go(here({ range: "custom", cursor: null, from: start.value(), to: end.value() }));
  };
  return h("form.inline", { onsubmit }, start.element, h("span.muted", "to"), end.element, h("button.button", { "data-key": "apply range" }, "Apply"));
}
