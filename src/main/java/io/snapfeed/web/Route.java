package io.snapfeed.web;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One method on one path.
 *
 * @param path with {@code {name}} for a segment that is a parameter, as in OpenAPI
 * @param query the query parameters that it takes; any other is refused, so that a misspelled
 *     filter is not taken for none
 */
public record Route(
    String method, String path, Set<String> query, Audience audience, Endpoint endpoint) {
  /** Who is served. */
  enum Audience {
    /** No token is needed. */
    ANYONE,
    /** Readers too. One is refused where the parameter {@code table} is not among its tables. */
    READERS,
    /** Only those with full access. */
    OPERATORS
  }

  /** Answers a request. It may block, and has finished the response when it returns. */
  interface Endpoint {
    void serve(Exchange exchange) throws IOException;
  }

  static Route get(String path, Endpoint endpoint, String... query) {
    return new Route("GET", path, Set.of(query), Audience.OPERATORS, endpoint);
  }

  static Route post(String path, Endpoint endpoint) {
    return new Route("POST", path, Set.of(), Audience.OPERATORS, endpoint);
  }

  static Route probe(String path, Endpoint endpoint) {
    return new Route("GET", path, Set.of(), Audience.ANYONE, endpoint);
  }

  /** The same route for readers too. It must show nothing but what {@link Exchange#access} does. */
  Route forReaders() {
    return new Route(method, path, query, Audience.READERS, endpoint);
  }

  /** Whether it is served without a token. */
  boolean open() {
    return audience == Audience.ANYONE;
  }

  /** The path's parameters, if these decoded segments are this route's path. */
  Optional<Map<String, String>> match(List<String> segments) {
    String[] expected = path.split("/", -1);
    if (expected.length != segments.size()) {
      return Optional.empty();
    }
    Map<String, String> parameters = new HashMap<>();
    for (int i = 0; i < expected.length; i++) {
      String segment = segments.get(i);
      if (expected[i].startsWith("{") && !segment.isEmpty()) {
        parameters.put(expected[i].substring(1, expected[i].length() - 1), segment);
      } else if (!expected[i].equals(segment)) {
        return Optional.empty();
      }
    }
    return Optional.of(parameters);
  }
}
