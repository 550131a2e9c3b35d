package io.snapfeed.service;

import io.snapfeed.cli.OperationsFeature;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.util.List;

/** The product's areas, in the order in which they start and are listed. */
public final class Features {
  public static final List<Feature> ALL =
      List.of(
          new FeedFeature(),
          new AuditFeature(),
          new FormatSettings(),
          new ConsoleFeature(),
          new WakeUpFeature(),
          new OperationsFeature());

  private Features() {}

  /** Refuses settings with which the service could not run. Nothing is contacted. */
  public static void check(Settings settings) {
    ALL.forEach(feature -> feature.check(settings));
  }

  public static List<Setting<?>> settings() {
    return ALL.stream().flatMap(feature -> feature.settings().stream()).toList();
  }
}
