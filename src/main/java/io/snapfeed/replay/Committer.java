package io.snapfeed.replay;

import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.SnapshotInfo;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who committed a snapshot, as its summary claims. Iceberg standardises none of this, and any
 * writer can put anything there.
 */
public record Committer(
    @Nullable String engineName,
    @Nullable String engineVersion,
    @Nullable String job,
    @Nullable String user) {
  public static final Committer UNKNOWN = new Committer(null, null, null, null);

  private static final List<String> JOB_KEYS =
      List.of(
          "spark.app.id", "flink.job-id", "trino_query_id", "kafka.connect.commit-id", "app-id");
  private static final Map<String, String> ENGINE_BY_JOB_KEY =
      Map.of(
          "spark.app.id",
          "spark",
          "flink.job-id",
          "flink",
          "trino_query_id",
          "trino",
          "kafka.connect.commit-id",
          "kafka-connect");
  private static final List<String> USER_KEYS = List.of("trino_user", "spark.user", "user");

  /** The snapshot's writer, if the event commits it. Iceberg does not record who moves a ref. */
  public static Committer of(Event event) {
    SnapshotInfo snapshot = event.details().snapshot();
    if (snapshot == null || event.envelope().type() != EventType.SNAPSHOT_COMMITTED) {
      return UNKNOWN;
    }
    return of(snapshot.summary());
  }

  public static Committer of(Map<String, String> summary) {
    String implied =
        JOB_KEYS.stream()
            .filter(summary::containsKey)
            .findFirst()
            .map(ENGINE_BY_JOB_KEY::get)
            .orElse(null);
    return new Committer(
        summary.getOrDefault("engine-name", implied),
        summary.get("engine-version"),
        first(summary, JOB_KEYS),
        first(summary, USER_KEYS));
  }

  /** The engine's name with its version. */
  public @Nullable String engine() {
    return engineName == null || engineVersion == null
        ? engineName
        : engineName + " " + engineVersion;
  }

  private static @Nullable String first(Map<String, String> summary, List<String> keys) {
    return keys.stream().map(summary::get).filter(Objects::nonNull).findFirst().orElse(null);
  }
}
