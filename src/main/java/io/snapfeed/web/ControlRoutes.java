package io.snapfeed.web;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.ControlRequest.Action;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Wake-ups and operators' requests. Any instance takes them; Kafka carries them to the owner.
 *
 * @param sender completes once Kafka has the request, and fails within a bounded time
 * @param unknownTable whether the feed is certain to have no table of this name
 */
public record ControlRoutes(
    Function<ControlRequest, CompletableFuture<Void>> sender, Predicate<String> unknownTable) {
  private static final int MAX_TARGET_LENGTH = 4096;

  public List<Route> routes() {
    RequestLimit capacity = new RequestLimit("control requests", 16, 16, Duration.ofSeconds(5));
    return Stream.of(Action.WAKE, Action.PAUSE, Action.RESUME, Action.BASELINE)
        .map(
            action ->
                Route.post(
                    "/control/" + action, capacity.around(exchange -> send(action, exchange))))
        .toList();
  }

  private void send(Action action, Exchange exchange) throws IOException {
    ControlRequest request = new ControlRequest(action, target(action, exchange.body()));
    if (action != Action.WAKE && unknownTable.test(request.target())) {
      throw HttpFailure.notFound(
          "The feed watches no table " + request.target() + ". /api/tables lists their names.");
    }
    try {
      sender.apply(request).join();
    } catch (CompletionException e) {
      throw new HttpFailure(503, SnapfeedException.rootMessage(e));
    }
    exchange.send(202, Exchange.JSON, Json.write(request));
  }

  private static String target(Action action, byte[] body) {
    String form =
        "Send {\"table\": \"NAME\"}"
            + (action == Action.WAKE ? " or {\"location\": \"any file under a table\"}." : ".");
    JsonNode json;
    try {
      json =
          Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(body);
    } catch (IOException e) {
      throw HttpFailure.badRequest("The body is not JSON. " + form);
    }
    JsonNode target = json.path(action == Action.WAKE && !json.has("table") ? "location" : "table");
    if (!target.isTextual() || target.textValue().isBlank()) {
      throw HttpFailure.badRequest("The body names no table. " + form);
    } else if (target.textValue().length() > MAX_TARGET_LENGTH) {
      throw HttpFailure.badRequest(
          "The name is longer than " + MAX_TARGET_LENGTH + " characters. " + form);
    }
    return target.textValue();
  }
}
