package io.snapfeed.service.settings;

import io.snapfeed.event.Glob;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.storage.Locations;
import java.util.function.Predicate;

/** Reads a table as a user names it on the command line. */
public final class TableArgument {
  private TableArgument() {}

  /** The table's name in records: an absolute location, or a catalog name quoted in one way. */
  public static String name(String argument) {
    if (TableName.isLocation(argument)
        || argument.startsWith(".")
        || (argument.contains("/") && !argument.contains("`"))) {
      return Locations.tableFolder(Locations.normalize(argument));
    }
    return TableName.parse(argument).map(TableName::toString).orElse(argument);
  }

  /** Selects the names that equal the argument or match it as a glob. */
  public static Predicate<String> matcher(String argument) {
    return new Glob(name(argument))::matches;
  }
}
