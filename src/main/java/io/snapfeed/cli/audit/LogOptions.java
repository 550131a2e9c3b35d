package io.snapfeed.cli.audit;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.error.UsageException;
import io.snapfeed.service.audit.FeedEnds;
import io.snapfeed.service.audit.LogSources;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags that say where an audit command finds the log. */
final class LogOptions {
  @Option(
      names = "--archive",
      paramLabel = "LOCATION",
      order = 97,
      description =
          "Read the log from this archive. If you also name Kafka, newer records are read from the"
              + " topic. Default: the setting archive.location, together with the topic.")
  private @Nullable String archive;

  @Option(
      names = "--archive-only",
      order = 98,
      description = "Read only the archive, even if the settings name Kafka.")
  private boolean archiveOnly;

  @Mixin private KafkaOptions options;

  SettingsOptions settings() {
    return options.settings().with(ArchiveSettings.LOCATION.key(), archive);
  }

  /**
   * {@code archiveRequired} makes it an error that the setting names an archive which is not there.
   */
  LogSources open(boolean archiveRequired) {
    Settings settings = settings().load();
    if (archiveOnly && !settings.isGiven(ArchiveSettings.LOCATION)) {
      throw new UsageException("--archive-only needs --archive or the setting archive.location.");
    }
    boolean alone = archiveOnly || (archive != null && !KafkaSettings.namesServers(settings));
    return new LogSources(
        settings,
        alone ? Optional.empty() : Optional.of(new FeedEnds(KafkaSettings.access(settings))),
        archiveRequired || archive != null,
        new ReadProgress());
  }
}
