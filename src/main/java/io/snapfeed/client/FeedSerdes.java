package io.snapfeed.client;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.event.Trigger;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;

/** Serdes for the values of the feed's topics. Their keys are strings. */
public final class FeedSerdes {
  private FeedSerdes() {}

  /** For the events topic. */
  public static Serde<FeedRecord> records() {
    return Serdes.serdeFrom(new FeedRecordSerializer(), new FeedRecordDeserializer());
  }

  /** For the status topic. */
  public static Serde<TableStatus> statuses() {
    return json((topic, value) -> Json.read(value, TableStatus.class, "A status on " + topic));
  }

  /** For the triggers topic, and for the body of a webhook's call. */
  public static Serde<Trigger> triggers() {
    return json((topic, value) -> TriggerJson.readTrigger(value, "A trigger on " + topic));
  }

  /** For the alerts topic. */
  public static Serde<TableAlert> alerts() {
    return json((topic, value) -> TriggerJson.readAlert(value, "An alert on " + topic));
  }

  /** For the health topic. */
  public static Serde<TableHealth> health() {
    return json((topic, value) -> Json.read(value, TableHealth.class, "A record on " + topic));
  }

  private static <T> Serde<T> json(BiFunction<String, byte[], T> reader) {
    return Serdes.serdeFrom(
        (topic, record) -> record == null ? null : Json.write(record),
        (topic, value) -> value == null ? null : reader.apply(topic, value));
  }
}
