package io.snapfeed.iceberg.catalog.jdbc;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static io.snapfeed.iceberg.catalog.Watching.with;
import static io.snapfeed.testing.TestPostgres.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.TestPostgres;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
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
  static void createUser() throws SQLException {
    address = TestPostgres.address();
    execute("CREATE USER feed PASSWORD '" + PASSWORD + "'");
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
}
