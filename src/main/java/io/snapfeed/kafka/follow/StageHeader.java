package io.snapfeed.kafka.follow;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.error.ActionRequiredException;

/**
 * What all instances of a stage must agree on.
 *
 * @param shards fixed for good. A partition of the events belongs to the shard of its number modulo
 *     this
 * @param eventsTopicId tells the events topic from another of the same name, where Kafka has ids
 */
@StoredFormat
record StageHeader(int formatVersion, int shards, String eventsTopicId) {
  static final int FORMAT_VERSION = 1;

  void requireKnownFormat() {
    if (formatVersion != FORMAT_VERSION) {
      throw new ActionRequiredException(
          "A later release has stored its cursors in format %s. Upgrade snapfeed."
              .formatted(formatVersion));
    }
  }
}
