package io.snapfeed.codec.registry;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.net.URI;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;
import org.apache.hc.client5.http.config.ConnectionConfig;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.support.ClassicRequestBuilder;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/**
 * Sends a request to each of a registry's URLs in turn, until one gives an answer that waiting
 * would not change.
 */
final class RegistryHttp {
  private static final String CONTENT_TYPE = "application/vnd.schemaregistry.v1+json";
  private static final int MAX_ANSWER_BYTES = 4 << 20;
  private static final int MAX_QUOTED_CHARACTERS = 300;

  private final List<URI> urls;
  private final Map<String, String> headers;
  private final Timeout timeout;
  private final UnaryOperator<String> scrub;

  RegistryHttp(
      List<URI> urls, Map<String, String> headers, Duration timeout, UnaryOperator<String> scrub) {
    this.urls = List.copyOf(urls);
    this.headers = Map.copyOf(headers);
    this.timeout =
        Timeout.ofMilliseconds(Math.max(1, Math.min(Integer.MAX_VALUE, timeout.toMillis())));
    this.scrub = scrub;
  }

  RegistryAnswer get(String attempt, String path) {
    return send(attempt, path, null);
  }

  RegistryAnswer post(String attempt, String path, byte[] body) {
    return send(attempt, path, body);
  }

  private RegistryAnswer send(String attempt, String path, byte @Nullable [] body) {
    SnapfeedException last = null;
    for (URI url : urls) {
      String cannot = "Cannot " + attempt + " in the schema registry at " + url + ": ";
      try {
        RegistryAnswer answer =
            exchange(URI.create(url.toString().replaceFirst("/+$", "") + path), body, cannot);
        if (!answer.isTemporary()) {
          return answer;
        }
        last = new RetryLaterException(answer.failure());
      } catch (IOException e) {
        String failure = cannot + sentence(SnapfeedException.rootMessage(e));
        last =
            e instanceof SSLException && e.getCause() instanceof CertificateException
                ? new ActionRequiredException(
                    failure
                        + " Name a trust store that holds its certificate, with"
                        + " -Djavax.net.ssl.trustStore in JAVA_OPTS.",
                    e)
                : new RetryLaterException(
                    failure + " Check that it is running, and that registry.url is right.", e);
      }
    }
    throw requireNonNull(last);
  }

  private RegistryAnswer exchange(URI target, byte @Nullable [] body, String cannot)
      throws IOException {
    ClassicRequestBuilder request =
        body == null
            ? ClassicRequestBuilder.get(target)
            : ClassicRequestBuilder.post(target).setEntity(body, ContentType.create(CONTENT_TYPE));
    request.setHeader("Accept", CONTENT_TYPE + ", application/json");
    headers.forEach(request::setHeader);
    // Closing the client drops the connection. Closing the response would read it to its end.
    try (CloseableHttpClient client = newClient()) {
      ClassicHttpResponse response = client.executeOpen(null, request.build(), null);
      int status = response.getCode();
      JsonNode answer = parse(response.getEntity());
      String message = answer.path("message").asText();
      return new RegistryAnswer(
          status,
          answer,
          cannot + "it answered " + status + (message.isBlank() ? "." : ": " + sentence(message)));
    }
  }

  /** Requests are rare, so each has its own client and nothing stays open. */
  private CloseableHttpClient newClient() {
    return HttpClients.custom()
        .useSystemProperties()
        .setConnectionManager(
            PoolingHttpClientConnectionManagerBuilder.create()
                .useSystemProperties()
                .setDefaultConnectionConfig(
                    ConnectionConfig.custom()
                        .setConnectTimeout(timeout)
                        .setSocketTimeout(timeout)
                        .build())
                .build())
        // The offer to upgrade plain HTTP to TLS makes some proxies refuse the request.
        .setDefaultRequestConfig(RequestConfig.custom().setProtocolUpgradeEnabled(false).build())
        // A redirect would take the credentials somewhere that the operator did not name.
        .disableRedirectHandling()
        .disableAutomaticRetries()
        .disableContentCompression()
        .build();
  }

  private static JsonNode parse(@Nullable HttpEntity body) throws IOException {
    byte[] bytes = body == null ? new byte[0] : body.getContent().readNBytes(MAX_ANSWER_BYTES);
    try {
      return Json.MAPPER.readTree(bytes);
    } catch (IOException e) {
      return MissingNode.getInstance();
    }
  }

  /** Somebody else's text as one short sentence without secrets. */
  private String sentence(String text) {
    String line = scrub.apply(text).replaceAll("[\\s\\p{Cntrl}]+", " ").strip();
    return line.length() > MAX_QUOTED_CHARACTERS
        ? line.substring(0, MAX_QUOTED_CHARACTERS) + "..."
        : line.replaceFirst("\\.?$", ".");
  }
}
