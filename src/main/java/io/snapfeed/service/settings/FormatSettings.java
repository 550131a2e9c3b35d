package io.snapfeed.service.settings;

import io.snapfeed.service.Feature;
import io.snapfeed.service.Formats;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;

/** The formats of records, and the schema registry. */
public final class FormatSettings implements Feature {
  public enum Format {
    JSON,
    AVRO
  }

  public static final Setting<Format> FORMAT =
      new Setting<>(
          "format",
          "json",
          Values.choice(Format.class),
          "How the events topic is written: `json` or `avro`. Avro has Confluent's framing if"
              + " `registry.url` is set, and the single-object encoding otherwise. It may change at"
              + " any restart; the commands and the client library read all three.");
  public static final Setting<List<URI>> REGISTRY_URL =
      new Setting<>(
          "registry.url",
          null,
          FormatSettings::urls,
          "A schema registry with Confluent's API, for `format=avro`. Several URLs are tried in"
              + " order.");
  public static final Setting<String> SUBJECT =
      new Setting<>(
          "registry.subject",
          null,
          Function.identity(),
          "The subject of the events' schema. Without it, the events topic's name and `-value`.");
  public static final Setting<Boolean> REGISTER =
      new Setting<>(
          "registry.register",
          "true",
          Values::flag,
          "Whether the feed registers its schema. If false it only looks it up, and publishes"
              + " nothing until `schemas/events.avsc` is registered.");
  public static final Setting<String> USER =
      new Setting<>(
          "registry.user",
          null,
          Function.identity(),
          "The user or API key for the registry's basic authentication.");
  public static final Setting<String> PASSWORD =
      new Setting<>(
          "registry.password",
          null,
          Function.identity(),
          "The password or API secret of `registry.user`.");
  public static final Setting<String> TOKEN =
      new Setting<>(
          "registry.token",
          null,
          Function.identity(),
          "A bearer token for the registry, in place of a user and a password.");
  public static final Setting<String> HEADERS =
      Setting.family(
          "registry.header.",
          "HTTP headers for every request to the registry, such as"
              + " `registry.header.target-sr-cluster`.");
  public static final Setting<Duration> TIMEOUT =
      new Setting<>(
          "registry.timeout",
          "10s",
          Values::positiveDuration,
          "How long to wait for the registry to connect, and then to answer.");

  @Override
  public List<Setting<?>> settings() {
    return List.of(
        FORMAT, REGISTRY_URL, SUBJECT, REGISTER, USER, PASSWORD, TOKEN, HEADERS, TIMEOUT);
  }

  @Override
  public void check(Settings settings) {
    Formats.encoder(settings);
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
