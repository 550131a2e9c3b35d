package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.views.ViewTopics;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WithoutViewsIT {
  private final KafkaAccess kafka = TestKafka.newFeed();
  @TempDir Path folder;

  @Test
  void withTheViewsOffHealthIsStillShownAndNoTopicOfTheirsIsMade() {
    try (Lake lake = Lake.onDisk(folder);
        Admin admin = kafka.admin()) {
      Lake.append(lake.create("db.orders", 2), "eu");
      try (Snapfeed service =
          Snapfeed.start(
              folder,
              "run",
              TestKafka.flags(kafka),
              lake.flags(),
              "--set",
              "views.enabled=false")) {
        Http http = Http.of(service);
        JsonNode page =
            http.await(
                "/api/tables", answer -> answer.at("/tables/0/health").asText().equals("ok"));

        assertThat(page.at("/notices/0").asText()).contains("views.enabled=false");
        assertThat(Http.error(http.get("/api/tables/lake.db.orders/events")))
            .startsWith("503 The views are off");
        assertThat(KafkaAccess.result(admin.listTopics().names()))
            .contains(kafka.topics().events())
            .doesNotContainAnyElementsOf(new ViewTopics(kafka.topics()).all());
      }
    }
  }

  @Test
  void aReaderIsToldThatTheViewsDoNotRunButNotWhy() {
    try (Lake lake = Lake.onDisk(folder);
        LiveConsole console =
            new LiveConsole(
                kafka,
                lake,
                folder.resolve("data"),
                "views.enabled=false",
                "http.token=token-of-the-operator",
                "http.reader.db.token=token-of-a-reader",
                "http.reader.db.tables=lake.db.*")) {
      Lake.append(lake.create("db.orders", 2), "eu");
      Http reader = console.http.withToken("token-of-a-reader");
      JsonNode page = reader.await("/api/tables", answer -> answer.get("total").asInt() == 1);

      assertThat(
              List.of(
                  page.at("/notices/0").asText(),
                  Http.error(reader.get("/api/tables/lake.db.orders/events")),
                  Http.error(reader.get("/api/stream"))))
          .allSatisfy(
              text ->
                  assertThat(text)
                      .contains("The views are not running")
                      .doesNotContain("views.enabled"));
    }
  }

  @Test
  void whileKafkaIsSilentTheServerIsAliveSaysWhyAndStillStops() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        Snapfeed console =
            Snapfeed.start(
                folder,
                "console",
                "--kafka",
                "127.0.0.1:" + silent.getLocalPort(),
                "--set",
                "kafka.request.timeout.ms=300",
                "--set",
                "kafka.default.api.timeout.ms=300")) {
      Http http = Http.of(console);
      http.await(
          "/api/tables",
          page -> page.at("/notices/0").asText().contains("Check that Kafka is running"));

      assertThat(http.get("/healthz").statusCode()).isEqualTo(200);
      assertThat(http.get("/readyz").statusCode()).isEqualTo(503);
      assertThat(Http.error(http.get("/api/tables/lake.db.orders")))
          .startsWith("503 The views have stopped");
      console.signal("TERM");
      console.status();
      assertThat(console.err()).doesNotContain("ERROR", "still busy");
    }
  }
}
