package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.settings.EmbeddedSecrets;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Makes one webhook's requests, signed as Standard Webhooks specifies. Safe for many threads. */
public final class Receiver {
  /** The headers that it sets itself, or that belong to the connection. */
  public static final Pattern RESERVED_HEADER =
      Pattern.compile(
          "(?i)webhook-(id|timestamp|signature)|host|connection|content-length|expect|upgrade|transfer-encoding");

  public static final String SIGNATURE_ALGORITHM = "HmacSHA256";

  /** Masking anything shorter would garble ordinary words. */
  private static final int MIN_SECRET_LENGTH = 8;

  private final Webhook webhook;
  private final Clock clock;
  private final UnaryOperator<String> scrub;
  private final Poster poster;
  private final @Nullable BearerToken bearer;

  /** What a test call got. The body is without secrets. */
  public record TestResult(String kind, int status, boolean accepted, String body) {}

  /** {@code scrub} removes the settings' secrets from a text. */
  public Receiver(Webhook webhook, Clock clock, UnaryOperator<String> scrub) {
    this.webhook = webhook;
    this.clock = clock;
    this.scrub = scrub;
    this.poster = new Poster(webhook.timeout());
    this.bearer =
        webhook.login().map(login -> new BearerToken(webhook.name(), login, poster)).orElse(null);
  }

  public Webhook webhook() {
    return webhook;
  }

  /** Sends a marked sample of each kind that the webhook takes. */
  public List<TestResult> test() {
    List<TestResult> results = new ArrayList<>();
    if (webhook.takesTriggers()) {
      results.add(test("trigger", Samples.trigger(clock.millis())));
    }
    if (webhook.takesAlerts()) {
      results.add(test("alert", Samples.alert(clock.millis())));
    }
    return results;
  }

  /**
   * Makes one attempt. The answer's body is without secrets.
   *
   * @throws SnapfeedException if there is no answer, or no token
   */
  Answer call(Notice notice) {
    return send(notice.id(webhook.name()), notice.toJson(), notice.summary(), Map.of());
  }

  private TestResult test(String kind, Notice sample) {
    Answer answer =
        send(
            "test_" + UUID.randomUUID(),
            sample.toJson().put("test", true),
            "Test: " + sample.summary(),
            Map.of("snapfeed-test", "true"));
    return new TestResult(kind, answer.status(), answer.isSuccess(), answer.body());
  }

  private Answer send(String id, ObjectNode record, String summary, Map<String, String> marks) {
    byte[] body =
        webhook
            .body()
            .map(template -> template.render(id, record, summary))
            .orElseGet(() -> Json.write(record));
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    headers.put("Content-Type", "application/json");
    headers.put("User-Agent", "snapfeed");
    headers.putAll(webhook.headers());
    headers.putAll(marks);
    if (bearer == null) {
      return post(id, headers, body, null);
    }
    String kept = bearer.current().orElse(null);
    if (kept != null) {
      Answer answer = post(id, headers, body, kept);
      if (!answer.refusesToken()) {
        return answer;
      }
    }
    return post(id, headers, body, bearer.replace(kept));
  }

  private Answer post(String id, Map<String, String> headers, byte[] body, @Nullable String token) {
    String timestamp = Long.toString(clock.instant().getEpochSecond());
    headers.put("webhook-id", id);
    headers.put("webhook-timestamp", timestamp);
    if (!webhook.signingKeys().isEmpty()) {
      headers.put(
          "webhook-signature",
          webhook.signingKeys().stream()
              .map(key -> signature(key, id + "." + timestamp + ".", body))
              .collect(Collectors.joining(" ")));
    }
    if (token != null) {
      headers.put("Authorization", "Bearer " + token);
    }
    try {
      Answer answer = poster.post(webhook.url(), headers, body);
      return new Answer(answer.status(), withoutSecrets(answer.body(), token), answer.retryAfter());
    } catch (IOException e) {
      throw new RetryLaterException(
          "Cannot call webhook.%s.url: %s."
              .formatted(webhook.name(), withoutSecrets(String.valueOf(e.getMessage()), token)));
    }
  }

  /** A server's error page often quotes the request's path, headers or body. */
  private String withoutSecrets(String text, @Nullable String token) {
    URI url = webhook.url();
    Stream<String> urlParts =
        Stream.of(url.getRawPath(), url.getPath(), url.getRawQuery(), url.getQuery())
            .filter(Objects::nonNull)
            .flatMap(part -> Pattern.compile("[/&=]").splitAsStream(part));
    Stream<String> headerWords =
        webhook.headers().values().stream().flatMap(Pattern.compile(" ")::splitAsStream);
    return Stream.of(
            Stream.ofNullable(token),
            urlParts,
            headerWords,
            webhook.body().stream().flatMap(BodyTemplate::possibleSecrets))
        .flatMap(secrets -> secrets)
        .filter(secret -> secret.length() >= MIN_SECRET_LENGTH)
        .reduce(scrub.apply(text), (rest, secret) -> rest.replace(secret, EmbeddedSecrets.MASK));
  }

  private static String signature(SecretKeySpec key, String prefix, byte[] body) {
    try {
      Mac mac = Mac.getInstance(SIGNATURE_ALGORITHM);
      mac.init(key);
      mac.update(prefix.getBytes(UTF_8));
      return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every Java platform has " + SIGNATURE_ALGORITHM, e);
    }
  }
}
