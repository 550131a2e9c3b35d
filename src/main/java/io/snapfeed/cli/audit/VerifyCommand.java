package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.DurationArgument;
import io.snapfeed.cli.output.Field;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.error.UsageException;
import io.snapfeed.replay.Fault;
import io.snapfeed.service.Units;
import io.snapfeed.service.audit.LogAudit;
import io.snapfeed.service.audit.LogAudit.Row;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.audit.TableComparison.Outcome;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.settings.Values;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    header = "Check that the feed's log is complete and unchanged.",
    description =
        "Checks the sequence numbers, the parts of each event and the hash chain, and names each"
            + " table's first bad record. With --public-key, the log is also compared with the"
            + " signed checkpoints. Only that comparison can find a log that was cut short or"
            + " completely rewritten. If the settings name a table's catalog, the files of main in"
            + " the log are also compared with the table itself. The exit status is 1 if anything"
            + " is wrong.",
    footer = {
      "snapfeed verify",
      "snapfeed verify --archive s3://audit/snapfeed --public-key audit.pub",
      "snapfeed verify lake.db.orders --config snapfeed.properties"
    })
public final class VerifyCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "TABLE",
      arity = "0..1",
      description = "A table's name or location. Default: every table.")
  private @Nullable String table;

  @Option(
      names = "--public-key",
      paramLabel = "FILE",
      order = 1,
      description =
          "The public key that checkpoints must be signed with. If the key was changed, give this"
              + " option once for each key.")
  private List<Path> keys = new ArrayList<>();

  @Option(
      names = "--checkpoints",
      paramLabel = "LOCATION",
      order = 2,
      description =
          "Where the checkpoints are. Default: the setting checkpoint.location, or else the"
              + " archive.")
  private @Nullable String checkpoints;

  @Option(
      names = "--checkpoint-hash",
      paramLabel = "HASH",
      order = 3,
      description = "Require a checkpoint with this hash, as `snapfeed archive` printed it.")
  private @Nullable String knownHash;

  @Option(
      names = "--allow-expired",
      order = 4,
      description = "Accept a log whose oldest records were removed by Kafka's retention.")
  private boolean allowExpired;

  @Option(
      names = "--compare",
      negatable = true,
      order = 5,
      description =
          "Compare the log with every table itself, or with no table. Default: compare with the"
              + " tables that the settings give access to.")
  private @Nullable Boolean compare;

  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      order = 6,
      description =
          "How far the log may lag behind a table before the comparison fails. Default: 30m.")
  private String maxLag = "30m";

  @Mixin private OutputOptions output;
  @Mixin private LogOptions options;

  @Override
  public Integer call() {
    output.check();
    Duration lag = DurationArgument.parse("--max-lag", maxLag, Values::duration);
    Optional<String> only = Optional.ofNullable(table).map(TableArgument::name);
    if (keys.isEmpty() && (checkpoints != null || knownHash != null)) {
      throw new UsageException(
          "Checkpoints prove nothing without the key that signed them. Pass --public-key.");
    }
    options.settings().with(ArchiveSettings.CHECKPOINTS.key(), checkpoints);
    try (LogSources sources = options.open(/* archiveRequired= */ true)) {
      return report(
          new LogAudit(only, keys, knownHash, allowExpired, compare, lag)
              .run(sources, Clock.systemUTC()));
    }
  }

  private int report(LogAudit.Report report) {
    List<Row> rows = report.tables();
    output.print(
        rows,
        List.of(
            Field.shown("table", row -> row.verdict().table()),
            Field.shown("ok", row -> row.fault() == null),
            Field.shown("first_sequence", row -> row.verdict().firstSequence()),
            Field.shown("last_sequence", row -> row.verdict().lastSequence()),
            Field.shown(
                "signed_through", row -> keys.isEmpty() ? null : row.verdict().signedThrough()),
            Field.shown("listing", row -> row.comparison().map(Outcome::result).orElse(null)),
            Field.detail(
                "bad_sequence",
                row ->
                    Optional.ofNullable(row.verdict().fault()).map(Fault::sequence).orElse(null)),
            Field.detail("fault", Row::fault),
            Field.detail("note", row -> row.detail(/* differs= */ false))));
    output.remark("");
    List<String> faults =
        Stream.concat(
                report.faults().stream().map(Fault::message),
                rows.stream()
                    .filter(row -> row.fault() != null)
                    .map(row -> row.verdict().table() + ": " + row.fault()))
            .toList();
    for (Row row : rows) {
      Optional.ofNullable(row.detail(/* differs= */ false))
          .ifPresent(note -> output.remark("Note: " + row.verdict().table() + ": " + note));
    }
    faults.forEach(fault -> output.remark("FAULT: " + fault));
    if (keys.isEmpty()) {
      output.remark(
          "No checkpoints were checked, so a log that was cut short or completely rewritten would"
              + " pass. Pass --public-key.");
    }
    report
        .attestation()
        .newest()
        .ifPresent(
            newest ->
                output.remark(
                    "The checkpoints hold up to number %d, signed at %s, with the hash %s"
                        .formatted(newest.number(), newest.createdAt(), newest.hash())));
    output.remark(
        "Checked "
            + Units.count(rows.size(), "table")
            + ": "
            + (faults.isEmpty() ? "no faults." : Units.count(faults.size(), "fault") + "."));
    Terminal.flush();
    return faults.isEmpty() ? 0 : 1;
  }
}
