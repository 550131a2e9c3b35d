/**
 * The rows that changed. {@code diff} finds them between two snapshots, {@code layout} decides
 * which columns they show, and {@code format} encodes them; none of these needs Kafka. {@code
 * stage} publishes them behind the events topic.
 */
@NullMarked
package io.snapfeed.rows;

import org.jspecify.annotations.NullMarked;
