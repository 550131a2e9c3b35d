// The table as its latest metadata describes it, and what the feed knows about it.

import { draw, h } from "./dom.js";
import * as format from "./format.js";
import { columnPaths, keyValues, schemaList } from "./listings.js";
import * as ui from "./widgets.js";

export function metadataTab() {
  const [schema, properties, about] = [h("div"), h("div"), h("div")];
  return {
    element: h("div.columns.even", h("div", schema), h("div", about, properties)),
    refresh({ state }) {
      const { metadata } = state;
      draw(about, state, () => ui.card("Table", null, h("div.padded", overview(state))));
      draw(schema, metadata?.schema ?? null, () => metadata
        ? ui.card(`Schema v${metadata.schema.schema_id}`, h("span.muted", format.plural(metadata.schema.columns.length, "column")), schemaList(metadata.schema))
        : h("div.card", ui.empty("No metadata", "The views do not hold this table's description.")));
      draw(properties, metadata?.properties ?? null, () => metadata && ui.card("Properties", null,
        Object.keys(metadata.properties).length ? keyValues(metadata.properties) : ui.empty("No properties", "The table sets none.")));
    },
  };
}

function overview({ metadata, table_uuid: uuid, metadata_location: file, sequence }) {
  const code = (text) => text && h("span.code", text);
  const names = columnPaths(metadata?.schema.columns ?? []);
  const term = ({ transform, source_ids: ids }) => {
    const sources = ids.map((id) => names.get(id) ?? `#${id}`).join(", ");
    return transform === "identity" ? sources : `${transform}(${sources})`;
  };
  const spec = metadata?.partition_specs.find(({ spec_id: id }) => id === metadata.default_spec_id);
  return ui.facts([
    ["UUID", uuid && ui.copyable(uuid)],
    ["Location", code(metadata?.location)],
    ["Metadata file", code(file)],
    metadata && ["Partitioned by", code(spec?.fields.map(term).join(", ")) || "Nothing"],
    metadata && ["Sorted by", code(metadata.sort_order.fields.map((field) => `${term(field)} ${field.direction}`).join(", ")) || "Nothing"],
    ["Feed sequence", format.count(sequence)],
  ]);
}
