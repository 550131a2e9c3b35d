// Times in addresses and forms. An address holds a time in UTC, and a form shows it in the browser's zone.
// Pages show whole seconds, so a time without a fraction stands for its whole second.

import { h } from "./dom.js";
import * as format from "./format.js";

const TYPED = /^(?:by\s+)?(\d{4}-\d\d-\d\d)(?:(?:T|\s+)(\d\d:\d\d)(:\d\d)?(\.\d{1,9})?)?\s*(Z|[+-]\d\d:\d\d)?$/;

export const millis = (time) => (/^\d+$/.test(time) ? Number(time) : Date.parse(time));
const isExact = (time) => /^\d+$|\./.test(time);

/** The second that holds an instant, as an address spells it. */
export const secondOf = (ms) => format.iso(ms).replace(/\.\d+Z$/, "Z");

/** The last instant of an address's time, for the API. What is no time is left for the server to refuse. */
export const endOf = (time) => (!time || isExact(time) || isNaN(millis(time)) ? time : format.iso(millis(time) + 999));

/** An address's time as a page shows it. */
export const spell = (time) => (isNaN(millis(time)) ? time : format.localTime(millis(time), { exact: isExact(time) }));

/** A field that takes any time that a page shows, or ISO 8601. `value()` is for an address, and null while it is empty. */
export function timeField(label, time) {
  const check = () => input.setCustomValidity(!input.value.trim() || parse(input.value) ? "" : "Write a time such as 2026-03-01 12:00:00.");
  const input = h("input.time", {
    "aria-label": label, "data-key": label, title: `A time in ${format.ZONE}`, placeholder: "YYYY-MM-DD hh:mm:ss",
    autocomplete: "off", value: time && spell(time), oninput: check,
  });
  check();
  return { element: h("span.time-field", input, calendar(label, input)), input, value: () => parse(input.value) };
}

/** The browser's own field for times takes no pasted text and no offset, so only its calendar is used. */
function calendar(label, input) {
  const onchange = () => {
    input.value = picked.value.replace("T", " ");
    input.dispatchEvent(new Event("input"));
  };
  const picked = h("input", { type: "datetime-local", step: 1, tabindex: -1, "aria-hidden": "true", onchange });
  const onclick = () => {
    picked.value = format.localIso(Date.parse(parse(input.value)) || Date.now());
    picked.showPicker();
  };
  return [picked, h("button.calendar", { type: "button", "aria-label": `${label}: choose from a calendar`, onclick })];
}

/** In the hour that clocks repeat, a time without an offset is the earlier of the two. */
function parse(text) {
  const [, date, minute = "00:00", second = ":00", fraction = "", offset = ""] = TYPED.exec(text.trim()) ?? [];
  const ms = Date.parse(`${date}T${minute}${second}${fraction.slice(0, 4)}${offset}`);
  // A browser reads February 30 as a day in March.
  if (isNaN(ms) || !format.iso(Date.parse(date)).startsWith(date)) return null;
  return fraction ? format.iso(ms) : secondOf(ms);
}
