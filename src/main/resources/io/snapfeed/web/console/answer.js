// A part of the page that waits for one answer of the server.

import { ServiceError } from "./api.js";
import { h } from "./dom.js";
import * as ui from "./widgets.js";

const RETRY_MS = 2000;

/**
 * An element that shows `waiting`, and then what `show` makes of the answer or `refuse` of the error.
 * After a failure that may pass it says so and asks again, for as long as it is on the page.
 * With `mayAppear` it also asks again for what is not found, since the views may still be catching up.
 */
export function whenAnswered(ask, show, { waiting = ui.loading(), refuse = ui.failure, mayAppear = false } = {}) {
  const place = h("div", waiting);
  const fill = (content) => place.replaceChildren(h("div", content));
  let shownError;

  function failed(error) {
    if (!(error instanceof ServiceError)) throw error;
    if (error.message !== shownError) fill(error.mayPass ? ui.failure(error) : refuse(error));
    shownError = error.message;
    if (error.mayPass || (mayAppear && error.status === 404)) setTimeout(() => place.isConnected && attempt(), RETRY_MS);
  }

  const attempt = () => ask().then((answer) => fill(show(answer)), failed);
  attempt();
  return place;
}
