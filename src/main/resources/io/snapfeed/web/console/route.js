// All that a page shows is named in its address, so any link can be shared:
//   #/?search=…            the tables
//   #/table/NAME/TAB?…     one table

export function currentRoute() {
  const [path, query = ""] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  const [section, name, tab] = path.split("/");
  const params = Object.fromEntries(new URLSearchParams(query));
  return section === "table" && name ? { table: decode(name), tab: tab || "history", params } : { params };
}

export function link({ table, tab = "history", params = {} }) {
  return (table ? `#/table/${encodeURIComponent(table)}/${tab}` : "#/") + queryString(params);
}

/** This page with some parameters changed; null removes one. */
export function here(changes) {
  const route = currentRoute();
  return link({ ...route, params: { ...route.params, ...changes } });
}

/** The choices that narrow a list of files. They change no other part of a page. */
export const NO_FILE_FILTER = { search: null, action: null, content: null };

export function fileFilter() {
  const { search, action, content } = currentRoute().params;
  return { search, action, content };
}

/** This page with an event opened. `of` names the event's table where that is not the page's. */
export function atEvent({ table, sequence }, focus = null) {
  return here({ event: sequence, of: table === currentRoute().table ? null : table, focus, ...NO_FILE_FILTER });
}

export function go(address, { replace = false } = {}) {
  if (replace) location.replace(address);
  else location.assign(address);
}

export function queryString(params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value != null && value !== ""));
  return query.size ? `?${query}` : "";
}

function decode(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}
