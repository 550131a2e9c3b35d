package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.KafkaAccess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Makes POST requests that end in time whatever the other side does, and follows no redirect. */
final class Poster {
  private static final int MAX_ANSWER_BYTES = 64 << 10;

  private final HttpClient client;
  private final Duration timeout;

  Poster(Duration timeout) {
    this.timeout = timeout;
    // An offer to upgrade to HTTP/2 makes some servers lose the request's body.
    this.client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(timeout)
            .build();
  }

  /** An answer counts by its status, even if its body is too long, too slow or cut off. */
  Answer post(URI url, Map<String, String> headers, byte[] body) throws IOException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url).POST(HttpRequest.BodyPublishers.ofByteArray(body));
    headers.forEach(request::setHeader);
    Reading reading = new Reading();
    CompletableFuture<?> exchange = client.sendAsync(request.build(), reading);
    try {
      CompletableFuture.anyOf(exchange, reading.full)
          .get(timeout.toMillis(), TimeUnit.MILLISECONDS);
      return reading.answer().orElseThrow();
    } catch (TimeoutException e) {
      return reading
          .answer()
          .orElseThrow(
              () -> new IOException("no answer came within " + timeout.toMillis() + " ms"));
    } catch (ExecutionException e) {
      return reading.answer().orElseThrow(() -> new IOException(explain(e)));
    } catch (InterruptedException e) {
      throw new CancellationException("Interrupted");
    } finally {
      // It closes the connection, unless the answer was read to its end.
      exchange.cancel(/* mayInterruptIfRunning= */ true);
    }
  }

  /** The JDK gives these two failures no message. */
  private static String explain(ExecutionException failure) {
    if (failure.getCause() instanceof ConnectException connect) {
      return KafkaAccess.isCausedBy(connect, UnresolvedAddressException.class)
          ? "its host name is not known"
          : "it does not accept connections";
    }
    return SnapfeedException.rootMessage(failure);
  }

  private static final class Reading implements HttpResponse.BodyHandler<Void> {
    final CompletableFuture<Void> full = new CompletableFuture<>();
    private final ByteArrayOutputStream start = new ByteArrayOutputStream();
    private volatile HttpResponse.@Nullable ResponseInfo head;

    @Override
    public HttpResponse.BodySubscriber<Void> apply(HttpResponse.ResponseInfo response) {
      head = response;
      return HttpResponse.BodySubscribers.ofByteArrayConsumer(bytes -> bytes.ifPresent(this::keep));
    }

    Optional<Answer> answer() {
      return Optional.ofNullable(head)
          .map(
              info ->
                  new Answer(
                      info.statusCode(),
                      start.toString(UTF_8),
                      info.headers().firstValue("Retry-After")));
    }

    private void keep(byte[] bytes) {
      start.write(bytes, 0, Math.min(bytes.length, MAX_ANSWER_BYTES - start.size()));
      if (start.size() == MAX_ANSWER_BYTES) {
        full.complete(null);
      }
    }
  }
}
