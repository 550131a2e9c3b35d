package io.snapfeed.cli.audit;

import io.snapfeed.archive.Archiver;
import io.snapfeed.archive.Checkpoint;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.replay.Fault;
import io.snapfeed.service.audit.ArchiveJob;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "archive",
    header = "Copy the feed's log to an archive, and sign a checkpoint.",
    description =
        "Copies the records that the archive lacks, byte for byte, and exits. You can safely kill"
            + " the command, or run it several times at once. If archive.location is set, `run`"
            + " does this work regularly. With --checkpoints and no LOCATION, the command signs a"
            + " checkpoint and copies nothing.",
    footer = {
      "snapfeed archive s3://audit/snapfeed --kafka kafka:9092",
      "snapfeed archive /backup/snapfeed --key audit.key",
      "snapfeed archive --key audit.key --checkpoints s3://vault/checkpoints"
    })
public final class ArchiveCommand implements Runnable {
  @Parameters(
      paramLabel = "LOCATION",
      arity = "0..1",
      description =
          "The archive: a folder or s3://bucket/prefix. Default: the setting archive.location.")
  private @Nullable String location;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description = "The private key that signs checkpoints. Default: the setting checkpoint.key.")
  private @Nullable Path key;

  @Option(
      names = "--checkpoints",
      paramLabel = "LOCATION",
      description =
          "Where to write checkpoints. Default: the setting checkpoint.location, or else the"
              + " archive.")
  private @Nullable String checkpoints;

  @Option(names = "--json", description = "Print the outcome as one line of JSON.")
  private boolean json;

  @Mixin private KafkaOptions options;

  private record Outcome(
      int tables,
      long records,
      long segments,
      @Nullable Long checkpoint,
      @Nullable String checkpointHash,
      List<Fault> faults) {}

  @Override
  public void run() {
    Settings settings =
        options
            .settings()
            .with(ArchiveSettings.LOCATION.key(), location)
            .with(ArchiveSettings.KEY.key(), key)
            .with(ArchiveSettings.CHECKPOINTS.key(), checkpoints)
            .load();
    try (ArchiveJob job = new ArchiveJob(settings, Clock.systemUTC())) {
      KafkaSettings.requireBroker(settings);
      Archiver.Pass pass = job.run(new ReadProgress());
      Optional<Checkpoint> checkpoint = Optional.ofNullable(pass.checkpoint());
      if (json) {
        Terminal.line(
            Json.write(
                new Outcome(
                    pass.tables(),
                    pass.records(),
                    pass.segments(),
                    checkpoint.map(Checkpoint::number).orElse(null),
                    checkpoint.map(Checkpoint::hash).orElse(null),
                    pass.faults())));
      } else {
        Terminal.line(job.describe(pass));
      }
      Terminal.flush();
      ArchiveJob.requireSound(pass);
    }
  }
}
