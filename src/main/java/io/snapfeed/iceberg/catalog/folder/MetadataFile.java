package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A metadata file in a folder, with the version number in its name.
 *
 * @param number absent if the name has none
 * @param digits as the name spells the number, with its {@code v} or its zeros
 */
public record MetadataFile(String name, String stamp, OptionalLong number, String digits) {
  private static final Pattern NUMBERED = Pattern.compile("(v?(\\d{1,18}))[.-].*");

  private static final Pattern BARE_UUID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\..*");

  static List<MetadataFile> among(List<FolderEntry> entries) {
    return entries.stream()
        .filter(entry -> !entry.isFolder() && Locations.isMetadataFile(entry.name()))
        .map(entry -> of(entry.name(), entry.stamp()))
        .toList();
  }

  static MetadataFile of(String name, String stamp) {
    Matcher numbered = NUMBERED.matcher(name);
    // A UUID may start with eight digits.
    return numbered.matches() && !BARE_UUID.matcher(name).matches()
        ? new MetadataFile(
            name, stamp, OptionalLong.of(Long.parseLong(numbered.group(2))), numbered.group(1))
        : new MetadataFile(name, stamp, OptionalLong.empty(), "");
  }

  /** A Hadoop table's writer gives a file a bare UUID for a name, and commits by renaming it. */
  boolean mayBeTemporary() {
    return BARE_UUID.matcher(name).matches();
  }

  boolean isNamedBy(String hint) {
    return name.equals(hint) || name.startsWith(hint + ".") || name.startsWith("v" + hint + ".");
  }

  /** Unnumbered files rank below all others. */
  long rank() {
    return number.orElse(-1);
  }

  /** Whether the next version's name sorts after this one's. Not if the number gains a digit. */
  boolean successorSortsAfter() {
    return number.isPresent() && !digits.matches("v?9+");
  }

  /** Whether the next version, if there were one, would be in a listing that ends at this name. */
  boolean successorSortsBefore(String last) {
    String prefix = digits.startsWith("v") ? "v" : "";
    String next = Long.toString(rank() + 1);
    String zeros = "0".repeat(Math.max(0, digits.length() - prefix.length() - next.length()));
    // A dot or a dash follows the number, and both sort before a slash.
    return (prefix + zeros + next + "/").compareTo(last) < 0;
  }
}
