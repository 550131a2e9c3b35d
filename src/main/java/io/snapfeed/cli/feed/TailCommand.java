package io.snapfeed.cli.feed;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.cli.rows.RowPrinter;
import io.snapfeed.error.UsageException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowTail;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Settings;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tail",
    header = "Print events, triggers or row changes as the feed publishes them.",
    description =
        "Prints one line for each event until you press Ctrl-C. If the topic does not exist yet,"
            + " the command waits for it.",
    footer = {
      "snapfeed tail",
      "snapfeed tail 'lake.db.*' --from-beginning --json | jq .added",
      "snapfeed tail --triggers",
      "snapfeed tail --rows lake.db.orders"
    })
public final class TailCommand implements Runnable {
  @Parameters(
      paramLabel = "TABLE",
      arity = "0..1",
      description = "A table's name or location, or a glob. Default: every table.")
  private @Nullable String table;

  @Option(
      names = "--from-beginning",
      description = "Start with the oldest record. Default: print only new records.")
  private boolean fromBeginning;

  @Option(names = "--json", description = "Print every record in full, as JSON Lines.")
  private boolean json;

  @Option(names = "--rows", description = "Print row changes and row commits instead of events.")
  private boolean rows;

  @Option(names = "--triggers", description = "Print triggers instead of events.")
  private boolean triggers;

  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    if (rows && triggers) {
      throw new UsageException("Give --rows or --triggers, not both.");
    }
    Settings settings = options.settings().load();
    KafkaAccess kafka = KafkaSettings.access(settings);
    Predicate<String> selected = table == null ? name -> true : TableArgument.matcher(table);
    if (!json) {
      Terminal.note(
          "Following "
              + (table == null
                  ? "every table"
                  : "the full names that match " + TableArgument.name(table))
              + (fromBeginning
                  ? "."
                  : " from now on; --from-beginning shows earlier "
                      + (rows ? "changes." : triggers ? "triggers." : "events.")));
    }
    if (rows) {
      try (RowTail tail = new RowTail(kafka)) {
        Shutdown.onRequest(tail::stop);
        tail.follow(fromBeginning, new RowPrinter(RowSettings.decoder(settings), selected, json));
      }
      return;
    }
    try (TopicReader reader =
        new TopicReader(kafka, triggers ? kafka.topics().triggers() : kafka.topics().events())) {
      Shutdown.onRequest(reader::stop);
      reader.follow(
          fromBeginning,
          triggers
              ? TopicPrinter.ofTriggers(selected, json)
              : TopicPrinter.ofEvents(selected, json));
    }
  }
}
