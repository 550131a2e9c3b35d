package io.snapfeed.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * One PostgreSQL server for the test JVM. It trusts the user {@code admin}; others need a password.
 */
public final class TestPostgres {
  private static String address;

  private TestPostgres() {}

  /** The host, the port and the database. */
  public static synchronized String address() {
    if (address == null) {
      try {
        address = start();
      } catch (IOException | InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    return address;
  }

  public static Connection connect() throws SQLException {
    return connect(address());
  }

  public static void execute(String sql) throws SQLException {
    try (var connection = connect();
        var statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static Connection connect(String database) throws SQLException {
    return DriverManager.getConnection("jdbc:postgresql://" + database, "admin", "");
  }

  private static String start() throws IOException, InterruptedException {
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
    String database = "127.0.0.1:" + port + "/postgres";
    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreExceptions()
        .untilAsserted(() -> connect(database).close());
    return database;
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
