package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SettingsCommandIT {
  @TempDir Path folder;

  @Test
  void theSettingsInEffectAreShownWithoutSecretsAndWithoutConnecting() throws IOException {
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      server.configureBlocking(false);
      Files.writeString(folder.resolve("secret"), "hunter2");
      Files.writeString(
          folder.resolve("s.properties"),
          """
          spark.sql.catalog.a.uri=http://HOST
          catalog.a.token=hunter2
          catalog.a.warehouse=${file:secret}
          catalog.a.prefix=a\\u001b[31mb
          catalog.b.uri=jdbc:postgresql://HOST/lake?password=hunter2
          catalog.c.uri=thrift://HOST
          catalog.d.type=glue
          catalog.d.glue.endpoint=http://HOST
          locations=s3://lake/warehouse
          storage.s3.endpoint=http://HOST
          archive.location=s3://audit/feed
          archive.s3.endpoint=http://HOST
          format=avro
          registry.url=http://HOST
          webhook.jobs.url=http://HOST/hunter2
          wake.sqs.queue=http://HOST/1/commits
          kafka.bootstrap.servers=HOST
          """
              .replace("HOST", "127.0.0.1:" + server.socket().getLocalPort()));

      Snapfeed shown = Snapfeed.run(folder, "settings", "--config=s.properties", "--set=workers=3");

      assertThat(shown.result().lines().map(line -> line.replaceAll(" +", " ")))
          .contains(
              "catalog.a.token = [redacted] (s.properties line 2)",
              "catalog.a.warehouse = ${file:secret} (s.properties line 3)",
              "catalog.a.prefix = a\\u001b[31mb (s.properties line 4)",
              "http.port = 0 (environment variable SNAPFEED_HTTP_PORT)",
              "workers = 3 (--set)",
              "shards = 12 (default)")
          .anyMatch(line -> line.endsWith("line 1, written as spark.sql.catalog.a.uri)"));
      assertThat(shown.out() + shown.err()).doesNotContain("hunter2", "\u001b");
      assertThat(server.accept()).as("a connection").isNull();
    }
  }

  @Test
  void jsonHoldsTheSameAndSettingsWithoutTablesAreNotWrong() throws IOException {
    Files.writeString(folder.resolve("s.yaml"), "broker:\n  # port: 1\ndata.dir: \"a\\u202eb\"\n");

    Snapfeed shown = Snapfeed.run(folder, "settings", "--config=s.yaml", "--json");

    List<JsonNode> lines =
        Json.MAPPER.readerFor(JsonNode.class).<JsonNode>readValues(shown.result()).readAll();
    assertThat(lines)
        .contains(
            Json.MAPPER.readTree(
                """
                {"key": "data.dir", "value": "a\\u202eb", "source": "file", "file": "s.yaml",
                 "line": 3, "variable": null, "written_as": null}\
                """));
    assertThat(shown.out()).doesNotContain(Character.toString(0x202e));
    assertThat(shown.err()).contains("no catalog and no location");
  }

  @Test
  void wrongSettingsAreReportedAsRunReportsThem() {
    List<String> wrong = List.of("--set=locations=" + folder, "--set=kafka.acks=1");

    Snapfeed shown = Snapfeed.run(folder, "settings", wrong);

    assertThat(shown.status()).isEqualTo(2);
    assertThat(shown.out()).isEmpty();
    assertThat(shown.err())
        .contains("kafka.acks=1")
        .isEqualTo(Snapfeed.run(folder, "run", wrong).err());
  }

  @Test
  void anErrorDoesNotShowWhatAReferenceStandsFor() throws IOException {
    Files.writeString(folder.resolve("secret"), "hunter2");

    for (String key : List.of("workers", "kafka.acks")) {
      assertThat(Snapfeed.run(folder, "settings", "--set", key + "=${file:secret}").err())
          .contains("Cannot use " + key)
          .doesNotContain("hunter2");
    }
  }
}
