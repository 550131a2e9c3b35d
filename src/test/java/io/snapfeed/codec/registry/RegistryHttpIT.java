package io.snapfeed.codec.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RegistryHttpIT {
  private final StandInRegistry registry = new StandInRegistry();
  private final RegistryHttp http =
      new RegistryHttp(
          List.of(URI.create(registry.url())),
          Map.of(),
          Duration.ofMinutes(1),
          UnaryOperator.identity());

  @AfterEach
  void stop() {
    registry.close();
  }

  @Test
  void anAnswerWithoutEndIsNotReadToItsEnd() {
    registry.misbehave(
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          while (true) {
            exchange.getResponseBody().write(new byte[8192]);
          }
        });

    assertThat(http.get("read", "/schemas/ids/1").body().isMissingNode()).isTrue();
  }

  @Test
  void aRedirectIsNotFollowed() {
    registry.misbehave(
        exchange -> {
          exchange.getResponseHeaders().add("Location", registry.url() + "/elsewhere");
          exchange.sendResponseHeaders(302, -1);
          exchange.close();
        });

    assertThat(http.get("read", "/schemas/ids/1").status()).isEqualTo(302);
  }

  @Test
  void aBusyRegistryIsAskedOnce() {
    registry.failWith(503, "");

    assertThatThrownBy(() -> http.get("read", "/schemas/ids/1"))
        .isInstanceOf(RetryLaterException.class);
    assertThat(registry.requests()).containsExactly("GET /schemas/ids/1");
  }
}
