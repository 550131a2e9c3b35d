package io.snapfeed.service.check;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.service.Units;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Lists a catalog or a location, and reads one file of each kind that the feed will need. */
record SourceCheck(TableSource source, Findings findings) {
  /** How many tables are tried in search of one that has a snapshot. */
  private static final int MAX_SAMPLES = 5;

  /** Returns the tables that it found. */
  Set<String> run() {
    Set<String> tables = new TreeSet<>();
    findings.attempt(
        source.name(),
        () -> {
          tables.addAll(list());
          sample(tables);
        });
    return tables;
  }

  private Set<String> list() {
    Set<String> tables = new TreeSet<>(source.list());
    if (tables.isEmpty()) {
      findings.warn(
          source.name(),
          "No table is selected here, so storage is unchecked. Check this catalog or location, and"
              + " the settings tables and tables.exclude.");
    } else {
      findings.ok(source.name(), Units.count(tables.size(), "table") + " selected.");
    }
    source.omissions().forEach(omission -> findings.warn(source.name(), omission));
    return tables;
  }

  private void sample(Set<String> tables) {
    for (String table : tables.stream().limit(MAX_SAMPLES).toList()) {
      try {
        if (readsEveryKind(table)) {
          return;
        }
      } catch (SnapfeedException e) {
        findings.fail(table, String.valueOf(e.getMessage()));
        return;
      }
    }
    if (!tables.isEmpty()) {
      findings.warn(
          source.name(),
          "None of its first tables has a manifest, so the right to read manifests is unchecked.");
    }
  }

  private boolean readsEveryKind(String table) {
    if (!(source.lookup(table, null) instanceof Lookup.Found found)) {
      findings.warn(table, "There is no such table now. The feed will wait for it.");
      return false;
    }
    // A REST catalog sends the metadata itself, but earlier versions are read from storage.
    touch(found.files(), found.version().location());
    SnapshotInfo head = found.version().head("main");
    List<Manifest> manifests =
        head == null
            ? List.of()
            : new ManifestLists(MemoryBudget.pool())
                .read(found.files(), head.pointer())
                .manifests();
    if (manifests.isEmpty()) {
      return false;
    }
    String manifest = manifests.get(0).path();
    touch(found.files(), manifest);
    findings.ok(table, "Read its metadata, its manifest list and a manifest.");
    requireAbsenceIsTold(table, found.files(), manifest + ".snapfeed-check");
    return true;
  }

  /**
   * S3 answers 403 for a missing file unless the reader may list, and then expired history is never
   * a gap.
   */
  private void requireAbsenceIsTold(String table, TableFiles files, String missing) {
    try {
      touch(files, missing);
    } catch (FileGoneException expected) {
      // As it should be.
    } catch (ActionRequiredException e) {
      findings.warn(
          table,
          "Storage does not tell a missing file from a forbidden one, so a table whose unread"
              + " history expires will fail instead of getting a gap. Allow s3:ListBucket.");
    }
  }

  private static void touch(TableFiles files, String location) {
    try (InputStream in = files.open(location)) {
      var unused = in.read();
    } catch (IOException e) {
      throw new RetryLaterException("Cannot read " + location + ": " + e.getMessage(), e);
    }
  }
}
