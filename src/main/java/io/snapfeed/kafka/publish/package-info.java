/**
 * Publishing exactly once, on {@code kafka.shards}: the cursors are a shard's state, and events,
 * statuses and the index are its output.
 */
@NullMarked
package io.snapfeed.kafka.publish;

import org.jspecify.annotations.NullMarked;
