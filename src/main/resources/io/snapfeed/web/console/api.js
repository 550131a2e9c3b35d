// Talks to the server. Addresses are relative, so the console works under a proxy's path too.

import { showLive, showLost, showSilent } from "./connection.js";
import { queryString } from "./route.js";

// Built from its parts, since fetch refuses an address that holds a password.
const BASE = new URL(".", location.origin + location.pathname);

export const url = (path, params = {}) => `${BASE}api/${path}${queryString(params)}`;
export const tablePath = (table, rest = "") => `tables/${encodeURIComponent(table)}${rest}`;

let answeredAtMs = 0;

/** A request that failed. It has a `status` only if the service itself answered, and then the service's own message. */
export class ServiceError extends Error {
  constructor(message, status, nearest = []) {
    super(message.replace(/ Try again shortly\.$/, ""));
    Object.assign(this, { status, nearest, mayPass: !status || status === 429 || status === 503 });
  }
}

/** The answer, or a ServiceError. */
export async function get(path, params) {
  let response, body;
  try {
    response = await fetch(url(path, params), { signal: AbortSignal.timeout(120_000) });
    body = await response.json();
    answeredAtMs = performance.now();
  } catch {
    const why = response && !response.ok ? `answered with status ${response.status}` : "cannot be reached";
    throw new ServiceError(`The service ${why}. Check that it is running.`);
  }
  if (!response.ok) throw new ServiceError(body.error ?? `The service answered with status ${response.status}.`, body.error && response.status, body.nearest);
  return body;
}

/**
 * Makes a `get` for requests that are costly and soon outdated. The server cannot cancel one, so each
 * waits for the one before, and is dropped if a newer one has come meanwhile. It then never settles.
 */
export function latestOnly() {
  let running = Promise.resolve(), latest;
  return (path, params) => new Promise((resolve, reject) => {
    latest = resolve;
    running = running.then(() => latest === resolve && get(path, params).then(resolve, reject));
  });
}

/**
 * Runs `task` now, then every `everyMs` and soon after each `poke()`, but never twice at once and
 * not while the page is hidden. The task gets a function that says whether it is still wanted.
 * The page is marked as out of date while a run gets no answer, or fails in a way that may pass.
 */
export function keepFresh(task, everyMs, onFailure) {
  const SOON_MS = 500;
  const PATIENCE_MS = 4000;
  let timer, busy = false, poked = false, stopped = false;
  const run = async () => {
    clearTimeout(timer);
    if (busy || stopped) return;
    [busy, poked] = [true, false];
    const startedAtMs = performance.now();
    const isOverdue = () => performance.now() - Math.max(startedAtMs, answeredAtMs) > PATIENCE_MS;
    const watch = setInterval(() => !stopped && isOverdue() && showSilent(), SOON_MS);
    try {
      await task(() => !stopped);
      if (!stopped) showLive();
    } catch (error) {
      if (!(error instanceof ServiceError)) throw error;
      if (!stopped) report(error);
    } finally {
      clearInterval(watch);
      busy = false;
      timer = setTimeout(runIfVisible, poked ? SOON_MS : everyMs);
    }
  };
  const report = (error) => {
    if (error.mayPass) showLost(error.message);
    else showLive();
    onFailure(error);
  };
  const runIfVisible = () => document.hidden || run();
  document.addEventListener("visibilitychange", runIfVisible);
  run();
  return {
    poke() {
      if (!poked && !busy) {
        clearTimeout(timer);
        timer = setTimeout(runIfVisible, SOON_MS);
      }
      poked = true;
    },
    stop() {
      stopped = true;
      document.removeEventListener("visibilitychange", runIfVisible);
    },
  };
}

/**
 * Calls back when a table has a new event, or may have had one; returns a function that stops it.
 * A hidden page lets go of its connection, since a browser opens only six to one server.
 */
export function follow(table, onEvent) {
  let source, retry;
  const close = () => {
    clearTimeout(retry);
    source?.close();
  };
  const open = () => {
    close();
    if (document.hidden) return;
    source = new EventSource(url("stream", { table }));
    source.onopen = source.onmessage = onEvent;
    source.onerror = () => {
      close();
      retry = setTimeout(open, 2000);
    };
  };
  document.addEventListener("visibilitychange", open);
  open();
  return () => {
    document.removeEventListener("visibilitychange", open);
    close();
  };
}
