package io.snapfeed.cli.options;

import io.snapfeed.service.settings.TableSettings;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Parameters;

/** The locations that {@code run} and {@code check} take in place of the setting. */
public final class LocationArguments {
  @Parameters(
      paramLabel = "LOCATION",
      description = "A table folder or a whole warehouse, on local disk or S3.")
  private List<String> locations = new ArrayList<>();

  public SettingsOptions addTo(SettingsOptions options) {
    return options.with(
        TableSettings.LOCATIONS.key(),
        locations.isEmpty() ? null : TableSettings.joinLocations(locations));
  }
}
