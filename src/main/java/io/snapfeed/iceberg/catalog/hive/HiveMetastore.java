package io.snapfeed.iceberg.catalog.hive;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.pointer.Metastore;
import io.snapfeed.iceberg.catalog.remote.ConnectionPool;
import io.snapfeed.iceberg.catalog.remote.DeniedException;
import io.snapfeed.iceberg.catalog.remote.RequestGate;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;

/**
 * A Hive metastore, by four calls that it has had since version 2.3. The numbers are the field ids
 * of Hive's {@code hive_metastore.thrift}.
 */
public final class HiveMetastore extends Metastore {
  private static final int DEFAULT_PORT = 9083;
  private static final int BATCH = 100;
  private static final int RESULT = 0;
  private static final int NO_SUCH_OBJECT = 2;
  private static final int UNKNOWN_DATABASE = 3;
  private static final int TABLE_NAME = 1;
  private static final int TABLE_PARAMETERS = 9;

  /** Without INSERT_ONLY_TABLES, a batch that holds one such table is refused whole. */
  private static final ThriftStruct CAPABILITIES = new ThriftStruct(Map.of(1, List.of(2)));

  private final RequestGate gate;
  private final List<URI> servers;
  private final ConnectionPool<ThriftConnection> connections;
  private volatile int preferred;

  public HiveMetastore(CatalogConfig config, RequestGate gate, Selection selection) {
    super(config.name(), selection);
    this.gate = gate;
    String server =
        "\\s*thrift://([A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?|\\[[\\p{XDigit}:]+])(:[1-5]?\\d{1,4}|:6[0-5]\\d{3})?/?\\s*";
    this.servers =
        Stream.of(
                config
                    .requireUri(server + "(," + server + ")*", "thrift://metastore:9083")
                    .split(",", -1))
            .map(text -> URI.create(text.strip()))
            .map(
                uri ->
                    uri.getPort() < 0
                        ? URI.create("thrift://" + uri.getAuthority() + ":" + DEFAULT_PORT)
                        : uri)
            .toList();
    this.connections = new ConnectionPool<>(() -> connect(config), config.timeout());
  }

  @Override
  protected List<String> databases() {
    return value(call("list", "get_all_databases", Map.of())).list(RESULT, String.class);
  }

  @Override
  protected Map<String, Map<String, String>> tablesOf(String database) {
    ThriftStruct listing = call("list", "get_all_tables", Map.of(1, database));
    if (!listing.has(RESULT) && databases().stream().noneMatch(database::equalsIgnoreCase)) {
      return Map.of();
    }
    List<String> names = value(listing).list(RESULT, String.class);
    Map<String, Map<String, String>> tables = new HashMap<>();
    for (int from = 0; from < names.size(); from += BATCH) {
      List<String> batch = names.subList(from, Math.min(names.size(), from + BATCH));
      ThriftStruct result = call("list", "get_table_objects_by_name_req", request(database, batch));
      if (result.has(UNKNOWN_DATABASE)) {
        return Map.of();
      }
      value(result)
          .struct(RESULT)
          .list(1, ThriftStruct.class)
          .forEach(table -> tables.put(table.text(TABLE_NAME), table.texts(TABLE_PARAMETERS)));
    }
    return tables;
  }

  @Override
  protected Optional<Map<String, String>> table(String database, String table) {
    ThriftStruct result = call("load", "get_table_req", request(database, table));
    return result.has(NO_SUCH_OBJECT)
        ? Optional.empty()
        : Optional.of(value(result).struct(RESULT).struct(1).texts(TABLE_PARAMETERS));
  }

  @Override
  public void close() {
    connections.close();
  }

  private static Map<Integer, Object> request(String database, Object tables) {
    return Map.of(1, new ThriftStruct(Map.of(1, database, 2, tables, 3, CAPABILITIES)));
  }

  private ThriftStruct call(String operation, String method, Map<Integer, Object> arguments) {
    gate.admit(operation);
    return connections.run(connection -> connection.call(method, arguments), this::explain);
  }

  /** The result, unless it is one of the metastore's exceptions, which say why only in words. */
  private ThriftStruct value(ThriftStruct result) {
    if (result.has(RESULT)) {
      return result;
    }
    String why =
        result.fields().keySet().stream()
            .map(id -> result.struct(id).text(1))
            .findFirst()
            .orElse("its answer is empty");
    String message =
        "Cannot read catalog " + name + ": " + why.lines().findFirst().orElse("") + ".";
    throw why.matches("(?is).*(AccessControlException|permission denied|access denied).*")
        ? new DeniedException(
            message + " Let the user in the catalog's ugi setting read the database.", null)
        : new RetryLaterException(message);
  }

  private SnapfeedException explain(Exception failure) {
    String why = SnapfeedException.rootMessage(failure).replaceFirst("\\.$", "");
    String message = "Cannot read catalog " + name + ": " + why + ". ";
    return failure instanceof TApplicationException refusal
            && refusal.getType() == TApplicationException.UNKNOWN_METHOD
        ? new ActionRequiredException(
            message + "Its uri must name a Hive metastore of version 2.3 or later.", failure)
        : new RetryLaterException(
            message
                + "Check its uri and that the metastore is running. For TLS or Kerberos see"
                + " docs/catalogs.md.",
            failure);
  }

  /** Tries each server in turn, starting at the last that answered. */
  private ThriftConnection connect(CatalogConfig config) throws IOException, TException {
    boolean tls = Boolean.parseBoolean(config.properties().get("hive.metastore.use.SSL"));
    int first = preferred;
    for (int tried = 0; ; tried++) {
      int index = (first + tried) % servers.size();
      try {
        ThriftConnection connection =
            new ThriftConnection(servers.get(index), tls, config.timeout());
        introduce(connection, config.find("ugi").orElse(System.getProperty("user.name")));
        preferred = index;
        return connection;
      } catch (IOException | TException e) {
        if (tried + 1 == servers.size()) {
          throw e;
        }
      }
    }
  }

  /** Takes {@code user} or {@code user:group}. It also shows that the server answers. */
  private static void introduce(ThriftConnection connection, String ugi)
      throws IOException, TException {
    String[] userAndGroup = ugi.split(":", 2);
    try {
      connection.call(
          "set_ugi", Map.of(1, userAndGroup[0], 2, List.of(userAndGroup[userAndGroup.length - 1])));
    } catch (TException e) {
      connection.close();
      throw e;
    }
  }
}
