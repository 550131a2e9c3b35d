package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.util.List;

/** Keeps a restore out of the folders of other tables, whose clean-up would delete its files. */
record FolderRules(Storage storage) {
  /**
   * The source's own folder is as good as any other once it is empty.
   *
   * @param sourceFolders the source's location, and wherever that is mapped to
   */
  void requireOutsideTables(String folder, List<String> sourceFolders) {
    String real = withoutLinks(folder);
    for (String source : sourceFolders) {
      if (Locations.isWithin(withoutLinks(source), Locations.parent(real))) {
        throw inside(folder, "the source's folder, " + source);
      }
    }
    for (String above = Locations.parent(real);
        !above.isEmpty() && !above.endsWith("/");
        above = Locations.parent(above)) {
      if (holdsTable(above)) {
        throw inside(folder, "the table at " + above);
      }
    }
  }

  /** The right to write a folder does not bring the right to list those above it. */
  private boolean holdsTable(String folder) {
    try {
      return storage.list(folder + "/" + Locations.METADATA_FOLDER).stream()
          .anyMatch(entry -> Locations.isMetadataFile(entry.name()));
    } catch (SnapfeedException e) {
      return false;
    }
  }

  private static String withoutLinks(String location) {
    String plain = Locations.plainSpelling(location);
    try {
      return plain.startsWith("/") ? new File(plain).getCanonicalPath() : plain;
    } catch (IOException e) {
      return plain;
    }
  }

  private static ActionRequiredException inside(String folder, String other) {
    return new ActionRequiredException(
        "Cannot restore to %s: it is inside %s. Choose a folder outside every table."
            .formatted(folder, other));
  }
}
