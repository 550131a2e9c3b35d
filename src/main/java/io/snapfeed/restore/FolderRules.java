package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Which folders a restore may use. Another table's clean-up would delete what is in its own. */
record FolderRules(Storage storage) {
  private static final Pattern HAS_SCHEME = Pattern.compile("(?is)(?!file:)[a-z][a-z0-9+.-]+:.*");

  /** Iceberg's clients cut a key at {@code #} or {@code ?}, and would use another folder. */
  private static final Pattern REMOTE = Pattern.compile("[^:]+://[^/#?][^#?]*");

  /** One spelling of a location that a user gave to this flag. */
  static String location(String flag, String typed) {
    String location = Locations.normalize(typed);
    if (HAS_SCHEME.matcher(typed.strip()).matches() && !REMOTE.matcher(location).matches()) {
      throw new UsageException(
          "Cannot use %s %s: a remote location looks like s3://bucket/folder, and has no # or ?. If a local path has a colon, start it with ./ instead."
              .formatted(flag, typed));
    }
    return location;
  }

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

  /** Any one of the metadata files that make a folder a table. */
  Optional<String> metadataFileOf(String folder) {
    String metadata = folder + "/" + Locations.METADATA_FOLDER;
    return storage.list(metadata).stream()
        .map(FolderEntry::name)
        .filter(Locations::isMetadataFile)
        .findFirst()
        .map(name -> metadata + "/" + name);
  }

  /** The right to write a folder does not bring the right to list those above it. */
  private boolean holdsTable(String folder) {
    try {
      return metadataFileOf(folder).isPresent();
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
