package io.snapfeed.iceberg.catalog.rest;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.remote.DeniedException;
import io.snapfeed.iceberg.catalog.rest.RestServer.Reply;
import io.snapfeed.testing.Scratch;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RestCatalogIT extends CatalogContract {
  private static final String ORDERS = "lake.db.orders";

  private RestServer server;

  @BeforeEach
  void startServer() throws Exception {
    server = new RestServer(lake.catalog());
  }

  @AfterEach
  void stopServer() throws Exception {
    server.close();
  }

  @Override
  protected Map<String, String> properties() {
    return Map.of("uri", server.uri());
  }

  @Override
  protected Map<String, String> unreachable() {
    return Map.of("uri", "http://127.0.0.1:" + Scratch.freePort());
  }

  @Override
  protected void serveAsWritten(String metadataLocation) throws Exception {
    Reply loaded =
        Reply.json(
            Map.of(
                "metadata-location",
                metadataLocation,
                "metadata",
                new ObjectMapper().readTree(Path.of(metadataLocation).toFile())));
    server.front(request -> request.getRequestURI().endsWith("/tables/orders") ? loaded : null);
  }

  @Test
  void aRestoredTableIsRegisteredOnlyUnderAFreeName() throws Exception {
    checkRegistering();
  }

  @Test
  void anIdleTableIsAnsweredWithNotModified() throws Exception {
    create("db", "orders");
    TableSource source = watching.catalog(properties());

    source.lookup(ORDERS, found(source, ORDERS).token());

    await()
        .untilAsserted(
            () -> assertThat(server.log()).contains("304 /v1/namespaces/db/tables/orders"));
  }

  @Test
  void passesAProxyThatRefusesProtocolUpgrades() throws Exception {
    create("db", "orders");
    server.front(
        request -> request.getHeader("Upgrade") == null ? null : new Reply(403, "", Map.of()));

    assertThat(watching.catalog(properties()).list()).containsExactly(ORDERS);
  }

  @Test
  void followsPages() throws Exception {
    for (String name : List.of("a", "b", "c")) {
      create(name, "one");
      create("a", "in_" + name);
    }

    assertThat(watching.catalog(with(properties(), "rest-page-size", "2")).list()).hasSize(6);
  }

  @Test
  void pagesThatGoInCirclesAreAFailure() {
    server.front(
        request ->
            request.getRequestURI().endsWith("/namespaces")
                ? Reply.json(Map.of("namespaces", List.of(), "next-page-token", "again"))
                : null);

    assertThatThrownBy(watching.catalog(properties())::list).hasMessageContaining("repeats a page");
  }

  @Test
  void aPagePastTheLimitIsRefusedWithTheRemedy() {
    server.front(
        request ->
            request.getRequestURI().endsWith("/namespaces")
                ? Reply.json(Map.of("namespaces", Collections.nCopies(700_000, List.of("a"))))
                : null);

    assertThatThrownBy(watching.catalog(properties())::list).hasMessageContaining("rest-page-size");
  }

  @Test
  void usesThePrefixThatTheServerGivesForTheWarehouse() {
    server.front(
        request ->
            request.getRequestURI().endsWith("/config")
                ? Reply.json(
                    Map.of(
                        "overrides",
                        Map.of("prefix", "catalogs/" + request.getParameter("warehouse")),
                        "defaults",
                        Map.of()))
                : Reply.error(404, "NoSuchTableException"));

    watching.catalog(with(properties(), "warehouse", "unity")).lookup(ORDERS, null);

    assertThat(server.log()).last().isEqualTo("404 /v1/catalogs/unity/namespaces/db/tables/orders");
  }

  static Stream<Arguments> failures() {
    return Stream.of(
        Arguments.of(new Reply(404, "", Map.of()), ActionRequiredException.class),
        Arguments.of(
            new Reply(404, "<html>Not Found</html>", Map.of()), ActionRequiredException.class),
        Arguments.of(
            new Reply(200, "<html>Please sign in</html>", Map.of()), ActionRequiredException.class),
        Arguments.of(new Reply(304, "", Map.of()), RetryLaterException.class),
        Arguments.of(Reply.error(404, "NotFoundException"), ActionRequiredException.class),
        Arguments.of(Reply.error(404, "NoSuchWarehouseException"), ActionRequiredException.class),
        Arguments.of(
            Reply.error(404, "BaseException", "Catalog not found: unity"),
            ActionRequiredException.class),
        Arguments.of(Reply.error(404, "TableActionForbidden"), DeniedException.class),
        Arguments.of(Reply.error(403, "ForbiddenException"), DeniedException.class),
        Arguments.of(Reply.error(401, "NotAuthorizedException"), ActionRequiredException.class),
        Arguments.of(Reply.error(500, "NoSuchTableException"), RetryLaterException.class),
        Arguments.of(new Reply(502, "Bad Gateway", Map.of()), RetryLaterException.class));
  }

  @ParameterizedTest
  @MethodSource("failures")
  void onlyTheCatalogsOwnWordIsADrop(Reply reply, Class<?> kind) {
    server.front(request -> request.getRequestURI().endsWith("/orders") ? reply : null);

    assertThatThrownBy(() -> watching.catalog(properties()).lookup(ORDERS, null))
        .isExactlyInstanceOf(kind)
        .hasMessageContaining("catalog lake");
  }

  @ParameterizedTest
  @CsvSource({
    "NoSuchIcebergTableException, No",
    "no_such_table, No",
    "TableNotFound, No",
    "BaseException, Table not found: orders",
    "BaseException, Schema not found: unity.db"
  })
  void theCatalogsWordMayBeSpelledOtherwise(String type, String message) {
    server.front(
        request ->
            request.getRequestURI().endsWith("/orders") ? Reply.error(404, type, message) : null);

    assertThat(watching.catalog(properties()).lookup(ORDERS, null))
        .isEqualTo(Lookup.Nothing.NOT_FOUND);
  }

  @ParameterizedTest
  @ValueSource(ints = {200, 400, 405, 501})
  void listsACatalogThatIgnoresOrRefusesNestedNamespaces(int status) throws Exception {
    create("db", "orders");
    server.front(
        request ->
            request.getParameter("parent") == null
                ? null
                : new Reply(status, "{\"namespaces\":[[\"db\"]]}", Map.of()));

    assertThat(watching.catalog(properties()).list()).containsExactly(ORDERS);
  }

  @Test
  void aForbiddenNamespaceIsReportedAndStopsNoOther() throws Exception {
    create("db", "orders");
    create("hr", "salaries");
    server.front(
        request ->
            request.getRequestURI().contains("/hr") || "hr".equals(request.getParameter("parent"))
                ? Reply.error(403, "ForbiddenException")
                : null);
    TableSource source = watching.catalog(properties());

    assertThat(source.list()).containsExactly(ORDERS);
    assertThat(source.omissions()).singleElement().asString().contains("lake.hr.*", "403");
    assertThatThrownBy(watching.catalog(properties(), "lake.hr.*")::list)
        .isInstanceOf(DeniedException.class);
  }

  @Test
  void aShortRetryAfterIsWaitedFor() throws Exception {
    create("db", "orders");
    List<Long> times = new CopyOnWriteArrayList<>();
    server.front(
        request ->
            request.getRequestURI().endsWith("/orders")
                    && times.add(System.nanoTime())
                    && times.size() == 1
                ? new Reply(429, "", Map.of("Retry-After", "1"))
                : null);

    found(watching.catalog(properties()), ORDERS);

    assertThat(Duration.ofNanos(times.get(1) - times.get(0)))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
  }

  @ParameterizedTest
  @CsvSource({"429, 900", "503, 'Fri, 31 Dec 2100 23:59:59 GMT'"})
  void aLongRetryAfterSilencesTheWholeCatalogAndHoldsNoThread(int status, String retryAfter) {
    server.front(
        request ->
            request.getRequestURI().endsWith("/orders")
                ? new Reply(status, "", Map.of("Retry-After", retryAfter))
                : null);
    TableSource source = watching.catalog(properties());

    for (Runnable call :
        List.<Runnable>of(
            () -> source.lookup(ORDERS, null),
            () -> source.lookup("lake.db.other", null),
            source::list)) {
      assertThatThrownBy(call::run)
          .isInstanceOf(RetryLaterException.class)
          .hasMessageContaining("asks for fewer requests");
    }
    assertThat(watching.takeRequests()).containsExactly("catalog config", "catalog load");
  }

  @Test
  void threadsShareOneAttemptOnACatalogThatHangs() throws Exception {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      TableSource source =
          watching.catalog(
              Map.of(
                  "uri",
                  "http://127.0.0.1:" + silent.getLocalPort(),
                  "request-timeout-ms",
                  "1500"));

      List<CompletableFuture<Lookup>> lookups =
          IntStream.range(0, 16)
              .mapToObj(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> source.lookup(ORDERS, null), task -> new Thread(task).start()))
              .toList();

      assertThat(lookups)
          .allSatisfy(lookup -> assertThatThrownBy(lookup::join).hasMessageContaining("timed out"));
      assertThat(watching.takeRequests()).containsExactly("catalog config");
    }
  }
}
