package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands each request that the guard admits to its route, and turns failures into JSON. */
final class Router extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Router.class);
  private static final HttpFields ALWAYS =
      HttpFields.build()
          .put(
              "Content-Security-Policy",
              "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none';"
                  + " require-trusted-types-for 'script'")
          .put("X-Content-Type-Options", "nosniff")
          .put("Cross-Origin-Resource-Policy", "same-origin")
          .put("Referrer-Policy", "same-origin")
          .put("Cache-Control", "no-store")
          .asImmutable();

  private final List<Route> routes;
  private final Guard guard;
  private final UnaryOperator<String> scrub;

  Router(List<Route> routes, Guard guard, UnaryOperator<String> scrub) {
    this.routes = routes;
    this.guard = guard;
    this.scrub = scrub;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    response.getHeaders().add(ALWAYS);
    try {
      route(request, response);
      callback.succeeded();
    } catch (IOException | UncheckedIOException e) {
      callback.failed(e);
    } catch (RuntimeException e) {
      HttpFailure failure = explain(e);
      if (response.isCommitted()) {
        callback.failed(e);
      } else {
        response.getHeaders().remove("Content-Disposition");
        sendError(
            response,
            failure.status(),
            scrub.apply(requireNonNull(failure.getMessage())),
            failure.details(),
            callback);
      }
    }
    return true;
  }

  /** Every error has this one shape, including those that Jetty raises before a route is chosen. */
  static void sendError(
      Response response,
      int status,
      String message,
      Map<String, Object> details,
      Callback callback) {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, Exchange.JSON);
    if (status == 401) {
      response
          .getHeaders()
          .put(HttpHeader.WWW_AUTHENTICATE, "Basic realm=\"snapfeed\", charset=\"UTF-8\"");
    } else if (status == 429 || status == 503) {
      response.getHeaders().put(HttpHeader.RETRY_AFTER, "2");
    }
    Map<String, Object> body = new TreeMap<>(details);
    body.put("error", message);
    response.write(true, ByteBuffer.wrap(Json.write(body)), callback);
  }

  private void route(Request request, Response response) throws IOException {
    String path = requireNonNullElse(request.getHttpURI().getPath(), "/");
    List<String> segments = segments(path);
    List<Route> onPath =
        routes.stream().filter(route -> route.match(segments).isPresent()).toList();
    Access access = guard.check(request, onPath.stream().anyMatch(Route::open));
    if (onPath.isEmpty()) {
      throw HttpFailure.notFound(
          "There is nothing at "
              + path
              + ". /api/openapi.json lists the routes; write a / in a table's name as %2F.");
    }
    String method = request.getMethod().equals("HEAD") ? "GET" : request.getMethod();
    for (Route route : onPath) {
      if (route.method().equals(method)) {
        Map<String, String> values = route.open() ? new HashMap<>() : query(request, route);
        values.putAll(route.match(segments).orElseThrow());
        serve(route, new Exchange(request, response, new Parameters(values), access));
        return;
      }
    }
    String allowed = onPath.stream().map(Route::method).collect(Collectors.joining(", "));
    response.getHeaders().put(HttpHeader.ALLOW, allowed);
    throw new HttpFailure(405, path + " takes only " + allowed + ".");
  }

  private static void serve(Route route, Exchange exchange) throws IOException {
    Access access = exchange.access();
    if (route.audience() == Route.Audience.OPERATORS && !access.isFull()) {
      throw new HttpFailure(
          403, "A reader's token only reads its own tables. This needs the token in http.token.");
    } else if (!exchange.parameters().text("table").map(access::shows).orElse(true)) {
      throw new HttpFailure(
          403,
          "This token does not give access to a table of that name. The list of tables shows those"
              + " that it does.");
    }
    try {
      route.endpoint().serve(exchange);
    } catch (CorruptLogException e) {
      // A damaged record may be another table's, and the message may quote it.
      throw access.isFull()
          ? e
          : new CorruptLogException(
              "The log is damaged here, so no answer would be certain. Ask this instance's operator"
                  + " to run `snapfeed verify`.");
    }
  }

  /** Splits before it decodes, because a table's name may hold a slash. */
  private static List<String> segments(String path) {
    try {
      return Stream.of(path.split("/", -1))
          .map(segment -> URLDecoder.decode(segment.replace("+", "%2B"), UTF_8))
          .toList();
    } catch (IllegalArgumentException e) {
      throw HttpFailure.badRequest("The path is malformed. Write a % in it as %25.");
    }
  }

  private static Map<String, String> query(Request request, Route route) {
    Map<String, String> values = new HashMap<>();
    for (Fields.Field field : Request.extractQueryParameters(request, UTF_8)) {
      if (!route.query().contains(field.getName())) {
        throw HttpFailure.badRequest(
            "Unknown parameter "
                + field.getName()
                + ". This route takes "
                + (route.query().isEmpty()
                    ? "none"
                    : String.join(", ", new TreeSet<>(route.query())))
                + ".");
      } else if (field.getValues().size() > 1) {
        throw HttpFailure.badRequest(
            "The parameter " + field.getName() + " is given twice. Give it once.");
      }
      values.put(field.getName(), field.getValue());
    }
    return values;
  }

  private static HttpFailure explain(RuntimeException failure) {
    String message = SnapfeedException.rootMessage(failure);
    if (failure instanceof HttpFailure known) {
      return known;
    } else if (failure instanceof HttpException malformed) {
      return new HttpFailure(malformed.getCode(), "The request is malformed: " + message);
    } else if (failure instanceof RetryLaterException) {
      return new HttpFailure(503, message);
    } else if (failure instanceof UsageException) {
      return new HttpFailure(400, message);
    } else if (failure instanceof ActionRequiredException) {
      return new HttpFailure(409, message);
    } else if (failure instanceof CorruptLogException) {
      return new HttpFailure(500, message);
    }
    LOG.error("Unexpected failure in a request; please report it", failure);
    return new HttpFailure(
        500, "Unexpected failure. The service's log has the details; please report it.");
  }
}
