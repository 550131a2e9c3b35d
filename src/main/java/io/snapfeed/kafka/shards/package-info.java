/**
 * Work that instances share and do exactly once. A shard is a partition of a compacted state topic.
 * Kafka's group protocol assigns it to one instance, which fences the owner before it, loads the
 * shard's state, and then commits changes of that state together with its output. Nothing here
 * knows what the state or the output means.
 */
@NullMarked
package io.snapfeed.kafka.shards;

import org.jspecify.annotations.NullMarked;
