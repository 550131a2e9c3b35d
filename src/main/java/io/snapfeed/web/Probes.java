package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Liveness, readiness and metrics. They answer from memory, whatever Kafka and the catalogs do.
 * What may name a table needs full access: the reasons for not being ready, and the series with a
 * {@code table} label.
 */
public final class Probes {
  private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

  private Probes() {}

  public static List<Route> routes(
      Supplier<List<String>> reasonsNotReady, PrometheusMeterRegistry metrics) {
    return List.of(
        Route.probe("/healthz", exchange -> exchange.text(200, "ok\n")),
        Route.probe("/readyz", exchange -> ready(exchange, reasonsNotReady.get())),
        Route.probe("/metrics", exchange -> metrics(exchange, metrics.scrape())));
  }

  private static void metrics(Exchange exchange, String all) throws IOException {
    String shown =
        exchange.access().isFull()
            ? all
            : all.lines()
                .filter(line -> !line.contains("{table=\"") && !line.contains(",table=\""))
                .collect(Collectors.joining("\n", "", "\n"));
    exchange.send(200, PROMETHEUS, shown.getBytes(UTF_8));
  }

  private static void ready(Exchange exchange, List<String> reasons) throws IOException {
    if (reasons.isEmpty()) {
      exchange.text(200, "ready\n");
    } else if (exchange.access().isFull()) {
      exchange.text(503, String.join("\n", reasons) + "\n");
    } else {
      exchange.text(503, "Not ready. Send the token in http.token to see why.\n");
    }
  }
}
