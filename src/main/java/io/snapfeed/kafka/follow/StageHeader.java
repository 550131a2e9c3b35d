package io.snapfeed.kafka.follow;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.error.ActionRequiredException;
import java.util.List;

/**
 * What all instances of a stage must agree on.
 *
 * @param shards fixed for good. A partition of the input belongs to the shard of its number modulo
 *     this
 * @param eventsTopicId tells the input from another topic of the same name, where Kafka has ids
 * @param startOffsets for each partition of the input, where it stood when the stage first ran
 */
@StoredFormat
record StageHeader(int formatVersion, int shards, String eventsTopicId, List<Long> startOffsets) {
  static final int FORMAT_VERSION = 1;

  /** All records of a partition that was added later are new. */
  long startOffset(int partition) {
    return partition < startOffsets.size() ? startOffsets.get(partition) : 0;
  }

  void requireKnownFormat() {
    if (formatVersion != FORMAT_VERSION) {
      throw new ActionRequiredException(
          "A later release of snapfeed has stored its cursors in format %s. Upgrade snapfeed."
              .formatted(formatVersion));
    }
  }
}
