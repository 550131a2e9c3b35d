package io.snapfeed.cli.feed;

import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.EventLines;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.service.Scan;
import java.time.Clock;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "scan",
    header = "Print the history that one table still holds, without Kafka.",
    description =
        "Prints the records that a feed with start=earliest would publish now. The table is not"
            + " changed.",
    footer = {
      "snapfeed scan /data/warehouse/db/orders",
      "snapfeed scan lake.db.orders --config snapfeed.properties",
      "snapfeed scan s3://lake/db/orders --set storage.client.region=eu-west-1 --json"
    })
public final class ScanCommand implements Runnable {

  @Parameters(
      paramLabel = "TABLE",
      description =
          "The table: its folder, one of its metadata files, or its name in a catalog that the"
              + " settings define.")
  private String table = "";

  @Option(names = "--json", description = "Print every record in full, as JSON Lines.")
  private boolean json;

  @Mixin private SettingsOptions options;

  @Override
  public void run() {
    EventLines lines = new EventLines(/* namesTable= */ false);
    Scan.run(
        options.load(),
        table,
        Clock.systemUTC(),
        records -> {
          for (byte[] record : records) {
            if (json) {
              Terminal.line(record);
            } else {
              lines.add(new JsonCodec().decode(record)).ifPresent(Terminal::line);
            }
          }
          Terminal.flush();
        });
  }
}
