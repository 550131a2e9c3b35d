package io.snapfeed.iceberg.catalog.rest;

import static io.snapfeed.iceberg.catalog.library.LibraryCatalogs.identifier;
import static io.snapfeed.iceberg.catalog.library.LibraryCatalogs.namespace;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.Closeables;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.HTTPHeaders;
import org.apache.iceberg.rest.HTTPRequest;
import org.apache.iceberg.rest.ImmutableHTTPRequest;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.auth.AuthManager;
import org.apache.iceberg.rest.auth.AuthManagers;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ConfigResponseParser;
import org.apache.iceberg.util.EnvironmentUtil;
import org.jspecify.annotations.Nullable;

/**
 * One sign-in to a REST catalog by Iceberg's authentication, and the read-only calls made with it.
 * The library's catalog is not used, because its parser refuses metadata that real writers produce
 * and its ETag cache holds whole tables.
 */
final class RestConnection implements AutoCloseable {
  /** For one page of a listing, or the configuration. That is some 200,000 names. */
  private static final StreamReadConstraints PAGE =
      StreamReadConstraints.builder().maxDocumentLength(32 << 20).maxTokenCount(2_000_000).build();

  private static final int MAX_NAMES = 1_000_000;
  private static final ObjectMapper JSON =
      new ObjectMapper(JsonFactory.builder().streamReadConstraints(PAGE).build());

  /** How catalogs that have one level of namespaces refuse to list a second. */
  private static final Set<Integer> FLAT = Set.of(400, 404, 405, 406, 501);

  private final RestHttp http;
  private final MetadataReader reader;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final Map<String, String> properties;
  private final AuthSession session;
  private final ResourcePaths paths;

  /** Signs in, and fetches the server's configuration. */
  RestConnection(CatalogConfig config, RestHttp http, MetadataReader reader) throws IOException {
    this.http = http;
    this.reader = reader;
    String timeout = Long.toString(config.timeout().toMillis());
    Map<String, String> given =
        RESTUtil.merge(
            Map.of(
                RestHttp.CONNECT_TIMEOUT,
                timeout,
                RestHttp.SOCKET_TIMEOUT,
                timeout,
                "rest.client.max-retries",
                "1"),
            EnvironmentUtil.resolveAll(config.properties()));
    try {
      AuthManager auth = own(AuthManagers.loadAuthManager(config.name(), given));
      AuthSession first = own(auth.initSession(tokenClient(given), given));
      Map<String, String> query =
          given.containsKey("warehouse") ? Map.of("warehouse", given.get("warehouse")) : Map.of();
      JsonNode answer =
          json(
              "config",
              () -> first.authenticate(request(given, ResourcePaths.config(), query, Map.of())));
      this.properties = ConfigResponseParser.fromJson(answer).merge(given);
      this.session = own(auth.catalogSession(tokenClient(properties), properties));
      this.paths = ResourcePaths.forCatalogProperties(properties);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The user's properties merged with the server's. */
  Map<String, String> properties() {
    return properties;
  }

  List<List<String>> namespaces(List<String> parent) throws IOException {
    String separator = properties.getOrDefault("namespace-separator", "%1F");
    Map<String, String> query =
        parent.isEmpty()
            ? Map.of()
            : Map.of("parent", RESTUtil.namespaceToQueryParam(namespace(parent), separator));
    try {
      return pages(paths.namespaces(), query, "namespaces").stream()
          .map(levels -> levels.valueStream().map(JsonNode::asText).toList())
          .toList();
    } catch (RestRefusal e) {
      if (!parent.isEmpty() && FLAT.contains(e.status())) {
        return List.of();
      }
      throw e;
    }
  }

  List<String> tables(List<String> namespace) throws IOException {
    try {
      return pages(paths.tables(namespace(namespace)), Map.of(), "identifiers").stream()
          .map(identifier -> identifier.path("name").asText())
          .toList();
    } catch (RestRefusal e) {
      if (e.meansAbsent()) {
        return List.of();
      }
      throw e;
    }
  }

  /** Empty if the catalog itself says that there is no such table. */
  Optional<RestHttp.Answer<LoadedTable>> load(TableName table, @Nullable String etag)
      throws IOException {
    Map<String, String> headers = etag == null ? Map.of() : Map.of("If-None-Match", etag);
    try {
      RestHttp.Answer<LoadedTable> answer =
          http.get(
              "load",
              signed(paths.table(identifier(table)), Map.of("snapshots", "all"), headers),
              body -> LoadedTable.read(body, reader));
      if (answer.body() == null && etag == null) {
        throw new IOException("it answers \"not modified\" to a request without a condition");
      }
      return Optional.of(answer);
    } catch (RestRefusal e) {
      if (e.meansAbsent()) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Where the catalog signs storage requests for a table. */
  String signingPath(TableName table) {
    return paths.remoteSign(identifier(table));
  }

  /** Ends the renewal of tokens. Requests under way finish. */
  @Override
  public void close() {
    while (!opened.isEmpty()) {
      Closeables.closeQuietly(opened.pop());
    }
  }

  private List<JsonNode> pages(String path, Map<String, String> query, String field)
      throws IOException {
    Map<String, String> parameters = new HashMap<>(query);
    if (properties.containsKey("rest-page-size")) {
      parameters.put("pageSize", properties.get("rest-page-size"));
    }
    List<JsonNode> items = new ArrayList<>();
    Set<String> tokens = new HashSet<>();
    String token = "";
    do {
      if (!tokens.add(token)) {
        throw new IOException("its listing repeats a page");
      } else if (items.size() + tokens.size() > MAX_NAMES) {
        throw new IOException("one namespace lists more than " + MAX_NAMES + " names");
      }
      parameters.put("pageToken", token);
      JsonNode page = json("list", signed(path, parameters, Map.of()));
      page.path(field).forEach(items::add);
      token = page.path("next-page-token").asText("");
    } while (!token.isEmpty());
    return items;
  }

  private JsonNode json(String operation, Supplier<HTTPRequest> request) throws IOException {
    JsonNode body;
    try {
      body = http.get(operation, request, JSON::readTree).body();
    } catch (StreamConstraintsException e) {
      throw new ActionRequiredException(
          "The catalog's answer is larger than the limit of 32 MiB or 2,000,000 values. Set its"
              + " rest-page-size, or name the tables in full.",
          e);
    }
    if (body == null || !body.isObject()) {
      throw new IOException("its answer is not a JSON object");
    }
    return body;
  }

  private Supplier<HTTPRequest> signed(
      String path, Map<String, String> query, Map<String, String> headers) {
    return () -> session.authenticate(request(properties, path, query, headers));
  }

  private static HTTPRequest request(
      Map<String, String> properties,
      String path,
      Map<String, String> query,
      Map<String, String> headers) {
    Map<String, String> all =
        new HashMap<>(Map.of("Accept", "application/json", "Content-Type", "application/json"));
    all.putAll(RESTUtil.configHeaders(properties));
    all.putAll(headers);
    return ImmutableHTTPRequest.builder()
        .baseUri(URI.create(RESTUtil.stripTrailingSlash(properties.get("uri"))))
        .method(HTTPRequest.HTTPMethod.GET)
        .path(path)
        .queryParameters(query)
        .headers(HTTPHeaders.of(all))
        .build();
  }

  private RESTClient tokenClient(Map<String, String> properties) {
    return own(
        HTTPClient.builder(properties)
            .uri(properties.get("uri"))
            .withHeaders(RESTUtil.configHeaders(properties))
            .build());
  }

  private <T extends AutoCloseable> T own(T resource) {
    opened.push(resource);
    return resource;
  }
}
