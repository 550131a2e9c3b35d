package io.snapfeed.rows.layout;

import io.snapfeed.event.Glob;
import java.util.List;

/** Columns that a setting names for some tables. A nested one is named by its dotted path. */
public record ColumnRule(Glob tables, List<String> columns) {}
