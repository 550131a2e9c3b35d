package io.snapfeed.iceberg.data;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.jspecify.annotations.Nullable;

/** Gives field ids to the columns of files that have none, as imported ones do. */
final class ImportedNames {
  private final TableSchema schema;
  private final @Nullable NameMapping mapping;

  ImportedNames(TableDescription table) {
    String json = DataReader.nameMapping(table);
    this.schema = table.schema();
    this.mapping = json.isBlank() ? null : parse(json);
  }

  /**
   * The mapping for a file with these top-level columns. Where the table has none, some engines go
   * by name and some by place, so the file is read only if the two agree.
   */
  NameMapping mappingFor(String location, List<String> columns) {
    if (mapping != null) {
      return mapping;
    }
    MappedFields fields = fieldsIn(null);
    for (int i = 0; i < columns.size(); i++) {
      Integer byPlace = fields.field(i + 1) == null ? null : i + 1;
      if (!Objects.equals(fields.id(columns.get(i)), byPlace)) {
        throw new ActionRequiredException(
            "Cannot read %s: it has no field ids, and its columns do not match the table's columns in their original order. Set the table's property %s, and run `snapfeed restate`."
                .formatted(location, DataReader.NAME_MAPPING));
      }
    }
    return NameMapping.of(fields);
  }

  private MappedFields fieldsIn(@Nullable Integer parentId) {
    return MappedFields.of(
        schema.columns().stream()
            .filter(column -> Objects.equals(column.parentId(), parentId))
            .map(column -> MappedField.of(column.id(), column.name(), fieldsIn(column.id())))
            .toList());
  }

  private static NameMapping parse(String json) {
    try {
      return NameMappingParser.fromJson(json);
    } catch (RuntimeException e) {
      throw new ActionRequiredException(
          ("The table's property %s is not a valid name mapping, so imported files cannot be read."
                  + " Repair the property, and make sure that redact.keys does not match it.")
              .formatted(DataReader.NAME_MAPPING),
          e);
    }
  }
}
