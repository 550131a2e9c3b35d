package io.snapfeed.service.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.AvroEncoder;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.codec.WriterSchemas;
import io.snapfeed.codec.registry.RowSubjects;
import io.snapfeed.codec.registry.SchemaRegistry;
import io.snapfeed.error.UsageException;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The formats of records, and the schema registry. */
public final class FormatSettings {
  private enum Format {
    JSON,
    AVRO
  }

  private static final Setting<Format> FORMAT =
      new Setting<>(
          "format",
          "json",
          Values.choice(Format.class),
          "The format of the events topic: `json` or `avro`. Avro uses Confluent's framing if"
              + " `registry.url` is set, and Avro's single-object encoding otherwise. You can"
              + " change the format at any restart, because the commands and the client library"
              + " read all three encodings.");
  private static final Setting<List<URI>> REGISTRY_URL =
      new Setting<>(
          "registry.url",
          null,
          FormatSettings::urls,
          "The URL of a schema registry with Confluent's API, for `format=avro` and"
              + " `rows.format=avro`. If you give several URLs, they are tried in order.");
  private static final Setting<String> SUBJECT =
      Setting.text(
          "registry.subject",
          "The registry subject for the schema of events. If not set, the subject is the name of"
              + " the events topic followed by `-value`.");
  private static final Setting<Boolean> REGISTER =
      new Setting<>(
          "registry.register",
          "true",
          Values::flag,
          "Whether the feed registers its schemas. If `false`, the feed only looks schemas up, and"
              + " you must register them: `schemas/events.avsc` of this release or an earlier one,"
              + " and [the schemas of each row topic](row-formats.md#the-registry).");
  private static final Setting<String> USER =
      Setting.text("registry.user", "The user or API key for the registry's basic authentication.");
  private static final Setting<String> PASSWORD =
      Setting.text("registry.password", "The password or API secret of `registry.user`.");
  private static final Setting<String> TOKEN =
      Setting.text(
          "registry.token", "A bearer token for the registry, instead of a user and a password.");
  private static final Setting<String> HEADERS =
      Setting.family(
          "registry.header.",
          "HTTP headers for every request to the registry, such as"
              + " `registry.header.target-sr-cluster`.");
  private static final Setting<Duration> TIMEOUT =
      new Setting<>(
          "registry.timeout",
          "10s",
          Values::positiveDuration,
          "How long to wait for a connection to the registry, and then how long to wait for its"
              + " answer.");

  static final List<Setting<?>> ALL =
      List.of(FORMAT, REGISTRY_URL, SUBJECT, REGISTER, USER, PASSWORD, TOKEN, HEADERS, TIMEOUT);

  private FormatSettings() {}

  /** Asks a registry nothing before the first record. */
  public static RecordEncoder encoder(Settings settings) {
    return switch (settings.get(FORMAT)) {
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

  /** Empty if the settings name no registry. */
  static Optional<RowSubjects> rowSubjects(Settings settings) {
    return registry(settings).map(registry -> registry.rowSubjects(settings.get(REGISTER)));
  }

  private static AvroEncoder confluent(SchemaRegistry registry, Settings settings) {
    String subject =
        settings.find(SUBJECT).orElse(settings.get(KafkaSettings.PREFIX).events() + "-value");
    return AvroEncoder.under(
        settings.get(REGISTER) ? registry.registering(subject) : registry.lookingUp(subject));
  }

  private static Optional<SchemaRegistry> registry(Settings settings) {
    UnaryOperator<String> scrub = settings.secrets()::scrub;
    return settings
        .find(REGISTRY_URL)
        .map(urls -> new SchemaRegistry(urls, headers(settings), settings.get(TIMEOUT), scrub));
  }

  private static Map<String, String> headers(Settings settings) {
    Map<String, String> headers = new TreeMap<>(settings.family(HEADERS));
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
    boolean basic = settings.isGiven(USER);
    if (basic != settings.isGiven(PASSWORD)) {
      throw new UsageException("Set both registry.user and registry.password, or neither.");
    }
    if (!basic) {
      return settings.find(TOKEN).map(token -> "Bearer " + token);
    }
    if (settings.isGiven(TOKEN)) {
      throw new UsageException(
          "Set either registry.token or registry.user and registry.password, not both.");
    }
    String credentials = settings.get(USER) + ":" + settings.get(PASSWORD);
    return Optional.of("Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
  }

  private static List<URI> urls(String text) {
    List<URI> urls = Values.list(text).stream().map(FormatSettings::url).toList();
    if (urls.isEmpty()) {
      throw notAUrl();
    }
    return urls;
  }

  private static URI url(String text) {
    URI url;
    try {
      url = new URI(text);
    } catch (URISyntaxException e) {
      throw notAUrl();
    }
    // The host is null for a name with an underscore, which Docker Compose allows.
    String authority = url.getRawAuthority();
    if (!text.matches("(?i)https?://[^?#]+") || authority == null || url.getPort() > 65_535) {
      throw notAUrl();
    }
    if (authority.contains("@")) {
      throw new IllegalArgumentException(
          "put the credentials in registry.user and registry.password");
    }
    return url;
  }

  private static IllegalArgumentException notAUrl() {
    return new IllegalArgumentException("expected a URL such as https://registry.example.com:8081");
  }
}
