package io.snapfeed.service.settings;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.snapfeed.codec.Json;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import io.snapfeed.triggers.webhook.BodyTemplate;
import io.snapfeed.triggers.webhook.Receiver;
import io.snapfeed.triggers.webhook.Webhook;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;

/** The receivers of triggers and alerts. No failure here shows a URL, a header's value or a key. */
public final class WebhookSettings {
  private static final int MIN_KEY_BYTES = 16;

  private static final Setting<URI> URL =
      new Setting<>(
          "webhook.NAME.url",
          null,
          WebhookSettings::url,
          "The URL that this [webhook](webhooks.md) posts to. The URL is treated as a secret.");
  private static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "webhook.NAME.tables",
          "*",
          TableSettings::globs,
          "Names or globs of the tables that this webhook is called for.");
  private static final Setting<Set<Webhook.Occasion>> ON =
      new Setting<>(
          "webhook.NAME.on",
          "data",
          WebhookSettings::occasions,
          "What this webhook is called for: any of `data`, `schema`, `drop`, `gap` and `alert`,"
              + " separated by commas.");
  private static final Setting<List<SecretKeySpec>> SECRET =
      new Setting<>(
          "webhook.NAME.secret",
          "",
          text -> Values.list(text).stream().map(WebhookSettings::key).toList(),
          "The key that signs each call, as Standard Webhooks specifies: `whsec_` followed by the"
              + " key in Base64. While you replace a key, give the old and the new key, separated"
              + " by a comma.");
  private static final Setting<URI> AUTH_URL =
      new Setting<>(
          "webhook.NAME.auth.url",
          null,
          WebhookSettings::url,
          "The URL that the feed posts to for a bearer token. The feed asks before the first call,"
              + " and again whenever the receiver refuses the token. The answer must be JSON with"
              + " an `access_token`.");
  private static final Setting<String> AUTH_BODY =
      Setting.text(
          "webhook.NAME.auth.body",
          "The body of the request to `auth.url`: a JSON object, or a form such as"
              + " `grant_type=client_credentials&...`.");
  private static final Setting<String> HEADERS =
      Setting.family("webhook.NAME.header.", "Extra HTTP headers to send with each call.");
  private static final Setting<BodyTemplate> BODY =
      new Setting<>(
          "webhook.NAME.body",
          null,
          BodyTemplate::new,
          "A [JSON template](webhooks.md#templates) to post instead of the record, such as"
              + " `{\"job\": \"{{table}}\"}`.");
  private static final Setting<Duration> MIN_INTERVAL =
      new Setting<>(
          "webhook.NAME.min-interval",
          "0",
          Values::duration,
          "The webhook is called at most once for each table within this time, and the table's"
              + " triggers are merged into that call. `0` makes a call for every trigger.");
  private static final Setting<Duration> TIMEOUT =
      new Setting<>(
          "webhook.NAME.timeout",
          "15s",
          Values::positiveDuration,
          "How long the feed waits for the receiver's answer before it tries the call again.");

  static final List<Setting<?>> ALL =
      List.of(URL, TABLES, ON, SECRET, AUTH_URL, AUTH_BODY, HEADERS, BODY, MIN_INTERVAL, TIMEOUT);

  private WebhookSettings() {}

  public static List<Webhook> all(Settings settings) {
    return names(settings).stream().map(name -> webhook(settings, name)).toList();
  }

  public static Webhook named(Settings settings, String name) {
    List<String> known = names(settings);
    if (!known.contains(name)) {
      throw new UsageException(
          "The settings have no webhook "
              + name
              + (known.isEmpty()
                  ? ". Pass the feed's settings with --config, or set "
                      + URL.named(name).key()
                      + "."
                  : ". Their webhooks are: " + String.join(", ", known) + "."));
    }
    return webhook(settings, name);
  }

  static List<String> names(Settings settings) {
    return settings.names(URL);
  }

  static List<Map.Entry<String, Glob>> globs(Settings settings) {
    return TableSettings.globsByKey(settings, TABLES);
  }

  private static Webhook webhook(Settings settings, String name) {
    if (settings.isLeftEmpty(SECRET.named(name))) {
      throw new UsageException(
          SECRET.named(name).key()
              + " is empty. Give it a key, or remove it to send calls that are not signed.");
    }
    Optional<Webhook.Login> login = login(settings, name);
    Map<String, String> headers = new TreeMap<>(settings.family(HEADERS.named(name)));
    headers.values().removeIf(String::isEmpty);
    headers.forEach((header, value) -> checkHeader(name, header, value, login.isPresent()));
    return new Webhook(
        name,
        settings
            .find(URL.named(name))
            .orElseThrow(
                () ->
                    new UsageException(
                        "The webhook %s has settings, but no %s. Set it, or check the spelling of the name."
                            .formatted(name, URL.named(name).key()))),
        settings.get(TABLES.named(name)),
        settings.get(ON.named(name)),
        settings.get(SECRET.named(name)),
        login,
        headers,
        settings.find(BODY.named(name)),
        settings.get(MIN_INTERVAL.named(name)),
        settings.get(TIMEOUT.named(name)));
  }

  private static Optional<Webhook.Login> login(Settings settings, String name) {
    Optional<String> body = settings.find(AUTH_BODY.named(name));
    Optional<URI> url = settings.find(AUTH_URL.named(name));
    if (body.isPresent() && url.isEmpty()) {
      throw new UsageException(
          "%s needs %s, the URL that the body is posted to."
              .formatted(AUTH_BODY.named(name).key(), AUTH_URL.named(name).key()));
    }
    Optional<Webhook.Login> login = url.map(where -> new Webhook.Login(where, body.orElse("")));
    try {
      if (login.filter(Webhook.Login::isJson).isPresent()) {
        Json.MAPPER.readTree(login.get().body());
      }
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the password.
      throw new UsageException(
          AUTH_BODY.named(name).key()
              + " is not valid JSON. Put a backslash before any quote or backslash in a password.");
    }
    return login;
  }

  private static void checkHeader(
      String webhook, String header, String value, boolean fetchesToken) {
    String cannot = "Cannot use webhook." + webhook + ".header." + header + ": ";
    if (Receiver.RESERVED_HEADER.matcher(header).matches()
        || (fetchesToken && header.equalsIgnoreCase("Authorization"))) {
      throw new UsageException(cannot + "the feed sets that header itself. Remove it.");
    } else if (!header.matches("[\\w!#$%&'*+.^`|~-]+") || !value.matches("[\\p{Print}\\t]+")) {
      throw new UsageException(
          cannot + "expected a header's name, and one line of ASCII as its value.");
    }
  }

  private static URI url(String text) {
    String expected = "expected a URL that starts with https:// or http://, with any space as %20";
    try {
      URI url = new URI(text);
      if (url.getRawUserInfo() != null) {
        throw new IllegalArgumentException(
            "a user and password in a URL are not sent. Give them as the header Authorization");
      } else if (url.getHost() == null
          || url.getPort() > 65_535
          || !text.matches("(?i)https?://.*")) {
        throw new IllegalArgumentException(expected + ", and a host name without underscores");
      }
      return url;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(expected + ". It cannot hold a placeholder", e);
    }
  }

  private static Set<Webhook.Occasion> occasions(String text) {
    List<String> words = Values.list(text);
    return (words.isEmpty() ? Stream.of(text) : words.stream())
        .map(Values.choice(Webhook.Occasion.class))
        .collect(Collectors.toUnmodifiableSet());
  }

  private static SecretKeySpec key(String text) {
    String encoded = text.replaceFirst("^whsec_", "");
    String expected =
        "expected whsec_ and at least %d bytes in Base64, as `echo whsec_$(openssl rand -base64 32)` prints"
            .formatted(MIN_KEY_BYTES);
    byte[] key;
    try {
      key = Base64.getDecoder().decode(encoded);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(expected, e);
    }
    if (key.length < MIN_KEY_BYTES) {
      throw new IllegalArgumentException(expected);
    }
    return new SecretKeySpec(key, Receiver.SIGNATURE_ALGORITHM);
  }
}
