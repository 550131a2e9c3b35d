package io.snapfeed.cli.options;

import io.snapfeed.service.settings.KafkaSettings;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The flags of every command that talks to Kafka. */
public final class KafkaOptions {
  @Option(
      names = "--kafka",
      paramLabel = "HOSTS",
      order = 99,
      description =
          "Kafka's bootstrap servers. Default: the setting kafka.bootstrap.servers, or else the"
              + " embedded broker.")
  private @Nullable String servers;

  @Mixin private SettingsOptions options;

  public SettingsOptions settings() {
    return options.with(KafkaSettings.SERVERS_KEY, servers);
  }
}
