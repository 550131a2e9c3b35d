package io.snapfeed.testing.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowCommit;
import io.snapfeed.rows.stage.RowTopics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a {@code read_committed} consumer finds of one table's row changes now, if they are JSON.
 */
public record RowLog(List<Change> changes, List<RowCommit> commits) {
  /** A record of the table's topic. The value of a tombstone is null, as is a missing key. */
  public record Change(int partition, JsonNode key, JsonNode value) {
    public String op() {
      return value.path("op").asText();
    }

    public long position() {
      return value.path("source").path("position").asLong();
    }

    /** Such as {@code u [1,"eu"] [1,"us"]}. */
    @Override
    public String toString() {
      return value == null
          ? "tombstone " + key
          : Stream.of("before", "after")
              .map(value::path)
              .filter(JsonNode::isObject)
              .map(
                  row ->
                      " "
                          + row.valueStream()
                              .map(JsonNode::toString)
                              .collect(Collectors.joining(",", "[", "]")))
              .collect(Collectors.joining("", op(), ""));
    }
  }

  public static RowLog read(KafkaAccess kafka, String table) {
    RowTopics names = new RowTopics(kafka.topics());
    List<RowCommit> commits = new ArrayList<>();
    try (TopicReader reader = TopicReader.forRepeatedReads(kafka, names.commits())) {
      reader.readAll(
          record -> commits.add(Json.read(record.value(), RowCommit.class, "A row commit")));
    }
    commits.removeIf(commit -> !commit.identifier().equals(table));
    String topic =
        commits.stream()
            .map(RowCommit::topic)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(names.plans(table, 1).get(0).name());
    List<Change> changes = new ArrayList<>();
    try (TopicReader reader = TopicReader.forRepeatedReads(kafka, topic)) {
      reader.readAll(
          record ->
              changes.add(
                  new Change(
                      record.partition(),
                      parse(record.key() == null ? null : record.key().getBytes(UTF_8)),
                      parse(record.value()))));
    }
    return new RowLog(changes, commits);
  }

  /** The changes without tombstones, by position. */
  public List<Change> numbered() {
    return changes.stream()
        .filter(change -> change.value() != null)
        .sorted(Comparator.comparingLong(Change::position))
        .toList();
  }

  /** The same as text. */
  public List<String> lines() {
    return numbered().stream().map(Change::toString).toList();
  }

  public RowCommit lastCommit() {
    return commits.get(commits.size() - 1);
  }

  private static JsonNode parse(byte[] json) {
    return json == null ? null : Json.read(json, JsonNode.class, "A row change");
  }
}
