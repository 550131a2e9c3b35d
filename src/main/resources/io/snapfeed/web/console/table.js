// One table: its header, the choice of branch and time range, and the tab that is open.
// A tab is `{element, refresh(detail), close()}`, made anew whenever the address changes.

import { ServiceError, follow, get, keepFresh, tablePath } from "./api.js";
import { draw, h, keepingFocus } from "./dom.js";
import { eventDrawer } from "./drawer.js";
import * as format from "./format.js";
import { healthPanel, outdatedMarker } from "./health.js";
import { historyTab } from "./history.js";
import { lineageTab } from "./lineage.js";
import { metadataTab } from "./metadata.js";
import { isRenamedAway, renameNotices } from "./names.js";
import { rangeControl } from "./range.js";
import { go, here, link } from "./route.js";
import { rowsTab } from "./rows.js";
import { diffTab, filesTab } from "./travel.js";
import * as ui from "./widgets.js";

const TABS = new Map([
  ["history", { label: "History", make: historyTab, ranged: true }],
  ["lineage", { label: "Lineage", make: lineageTab, ranged: true }],
  ["files", { label: "Time travel", make: filesTab }],
  ["diff", { label: "Compare", make: diffTab }],
  ["metadata", { label: "Metadata", make: metadataTab }],
  ["rows", { label: "Changed rows", make: rowsTab, ofEvent: true }],
]);

export function tablePage(table) {
  const [status, subtitle, notices, tabs, controls, content] =
    [h("span.status"), h("p.subtitle"), h("div"), h("nav.tabs", { "aria-label": "Views of the table" }), h("div.controls"), h("div")];
  const toolbar = h("div.toolbar", { hidden: true }, tabs, controls);
  const dataHealth = h("div");
  const markOutdated = outdatedMarker();
  const drawer = eventDrawer();
  const element = h("div", h("div.title", h("h1", ui.tableName(table)), status), subtitle, notices, dataHealth, toolbar, content, drawer.element);
  let shownAddress, tab, shownTab, refresher;
  const stopFollowing = follow(table, () => refresher?.poke());

  async function refresh(route, next, wanted) {
    const detail = await get(tablePath(table));
    if (!wanted()) return;
    drawHeader(detail, route);
    if (detail.views === "starting") throw new ServiceError(detail.notices[0] ?? "The views are starting.", 503);
    if (detail.state) await next.refresh(detail);
    if (!wanted()) return;
    const warned = warnings(detail);
    draw(notices, [warned, detail.names, detail.renamed_to, isRenamedAway(detail), shownAddress], () =>
      [renameNotices(detail, route.params), warned.map(([tone, text]) => ui.notice(tone, text))]);
    if (detail.state) reveal(next);
    else draw(content, detail.views, () => h("div.card", noHistory(detail.views)));
  }

  function showFailure(error, next) {
    draw(notices, error.message, () => !error.mayPass && ui.failure(error));
    // What was loaded for this address is still worth seeing; another address's is not.
    if (content.firstChild !== next.element) draw(content, null, () => null);
  }

  /** The earlier tab stays until this one is filled, so that nothing flickers or jumps. */
  function reveal(next) {
    if (content.firstChild === next.element) return;
    if (shownTab !== next) shownTab?.close?.();
    shownTab = next;
    keepingFocus(content, () => {
      draw(content, "tab", () => null);
      content.replaceChildren(next.element);
    });
  }

  function drawHeader({ health, lag_ms: lag, state, data_health: data }, route) {
    const lagText = lag != null && `lag ${lag < 1000 ? "< 1 s" : format.duration(lag)}`;
    draw(status, [health, state?.lifecycle, lagText], () => [ui.healthBadge(health, state?.lifecycle), lagText && h("span.muted.lag", lagText)]);
    const figures = markOutdated(data);
    draw(dataHealth, figures, () => healthPanel(figures));
    if (!state) return;
    toolbar.hidden = false;
    const { metadata, last_commit: commit } = state;
    draw(subtitle, [metadata?.location, metadata?.table_format_version, commit], () => [
      commit && h("span", "Last commit ", ui.ago(commit.changed_at_ms)),
      metadata && [h("span", `Format v${metadata.table_format_version}`), h("span.location", { title: metadata.location }, metadata.location)],
    ]);
    const branches = state.refs.filter((ref) => ref.type === "branch").map((ref) => ref.name);
    draw(controls, [branches, shownAddress], () =>
      Boolean(TABS.get(route.tab)?.ranged) && [branchControl(branches, route.params.ref), rangeControl(route.params)]);
  }

  return {
    element,
    show(route) {
      const { event, of, focus, search, action, content: kindOfFile, ...params } = route.params;
      drawer.show(of ?? table, event, focus);
      const address = link({ ...route, params });
      if (address === shownAddress) return;
      shownAddress = address;
      draw(tabs, address, () => tabLinks(route));
      refresher?.stop();
      if (tab !== shownTab) tab.close?.();
      const next = (tab = (TABS.get(route.tab) ?? TABS.get("history")).make(table, params));
      if (!content.firstChild) content.append(ui.loading());
      refresher = keepFresh((wanted) => refresh(route, next, wanted), 3000, (error) => showFailure(error, next));
    },
    close() {
      stopFollowing();
      refresher?.stop();
      new Set([tab, shownTab]).forEach((each) => each?.close?.());
    },
  };
}

/** A tab about one event is reached from that event, and is listed only while it is open. */
function tabLinks({ table, tab: open, params: { ref, range, from, to, past, sequence } }) {
  return [...TABS].filter(([tab, { ofEvent }]) => !ofEvent || tab === open).map(([tab, { label, ranged, ofEvent }]) => {
    const kept = ranged && TABS.get(open)?.ranged ? { ref, range, from, to, past } : {};
    const href = link({ table, tab, params: ofEvent ? { sequence } : kept });
    return h("a", { href, "aria-current": tab === open && "page", "data-key": `tab ${tab}` }, label);
  });
}

function branchControl(branches, chosen) {
  const names = new Set(["main", ...branches, chosen ?? "main"]);
  const onchange = (event) => go(here({ ref: event.target.value, cursor: null }));
  const choices = [["", "All refs"], ...[...names].map((name) => [name, name])];
  return ui.select({ "aria-label": "Branch", "data-key": "branch", onchange }, choices, chosen);
}

function noHistory(views) {
  return views === "off"
    ? ui.empty("This instance keeps no history", "Open the console of an instance that runs the views.")
    : ui.empty("No history to show yet", "It appears when the views have the table's first version.");
}

function warnings(detail) {
  const { status, state, notices } = detail;
  const since = status?.failing_since_ms ? ` since ${format.localTime(status.failing_since_ms)}` : "";
  const expiry = status?.history_expires_at_ms;
  return [
    ...notices.map((text) => ["amber", text]),
    status?.error && ["red", `Failing${since}: ${status.error}`],
    expiry && ["amber", `History that the feed has not read may expire from ${format.localTime(expiry)}.`],
    state?.lifecycle === "dropped" && !isRenamedAway(detail) && ["grey", "This table was dropped. Its history remains in the log."],
    state?.lifecycle === "unwatched" && ["grey", "The settings no longer include this table, so later changes are not shown."],
    state?.incomplete && ["amber", "The views could not read or trust some of this table's records. Its refs and metadata may be out of date until its next baseline."],
    state?.truncated && ["amber", "This table's metadata is too large for the views. `snapfeed replay` shows it."],
  ].filter(Boolean);
}
