package io.snapfeed.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.apache.kafka.common.utils.Utils;

/** The names of one feed's topics and clients, all made from one prefix. */
public record Topics(String prefix) {
  /** Stands for the topics of all tables' row changes, whose names go on after it with a dot. */
  public static final String ROWS = "rows";

  public String events() {
    return named("events");
  }

  public String cursors() {
    return named("cursors");
  }

  public String index() {
    return named("index");
  }

  public String status() {
    return named("status");
  }

  public String control() {
    return named("control");
  }

  public String triggers() {
    return named("triggers");
  }

  public String health() {
    return named("health");
  }

  public String alerts() {
    return named("alerts");
  }

  /** The topics that the publisher creates. */
  public List<String> all() {
    return List.of(events(), cursors(), index(), status(), control());
  }

  /** The name of a topic, group or transactional id, so that one prefixed ACL covers them all. */
  public String named(String suffix) {
    return prefix + "." + suffix;
  }

  /** The opposite of {@link #named}. */
  public String suffixOf(String name) {
    return name.substring(prefix.length() + 1);
  }

  /**
   * Spreads tables over partitions or shards, as Kafka's own partitioner spreads keys. It must
   * never change.
   */
  public static int partitionOf(String table, int partitions) {
    return Utils.toPositive(Utils.murmur2(table.getBytes(UTF_8))) % partitions;
  }
}
