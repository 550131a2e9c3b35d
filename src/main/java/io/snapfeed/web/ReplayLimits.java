package io.snapfeed.web;

import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Admits replays. One holds its place and its memory only until its answer is ready, so a slow
 * reader holds up no other replay.
 */
final class ReplayLimits {
  /** Makes the answer to a request, without sending anything. */
  interface ReplayEndpoint {
    Reply answer(Exchange exchange, ReplayBudget budget);
  }

  private final Supplier<ReplayBudget> budgets;
  private final RequestLimit replays;
  private final RequestLimit downloads = new RequestLimit("downloads", 8, 0, Duration.ZERO);
  private final RequestLimit pages = new RequestLimit("pages of replays", 14, 0, Duration.ZERO);

  ReplayLimits(Supplier<ReplayBudget> budgets, Duration patience) {
    this.budgets = budgets;
    this.replays = new RequestLimit("replays", 2, 6, patience);
  }

  Route.Endpoint around(ReplayEndpoint endpoint) {
    return inTurnOf(replays, exchange -> answer(endpoint, exchange));
  }

  /** For any answer that is slow to make. It holds its turn only until it is ready to be sent. */
  Route.Endpoint inTurnOf(RequestLimit turns, Function<Exchange, Reply> endpoint) {
    Route.Endpoint whole =
        exchange -> {
          try (Reply reply = turns.inTurn(() -> endpoint.apply(exchange))) {
            reply.send(exchange);
          }
        };
    return exchange ->
        (Download.isAskedFor(exchange) ? downloads : pages).around(whole).serve(exchange);
  }

  private Reply answer(ReplayEndpoint endpoint, Exchange exchange) {
    try (ReplayBudget budget = budgets.get()) {
      return endpoint.answer(exchange, budget);
    }
  }
}
