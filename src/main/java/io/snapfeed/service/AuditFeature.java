package io.snapfeed.service;

import io.snapfeed.archive.Archiver;
import io.snapfeed.cli.audit.ArchiveCommand;
import io.snapfeed.cli.audit.DiffCommand;
import io.snapfeed.cli.audit.FileCommand;
import io.snapfeed.cli.audit.KeygenCommand;
import io.snapfeed.cli.audit.LogCommand;
import io.snapfeed.cli.audit.RefsCommand;
import io.snapfeed.cli.audit.ReplayCommand;
import io.snapfeed.cli.audit.TagCommand;
import io.snapfeed.cli.audit.VerifyCommand;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.service.audit.ArchiveJob;
import io.snapfeed.service.audit.ArchiveLoop;
import io.snapfeed.service.settings.ArchiveSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.util.List;

/** Reconstructing and proving history from the log and its archive. */
final class AuditFeature implements Feature {
  @Override
  public List<Setting<?>> settings() {
    return ArchiveSettings.ALL;
  }

  @Override
  public List<Object> commands() {
    return List.of(
        new ReplayCommand(),
        new LogCommand(),
        new RefsCommand(),
        new DiffCommand(),
        new FileCommand(),
        new VerifyCommand(),
        new ArchiveCommand(),
        new KeygenCommand(),
        new TagCommand());
  }

  @Override
  public void check(Settings settings) {
    if (ArchiveJob.isAskedFor(settings)) {
      new ArchiveJob(settings, KafkaSettings.access(settings)).close();
    }
  }

  @Override
  public void start(Service service) {
    Settings settings = service.settings();
    if (ArchiveJob.isAskedFor(settings)) {
      ArchiveJob job = service.own(new ArchiveJob(settings, service.kafka()));
      if (service.once()) {
        service.beforeExit(
            () -> {
              Archiver.Pass pass = job.run(record -> {});
              Terminal.note(job.describe(pass));
              ArchiveJob.requireSound(pass);
            });
      } else {
        service.own(
            new ArchiveLoop(job, settings.get(ArchiveSettings.INTERVAL), service.metrics()));
      }
    }
  }
}
