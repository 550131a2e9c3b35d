package io.snapfeed.kafka.publish;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.kafka.topics.WitnessRecord;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * What all instances of a feed must agree on. It is the first record of the cursor topic's
 * partition 0.
 *
 * @param shards fixed for good, so that adding partitions to the cursor topic moves no table
 * @param eventsTopicId tells the events topic from another of the same name
 * @param witness does so where that id is zero and the topic had records already
 */
@StoredFormat
record FeedHeader(
    int formatVersion,
    int shards,
    long firstStartMs,
    String eventsTopicId,
    @Nullable WitnessRecord witness) {
  static HeaderStore<FeedHeader> store(KafkaAccess kafka, Admin admin) {
    return new HeaderStore<>(
        kafka,
        admin,
        kafka.topics().cursors(),
        FeedHeader.class,
        header -> CursorRecords.requireKnownFormat(header.formatVersion()));
  }
}
