package io.snapfeed.benchmark;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.iceberg.catalog.rest.RestServer;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.CatalogUtil;

/** Iceberg's REST server for a JDBC catalog. It prints its address, and ends with its input. */
final class RestFront {
  private RestFront() {}

  public static void main(String[] args) throws Exception {
    Map<String, String> properties =
        Map.of(
            "type",
            "jdbc",
            "uri",
            args[0],
            "warehouse",
            Benchmarks.FOLDER.toString(),
            "io-impl",
            LocalFileIO.class.getName(),
            "jdbc.busy_timeout",
            "10000",
            "clients",
            "8");
    try (RestServer server =
        new RestServer(CatalogUtil.buildIcebergCatalog("lake", properties, null))) {
      var unused =
          Threads.timer("log").scheduleAtFixedRate(server.log()::clear, 1, 1, TimeUnit.SECONDS);
      System.out.println(server.uri());
      System.in.readAllBytes();
    }
  }
}
