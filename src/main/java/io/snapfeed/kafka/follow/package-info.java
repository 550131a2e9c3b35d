/**
 * Stages: work that follows a topic of the feed table by table, exactly once.
 *
 * <p>A {@link io.snapfeed.kafka.follow.Stage} only handles a table's next event or record. This
 * package shares the topic's partitions among instances, keeps a position and state for each table,
 * commits those with the stage's output, backs off after failures, and publishes a status. Each
 * table has a short queue. One that falls behind leaves the partition's reader, and reads its own
 * way back, so it neither holds up the others nor takes more memory.
 */
@NullMarked
package io.snapfeed.kafka.follow;

import org.jspecify.annotations.NullMarked;
