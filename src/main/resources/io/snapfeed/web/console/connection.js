// Says whether what the page shows is current. The style sheet dims the page's health while it is not.

import * as format from "./format.js";

const [indicator, banner] = ["live", "out-of-date"].map((id) => document.getElementById(id));
let answeredAtMs;

export function showLive() {
  answeredAtMs = Date.now();
  show("Live", "");
}

export const showSilent = () => show("Out of date", warning("The service does not answer."));
export const showLost = (cause) => show("Reconnecting", warning(cause));

function warning(cause) {
  const age = answeredAtMs ? `This page is out of date: it was last updated at ${format.localTime(answeredAtMs)}. ` : "";
  return `${cause} ${age}Trying again…`;
}

/** A screen reader repeats a text that is set again. */
function show(state, text) {
  if (indicator.textContent !== state) indicator.textContent = state;
  if (banner.textContent !== text) banner.textContent = text;
  document.body.classList.toggle("out-of-date", text !== "");
}
