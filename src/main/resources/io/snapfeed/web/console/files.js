// A list of files with its count, search, filters and downloads. The server does the searching and the paging.

import { whenAnswered } from "./answer.js";
import { get, latestOnly } from "./api.js";
import { h } from "./dom.js";
import * as format from "./format.js";
import { downloads, pagedGrid } from "./listings.js";
import { fileFilter, go, here, queryString } from "./route.js";
import * as ui from "./widgets.js";

const TYPING_MS = 400;
const SIGNS = { added: ["plus", "+"], removed: ["minus", "−"], updated: ["muted", "~"] };
const CONTENTS = [
  ["", "Data and deletes"], ["data", "Data files"],
  ["position_deletes", "Position deletes and vectors"], ["equality_deletes", "Equality deletes"],
];

/**
 * @param source the API's `path` and `query` for the list, and the `name` of its download
 * @param totals of live files; or else `counts`, of a change
 * @param first the first page for the filter in the address, if the caller has it
 * @param nothing says why the list is empty
 */
export function fileCard(title, { path, query, name }, { totals, counts, first, nothing }) {
  const all = totals ? format.fileCount(totals) : format.changedFiles(counts);
  const [count, saving, list] = [h("span.count", { role: "status" }), h("div"), h("div")];
  const filter = filterForm(counts, show);
  const getFirstPage = latestOnly();

  function show(chosen, known) {
    const ask = (cursor) => get(path, { ...query, ...chosen, cursor });
    const filtered = Object.values(chosen).some(Boolean);
    const listed = (page) => {
      if (place.parentNode === list) count.textContent = (filtered ? `${format.count(page.total)} of ` : "") + format.count(all);
      if (all === 0) return ui.empty("No files", nothing);
      if (page.total === 0) return ui.empty("No file matches", "The search looks for each word in the path and the partition.");
      return h("div.files", pagedGrid(["Path", "Content", "Partition", "#Records", "#Size"], "files", fileRow, page, ask));
    };
    const place = whenAnswered(async () => known ?? getFirstPage(path, { ...query, ...chosen }), listed, { waiting: ui.loading("Reading the log…") });
    count.textContent = "";
    saving.replaceChildren(downloads(path, { ...query, ...chosen, name: name && filtered ? `${name}-filtered` : name }));
    list.replaceChildren(place);
  }

  show(fileFilter(), first);
  return ui.card([title, " ", count], saving, all > 0 && filter, list);
}

/** It keeps its choices in the address. */
function filterForm(counts, onChange) {
  const given = fileFilter();
  const search = h("input.search", {
    name: "search", type: "search", placeholder: "Search paths and partitions", "aria-label": "Search files",
    autocomplete: "off", spellcheck: "false", maxlength: 256, value: given.search,
  });
  const actions = counts && [["added", format.fileCount(counts.added)], ["removed", format.fileCount(counts.removed)], ["updated", counts.updated_files]]
    .filter(([action, files]) => files > 0 || action === given.action).map(([action, files]) => [action, `Only ${action} (${format.count(files)})`]);
  let timer, applied = queryString(given);

  /** The address also changes by Back, or by a link. */
  function followAddress() {
    const chosen = fileFilter();
    if (!form.isConnected) return removeEventListener("hashchange", followAddress);
    if (queryString(chosen) === applied) return;
    applied = queryString(chosen);
    [...form.elements].forEach((control) => ui.setValue(control, chosen[control.name]));
    onChange(chosen);
  }

  function apply() {
    clearTimeout(timer);
    if (!form.isConnected) return;
    go(here(Object.fromEntries(new FormData(form))), { replace: true });
    followAddress();
  }

  addEventListener("hashchange", followAddress);
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MS);
  });
  const form = h("form.inline.filter", { role: "search", onsubmit: (event) => event.preventDefault() },
    search,
    actions && ui.select({ name: "action", "aria-label": "Change", onchange: apply }, [["", "All changes"], ...actions], given.action),
    ui.select({ name: "content", "aria-label": "Content", onchange: apply }, CONTENTS, given.content));
  return form;
}

function fileRow({ action, file }) {
  const [style, sign] = SIGNS[action] ?? [];
  const cut = file.path.lastIndexOf("/") + 1;
  const vector = file.content_offset != null;
  return h("tr",
    h("td.path", { title: file.path }, h("div.line",
      sign && h(`span.sign.${style}`, { role: "img", "aria-label": action }, sign),
      h("span.path-text", h("span.folder", file.path.slice(0, cut)), h("span.file", file.path.slice(cut))))),
    h("td", file.content === "data"
      ? h("span.muted", file.format)
      : ui.mark("amber", vector ? "deletion vector" : format.words(file.content), vector && `At offset ${file.content_offset}, for ${file.referenced_data_file}`)),
    h("td.partition", { title: format.partition(file.partition) }, format.partition(file.partition)),
    h("td.number", format.rows(file.record_count)),
    h("td.number", format.bytes(vector ? (file.content_size_bytes ?? file.size_bytes) : file.size_bytes)));
}
