package io.snapfeed.service;

import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.service.audit.ArchiveJob;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.service.settings.HttpSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.service.settings.TriggerSettings;
import io.snapfeed.service.settings.WakeUpSettings;
import io.snapfeed.service.settings.WebhookSettings;
import io.snapfeed.settings.Settings;

/** Finds the mistakes that show only when settings are read together. It opens no connection. */
public final class SettingsCheck {
  private SettingsCheck() {}

  /** Refuses wrong settings. Naming no tables is not wrong, since {@code run} takes locations. */
  public static void run(Settings settings) {
    if (TableSources.areNamed(settings)) {
      TableSources.of(settings).forEach(TableSource::close);
    }
    var unusedKafka = KafkaSettings.access(settings);
    if (ArchiveJob.isAskedFor(settings)) {
      ArchiveJob.check(settings);
    }
    FormatSettings.encoder(settings);
    RowSettings.options(settings);
    TriggerSettings.alerts(settings);
    WebhookSettings.all(settings);
    TableSources.checkGlobs(settings);
    HttpSettings.guard(settings);
    ConsoleSettings.jobLinks(settings);
    var unusedQueue = WakeUpSettings.queue(settings);
  }
}
