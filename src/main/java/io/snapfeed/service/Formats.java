package io.snapfeed.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.AvroEncoder;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.codec.registry.SchemaRegistry;
import io.snapfeed.error.UsageException;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Chooses how records are written. */
public final class Formats {
  private Formats() {}

  /** Asks a registry nothing before the first record. */
  public static RecordEncoder encoder(Settings settings) {
    return switch (settings.get(FormatSettings.FORMAT)) {
      case JSON -> new JsonCodec();
      case AVRO ->
          registry(settings)
              .map(registry -> confluent(registry, settings))
              .orElseGet(AvroEncoder::singleObject);
    };
  }

  /** This release's schema, and those in the registry if the settings name one. */
  public static WriterSchemas writerSchemas(Settings settings) {
    return registry(settings).map(WriterSchemas.BUILT_IN::or).orElse(WriterSchemas.BUILT_IN);
  }

  private static AvroEncoder confluent(SchemaRegistry registry, Settings settings) {
    String subject =
        settings
            .find(FormatSettings.SUBJECT)
            .orElse(settings.get(KafkaSettings.PREFIX).events() + "-value");
    return AvroEncoder.confluent(
        settings.get(FormatSettings.REGISTER)
            ? registry.registering(subject)
            : registry.lookingUp(subject));
  }

  private static Optional<SchemaRegistry> registry(Settings settings) {
    return settings
        .find(FormatSettings.REGISTRY_URL)
        .map(
            urls ->
                new SchemaRegistry(
                    urls,
                    headers(settings),
                    settings.get(FormatSettings.TIMEOUT),
                    settings.secrets()::scrub));
  }

  private static Map<String, String> headers(Settings settings) {
    Map<String, String> headers = new TreeMap<>(settings.family(FormatSettings.HEADERS));
    authorization(settings).ifPresent(value -> headers.put("Authorization", value));
    headers.forEach(
        (name, value) -> {
          if (!name.matches("[\\w-]+") || !value.matches("[ -~]*")) {
            throw new UsageException(
                "Cannot send the header "
                    + name
                    + " to the schema registry: it must be one line of ASCII. Check registry.token"
                    + " and registry.header.*.");
          }
        });
    return headers;
  }

  private static Optional<String> authorization(Settings settings) {
    boolean basic = settings.isGiven(FormatSettings.USER);
    if (basic != settings.isGiven(FormatSettings.PASSWORD)) {
      throw new UsageException("Set both registry.user and registry.password, or neither.");
    }
    if (!basic) {
      return settings.find(FormatSettings.TOKEN).map(token -> "Bearer " + token);
    }
    if (settings.isGiven(FormatSettings.TOKEN)) {
      throw new UsageException(
          "Set either registry.token or registry.user and registry.password, not both.");
    }
    String credentials =
        settings.get(FormatSettings.USER) + ":" + settings.get(FormatSettings.PASSWORD);
    return Optional.of("Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
  }
}
