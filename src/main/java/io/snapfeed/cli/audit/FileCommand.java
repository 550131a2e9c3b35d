package io.snapfeed.cli.audit;

import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.FileId;
import io.snapfeed.replay.FileChange;
import io.snapfeed.replay.Listing;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.TableArgument;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "file",
    header = "Show each commit that added or removed a file.",
    description =
        "Searches the table's whole log, and prints the oldest change first. `present` and `gone`"
            + " mean that the log shows the change but not the commit that made it. This happens at"
            + " the start of the log, in a gap, and when the table is dropped.",
    footer = "snapfeed file lake.db.orders 00007-eu.parquet")
public final class FileCommand implements Runnable {
  @Parameters(index = "0", paramLabel = "TABLE", description = ReplayCommand.TABLE)
  private String table = "";

  @Parameters(
      index = "1",
      paramLabel = "PATH",
      description =
          "The file's full path as the writer wrote it, the end of that path, or any part of the"
              + " file's name.")
  private String path = "";

  @Mixin private OutputOptions output;
  @Mixin private HistoryOptions options;

  @Override
  public void run() {
    output.check();
    try (LogSources sources = options.open()) {
      Listing<FileChange> listing = options.history(sources, table).trace(path);
      List<FileChange> changes = listing.rows();
      List<String> notes = sources.notes(listing.notes());
      String name = TableArgument.name(table);
      if (changes.isEmpty()) {
        throw new ActionRequiredException(
            "The log of %s names no file %s. Give a path as `snapfeed replay` prints it, or pass --archive for older history.%s"
                .formatted(
                    name,
                    path,
                    listing.notes().stream()
                        .map(note -> "\n" + note)
                        .collect(Collectors.joining())));
      }
      List<FileId> files = changes.stream().map(change -> change.file().id()).distinct().toList();
      boolean several = files.size() > 1;
      if (!several && output.isForPeople()) {
        output.remark(files.get(0).toString());
        output.remark("");
      }
      List<Field<FileChange>> fields =
          new ArrayList<>(List.of(Field.shown("action", FileChange::action)));
      fields.addAll(AuditFields.within("", AuditFields.EVENT, FileChange::event));
      fields.add(new Field<>("content_offset", change -> change.file().contentOffset(), several));
      fields.add(new Field<>("path", change -> change.file().path(), several));
      boolean renamed = changes.stream().anyMatch(change -> !change.event().table().equals(name));
      fields.add(new Field<>("table", change -> change.event().table(), renamed));
      output.print(changes, fields);
      notes.forEach(note -> Terminal.note("Note: " + note));
    }
  }
}
