package io.snapfeed.iceberg.catalog.jdbc;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.pointer.PointerCatalog;
import io.snapfeed.iceberg.catalog.remote.ConnectionPool;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.iceberg.util.PropertyUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the table of Iceberg's JDBC catalog directly: one query gives every pointer, and unlike the
 * library's client it never creates or alters anything.
 */
public final class JdbcPointers implements PointerCatalog {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcPointers.class);

  /** Every column, because {@code iceberg_type} exists only once the catalog supports views. */
  private static final String ALL = "SELECT * FROM iceberg_tables WHERE catalog_name = ?";

  private static final String ONE = ALL + " AND table_namespace = ? AND table_name = ?";
  private static final String OTHER_NAMES =
      "SELECT DISTINCT catalog_name FROM iceberg_tables WHERE catalog_name <> ? ORDER BY 1";

  private final String name;
  private final String storedName;
  private final int timeoutSeconds;
  private final RequestGate gate;
  private final ConnectionPool<Connection> connections;
  private volatile List<String> omissions = List.of();

  public JdbcPointers(CatalogConfig config, RequestGate gate) {
    this.name = config.name();
    this.storedName = config.storedName();
    this.timeoutSeconds = (int) Math.max(1, config.timeout().toSeconds());
    this.gate = gate;
    String uri = config.requireUri("(?s)jdbc:.+", "jdbc:postgresql://host/database");
    Properties properties = new Properties();
    properties.putAll(driverDefaults(uri, timeoutSeconds));
    properties.putAll(PropertyUtil.propertiesWithPrefix(config.properties(), "jdbc."));
    this.connections =
        new ConnectionPool<>(() -> DriverManager.getConnection(uri, properties), config.timeout());
  }

  @Override
  public Map<TableName, String> pointers() {
    gate.admit("list");
    Map<TableName, String> pointers = query(ALL, this::read, storedName);
    List<String> others =
        pointers.isEmpty() ? query(OTHER_NAMES, JdbcPointers::names, storedName) : List.of();
    String advice =
        ("The database of catalog %1$s holds no table under the name %2$s, only under %3$s. Set"
                + " catalog.%1$s.name to the name that the writers use for the catalog.")
            .formatted(name, storedName, String.join(", ", others));
    List<String> now = others.isEmpty() ? List.of() : List.of(advice);
    if (!now.equals(omissions)) {
      now.forEach(LOG::warn);
    }
    omissions = now;
    return pointers;
  }

  @Override
  public Optional<String> pointer(TableName table) {
    gate.admit("load");
    String namespace = String.join(".", table.namespace());
    return query(ONE, this::read, storedName, namespace, table.name()).values().stream()
        .findFirst();
  }

  @Override
  public List<String> omissions() {
    return omissions;
  }

  @Override
  public void close() {
    connections.close();
  }

  private static Map<String, String> driverDefaults(String uri, int timeoutSeconds) {
    String seconds = Integer.toString(timeoutSeconds);
    String millis = seconds + "000";
    return switch (uri.split(":", 3)[1]) {
      // Read-only, so that a mistyped path is an error rather than a new, empty catalog.
      case "sqlite" -> Map.of("open_mode", "1", "busy_timeout", millis);
      case "postgresql" ->
          Map.of("socketTimeout", seconds, "loginTimeout", seconds, "ApplicationName", "snapfeed");
      case "mysql", "mariadb" -> Map.of("socketTimeout", millis, "connectTimeout", millis);
      default -> Map.of();
    };
  }

  private <T> T query(String sql, ConnectionPool.Work<ResultSet, T> reader, String... arguments) {
    return connections.run(
        connection -> {
          try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setQueryTimeout(timeoutSeconds);
            for (int i = 0; i < arguments.length; i++) {
              statement.setString(i + 1, arguments[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
              return reader.on(rows);
            }
          }
        },
        this::explain);
  }

  private Map<TableName, String> read(ResultSet rows) throws SQLException {
    boolean hasViews = false;
    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
      hasViews |= rows.getMetaData().getColumnName(column).equalsIgnoreCase("iceberg_type");
    }
    Map<TableName, String> pointers = new HashMap<>();
    while (rows.next()) {
      String namespace = rows.getString("table_namespace");
      String location = rows.getString("metadata_location");
      if (location != null && !(hasViews && "VIEW".equals(rows.getString("iceberg_type")))) {
        pointers.put(
            new TableName(
                name,
                namespace.isEmpty() ? List.of() : List.of(namespace.split("\\.", -1)),
                rows.getString("table_name")),
            location);
      }
    }
    return pointers;
  }

  private static List<String> names(ResultSet rows) throws SQLException {
    List<String> names = new ArrayList<>();
    while (rows.next()) {
      names.add(rows.getString(1));
    }
    return names;
  }

  private SnapfeedException explain(Exception failure) {
    String why = String.valueOf(failure.getMessage()).lines().findFirst().orElse("");
    String prefix = "Cannot read catalog " + name + ": ";
    String state =
        failure instanceof SQLException sql ? requireNonNullElse(sql.getSQLState(), "") : "";
    if (why.startsWith("No suitable driver") || why.startsWith("Unable to parse URL")) {
      return new ActionRequiredException(
          prefix
              + "no JDBC driver accepts the catalog's uri. SQLite and PostgreSQL are included; put"
              + " any other driver in the plugins folder.");
    } else if (state.startsWith("28")
        || state.startsWith("42")
        || state.startsWith("3D")
        || why.contains("no such table")
        || why.contains("CANTOPEN")) {
      return new ActionRequiredException(
          prefix
              + why
              + ". Check its uri, jdbc.user and jdbc.password, and that the user may select from"
              + " iceberg_tables.",
          failure);
    }
    return new RetryLaterException(prefix + why, failure);
  }
}
