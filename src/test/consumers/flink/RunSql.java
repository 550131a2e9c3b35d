import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * Runs its arguments as Flink SQL in a cluster of its own, on loopback, and prints the changelog of
 * the last: {@code +I[1, eu]}. It is launched as a source file, with Flink's jars.
 */
public final class RunSql {
  private RunSql() {}

  public static void main(String[] statements) throws Exception {
    Configuration settings = new Configuration();
    settings.setString("parallelism.default", "1");
    settings.setString("table.local-time-zone", "UTC");
    settings.setString("rest.bind-address", "127.0.0.1");
    settings.setString("jobmanager.bind-host", "127.0.0.1");
    settings.setString("taskmanager.bind-host", "127.0.0.1");
    TableEnvironment tables = TableEnvironment.create(settings);
    for (int i = 0; i < statements.length - 1; i++) {
      tables.executeSql(statements[i]);
    }
    try (CloseableIterator<Row> rows =
        tables.executeSql(statements[statements.length - 1]).collect()) {
      rows.forEachRemaining(System.out::println);
    }
  }
}
