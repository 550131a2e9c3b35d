package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.Point;
import io.snapfeed.restore.CheckedPoint;
import io.snapfeed.restore.LaterPoint;
import io.snapfeed.restore.MissingFiles;
import io.snapfeed.restore.RestoredTable;
import io.snapfeed.service.Units;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints what a restore finds and does. With JSON, the words go to standard error. */
final class RestoreReport {
  private static final int FILES_SHOWN = 20;
  private static final int PARTITIONS_SHOWN = 10;

  private final String table;
  private final Point point;
  private final CheckedPoint checked;
  private final boolean json;
  private final List<String> notes = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();

  RestoreReport(String table, Point point, CheckedPoint checked, boolean json) {
    this.table = table;
    this.point = point;
    this.checked = checked;
    this.json = json;
  }

  void checked(List<String> notesOfReplay) {
    say("Table:    " + table + " at " + point);
    say("Point:    " + AuditFields.describe(checked.position(), table));
    say("Totals:   " + AuditFields.describe(checked.state().totals()));
    notesOfReplay.forEach(this::note);
    checked
        .unusedMappings()
        .forEach(old -> note("No file of this point is in " + old + ", which --map-path names."));
    if (checked.missing().isEmpty()) {
      say("Check:    every file is there, with its logged size");
    } else {
      missing(checked.missing());
    }
    Terminal.flush();
  }

  /** Returns the failure to end with. */
  ActionRequiredException notWhole(LaterPoint later) {
    Map<String, @Nullable Object> whole = new LinkedHashMap<>();
    whole.put("table", later.table());
    whole.put("ref", later.ref());
    whole.put("sequence", later.sequence());
    whole.put("snapshot_id", Field.id(later.snapshotId()));
    whole.put("changed_at", Field.time(later.changedAtMs()));
    outcome(
        later.outcome() == LaterPoint.Outcome.WHOLE ? Map.of("nearest_whole", whole) : Map.of());
    return new ActionRequiredException(
        "Nothing was written, since %s missing. %s Find the files in a replica or backup with --map-path, or restore the rest with --allow-missing."
            .formatted(
                checked.missing().files().size() == 1
                    ? "1 file is"
                    : Units.count(checked.missing().files().size(), "file") + " are",
                sentence(later)));
  }

  void nothingWritten(Totals lost) {
    say("Dry run:  nothing was written");
    if (lost.files() > 0) {
      warn("The table would lack " + describeLoss(lost));
    }
    outcome(Map.of("left_out", lost));
  }

  void restored(RestoredTable restored, boolean isCopy, @Nullable String registeredAs) {
    say("Restored: " + restored.metadataLocation());
    if (registeredAs != null) {
      say("Name:     " + registeredAs);
    }
    caveats(restored, isCopy);
    Map<String, String> queries = QueryExamples.of(restored.metadataLocation(), registeredAs);
    say("");
    say("Query it:");
    queries.forEach((engine, query) -> say("  %-10s %s".formatted(engine, query)));

    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("metadata_location", restored.metadataLocation());
    fields.put("location", restored.location());
    fields.put("registered_as", registeredAs);
    fields.put("partial", restored.isPartial());
    fields.put("left_out", restored.lost());
    fields.put("totals", restored.totals());
    outcome(fields);
  }

  private void missing(MissingFiles missing) {
    List<String> partitions = missing.partitions();
    say("Missing:  " + AuditFields.describe(missing.totals()));
    if (!partitions.isEmpty()) {
      say(
          "          in %s: %s"
              .formatted(
                  Units.count(partitions.size(), "partition"),
                  Units.some(partitions, PARTITIONS_SHOWN)));
    }
    if (json) {
      missing.files().forEach(file -> Terminal.line(Json.write(fields(file))));
      return;
    }
    missing.files().stream().limit(FILES_SHOWN).forEach(file -> say("  " + line(file)));
    if (missing.files().size() > FILES_SHOWN) {
      say("  and " + (missing.files().size() - FILES_SHOWN) + " more; --json lists them all");
    }
  }

  private void caveats(RestoredTable restored, boolean isCopy) {
    if (restored.filesWithoutBounds() > 0) {
      note(
          "The log has no column bounds for %s, so queries cannot skip files by column values, only by partition."
              .formatted(Units.count(restored.filesWithoutBounds(), "data file")));
    }
    if (restored.hasEqualityDeletes()) {
      note("The table has equality deletes, which PyIceberg 0.11 refuses to read.");
    }
    if (!restored.propertiesLeftOut().isEmpty()) {
      note(
          "These properties are left out, since they are redacted or point at the source: "
              + String.join(", ", restored.propertiesLeftOut()));
    }
    if (restored.lost().files() > 0) {
      warn("The table is partial. It lacks " + describeLoss(restored.lost()));
    } else if (restored.isPartial()) {
      warn("The table is partial, since its source is a partial restore.");
    }
    if (!isCopy) {
      warn(
          "The table shares its files. Never purge it: Iceberg's Java library obeys"
              + " gc.enabled=false, but PyIceberg's purge ignores that and would delete the"
              + " source's files.");
      warn(
          "Snapshot expiry and clean-up of the source table can also delete the shared files. Use"
              + " --copy-files for a table that stands alone.");
    }
  }

  private String sentence(LaterPoint later) {
    String record = later.sequence() + (later.table().equals(table) ? "" : " of " + later.table());
    return switch (later.outcome()) {
      case WHOLE ->
          "The nearest later point of %s that is whole is snapshot %d, at sequence %s, dated %s."
              .formatted(later.ref(), later.snapshotId(), record, Field.time(later.changedAtMs()));
      case NONE -> "No later point of %s is whole.".formatted(later.ref());
      case UNKNOWN ->
          "No later point of %s is whole up to sequence %s, where the search ended."
              .formatted(later.ref(), record);
    };
  }

  /** The last line of JSON. Every outcome has every field. */
  private void outcome(Map<String, @Nullable Object> own) {
    if (json) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      Stream.of("metadata_location", "location", "registered_as")
          .forEach(name -> fields.put(name, null));
      fields.put("table", checked.position().table());
      fields.put("table_uuid", checked.position().tableUuid());
      fields.put("snapshot_id", Field.id(checked.position().snapshotId()));
      fields.put("sequence", checked.position().sequence());
      fields.put("totals", checked.state().totals());
      fields.put("missing", checked.missing().totals());
      fields.put("missing_partitions", checked.missing().partitions());
      fields.put("nearest_whole", null);
      fields.put("partial", !checked.missing().isEmpty());
      fields.put("left_out", null);
      fields.put("notes", notes);
      fields.put("warnings", warnings);
      fields.putAll(own);
      Terminal.line(Json.write(fields));
    }
    Terminal.flush();
  }

  private static Map<String, @Nullable Object> fields(MissingFiles.MissingFile file) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    fields.put("path", file.logged().path());
    fields.put("looked_at", file.location());
    fields.put("content", file.logged().content());
    fields.put("partition", file.logged().partition());
    fields.put("record_count", file.logged().recordCount());
    fields.put("size_bytes", file.logged().sizeBytes());
    fields.put("found_bytes", file.foundBytes());
    return fields;
  }

  private static String describeLoss(Totals lost) {
    return AuditFields.describe(lost)
        + ": the missing files, and the data files whose rows a missing delete file may hide.";
  }

  private static String line(MissingFiles.MissingFile file) {
    return file.foundBytes() == null
        ? file.location()
        : "%s has %d bytes, not %d"
            .formatted(file.location(), file.foundBytes(), file.logged().sizeBytes());
  }

  private void note(String text) {
    notes.add(text);
    say("Note:     " + text);
  }

  private void warn(String text) {
    warnings.add(text);
    Terminal.flush();
    Terminal.note(Terminal.printable("Warning:  " + text));
  }

  private void say(String line) {
    if (json) {
      Terminal.note(Terminal.printable(line));
    } else {
      Terminal.line(line);
    }
  }
}
