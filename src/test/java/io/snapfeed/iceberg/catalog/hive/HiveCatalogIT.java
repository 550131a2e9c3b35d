package io.snapfeed.iceberg.catalog.hive;

import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.pointer.MetastoreContract;
import io.snapfeed.testing.Programs;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Against Hive's standalone metastore on Derby, in a JVM of its own. */
class HiveCatalogIT extends MetastoreContract {
  private static String uri;
  private static Path warehouse;
  private static ThriftConnection hive;

  @BeforeAll
  static void startServer() throws Exception {
    Path jars = Programs.tools().resolve("hive");
    if (!Files.isDirectory(jars)) {
      Programs.missing("The Hive metastore");
    }
    Path home = Scratch.folder("hive");
    int port = Scratch.freePort();
    warehouse = home.resolve("warehouse");
    Map<String, Object> settings =
        Map.of(
            "metastore.thrift.bind.host", "127.0.0.1",
            "metastore.warehouse.dir", warehouse,
            "metastore.schema.verification", false,
            "metastore.expression.proxy",
                "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy",
            "metastore.task.threads.always",
                "org.apache.hadoop.hive.metastore.events.EventCleanerTask",
            "metastore.housekeeping.leader.hostname", "nobody",
            "metastore.try.direct.sql", false,
            "datanucleus.schema.autoCreateAll", true,
            "javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
    List<String> command =
        new ArrayList<>(
            List.of(
                Snapfeed.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx768m",
                "-cp",
                jars + "/*"));
    settings.forEach((key, value) -> command.add("-D" + key + "=" + value));
    command.addAll(List.of("org.apache.hadoop.hive.metastore.HiveMetaStore", "-p", "" + port));
    Programs.serve(new ProcessBuilder(command), home, port);
    uri = "thrift://127.0.0.1:" + port;
    hive = new ThriftConnection(URI.create(uri), /* tls= */ false, Snapfeed.PATIENCE);
    for (String database : List.of("db", "web")) {
      call("create_database", Map.of(1, new ThriftStruct(Map.of(1, database))));
    }
  }

  @Override
  protected Map<String, String> properties() {
    return Map.of("uri", uri);
  }

  @Override
  protected Map<String, String> unreachable() {
    return Map.of("uri", "thrift://127.0.0.1:" + Scratch.freePort());
  }

  @Override
  protected void put(TableIdentifier table, Map<String, String> parameters) throws Exception {
    ThriftStruct column = new ThriftStruct(Map.of(1, "id", 2, "bigint"));
    ThriftStruct storage =
        new ThriftStruct(
            Map.of(
                1,
                List.of(column),
                2,
                warehouse.toString(),
                7,
                new ThriftStruct(Map.of(3, Map.of()))));
    call(
        "create_table",
        Map.of(
            1,
            new ThriftStruct(
                Map.of(
                    1,
                    table.name(),
                    2,
                    table.namespace().level(0),
                    7,
                    storage,
                    8,
                    List.of(),
                    9,
                    with(parameters, "EXTERNAL", "TRUE"),
                    12,
                    "EXTERNAL_TABLE"))));
  }

  @Override
  protected void remove(TableIdentifier table) throws Exception {
    call("drop_table", Map.of(1, table.namespace().level(0), 2, table.name()));
  }

  @Test
  void turnsToTheNextServerOfSeveral() throws Exception {
    create("db", "orders");

    assertThat(watching.catalog(Map.of("uri", unreachable().get("uri") + ", " + uri)).list())
        .containsExactly("lake.db.orders");
  }

  @Test
  void givesUpOnAServerThatDoesNotAnswer() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      TableSource source =
          watching.catalog(
              Map.of(
                  "uri",
                  "thrift://127.0.0.1:" + silent.getLocalPort(),
                  "request-timeout-ms",
                  "200"));

      assertThatThrownBy(source::list)
          .isInstanceOf(RetryLaterException.class)
          .hasMessageContaining("timed out");
    }
  }

  private static void call(String method, Map<Integer, Object> arguments) throws Exception {
    assertThat(hive.call(method, arguments).fields()).isEmpty();
  }
}
