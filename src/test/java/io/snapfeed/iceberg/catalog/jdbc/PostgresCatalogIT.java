package io.snapfeed.iceberg.catalog.jdbc;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Programs;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The feed reads as a user who has only the documented right. */
class PostgresCatalogIT extends CatalogContract {
  private static final AtomicInteger SCHEMAS = new AtomicInteger();
  private static final String PASSWORD = "p@ss/word+1";
  private static String address;

  private final String schema = "test" + SCHEMAS.incrementAndGet();

  @BeforeAll
  static void startServer() throws Exception {
    Path bin = Programs.require("initdb", versions()).getParent();
    Path home = Scratch.folder("postgres");
    Path data = home.resolve("data");
    int port = Scratch.freePort();
    List<String> asUser = List.of();
    // PostgreSQL refuses to run as root.
    if (System.getProperty("user.name").equals("root")) {
      Files.setOwner(
          home,
          home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres"));
      asUser = List.of("setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups");
    }
    Process init =
        command(
                asUser,
                bin + "/initdb",
                "-D",
                data,
                "-U",
                "admin",
                "-E",
                "UTF8",
                "--no-locale",
                "--no-sync")
            .directory(home.toFile())
            .redirectErrorStream(true)
            .start();
    String output = new String(init.getInputStream().readAllBytes(), UTF_8);
    assertThat(init.waitFor()).as(output).isZero();
    Files.writeString(
        data.resolve("pg_hba.conf"),
        "host all admin 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n");
    Programs.serve(
        command(
            asUser, bin + "/postgres", "-D", data, "-h", "127.0.0.1", "-p", port, "-k", "", "-F"),
        home,
        port);
    address = "127.0.0.1:" + port + "/postgres";
    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(() -> execute("CREATE USER feed PASSWORD '" + PASSWORD + "'"));
  }

  @Override
  protected Lake openLake() throws SQLException {
    execute("CREATE SCHEMA " + schema);
    Lake opened =
        new Lake(
            Map.of(
                "type",
                "jdbc",
                "uri",
                uri(),
                "jdbc.user",
                "admin",
                "jdbc.schema-version",
                "V1",
                "warehouse",
                folder.toString()));
    execute(
        "GRANT USAGE ON SCHEMA "
            + schema
            + " TO feed; GRANT SELECT ON "
            + schema
            + ".iceberg_tables TO feed");
    return opened;
  }

  /** The library's client looks for its tables in every schema. */
  @AfterEach
  void dropSchema() throws SQLException {
    execute("DROP SCHEMA " + schema + " CASCADE");
  }

  @Override
  protected Map<String, String> properties() {
    return Map.of(
        "uri", uri(), "jdbc.user", "feed", "jdbc.password", PASSWORD, "jdbc.schema-version", "V1");
  }

  @Override
  protected Map<String, String> unreachable() {
    return Map.of("uri", "jdbc:postgresql://127.0.0.1:" + Scratch.freePort() + "/postgres");
  }

  @Test
  void takesPyIcebergsUri() throws Exception {
    create("db", "orders");
    String uri =
        "postgresql+psycopg2://feed:p%40ss%2Fword+1@" + address + "?currentSchema=" + schema;

    assertThat(watching.catalog(Map.of("type", "sql", "uri", uri)).list())
        .containsExactly("lake.db.orders");
  }

  @Test
  void aWrongPasswordOrAMissingRightSaysWhatToFix() throws Exception {
    execute("REVOKE SELECT ON " + schema + ".iceberg_tables FROM feed");

    for (Map<String, String> properties :
        List.of(properties(), with(properties(), "jdbc.password", "wrong"))) {
      assertThatThrownBy(() -> watching.catalog(properties).lookup("lake.db.orders", null))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContaining("may select from iceberg_tables");
    }
  }

  @Test
  void outlivesAConnectionThatTheServerEnded() throws Exception {
    create("db", "orders");
    TableSource source = watching.catalog(properties());
    String token = found(source, "lake.db.orders").token();

    execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = 'feed'");

    assertThat(source.lookup("lake.db.orders", token)).isEqualTo(Lookup.Nothing.UNCHANGED);
  }

  private String uri() {
    return "jdbc:postgresql://" + address + "?currentSchema=" + schema;
  }

  private static void execute(String sql) throws SQLException {
    try (var connection = DriverManager.getConnection("jdbc:postgresql://" + address, "admin", "");
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static List<Path> versions() {
    File[] versions = requireNonNullElse(new File("/usr/lib/postgresql").listFiles(), new File[0]);
    return Stream.of(versions).map(version -> version.toPath().resolve("bin")).toList();
  }

  private static ProcessBuilder command(List<String> prefix, Object... words) {
    return new ProcessBuilder(
        Stream.concat(prefix.stream(), Stream.of(words).map(Object::toString)).toList());
  }
}
