/**
 * The feed itself: {@code watch} decides when each table is polled, and {@code poll} does it. It
 * writes to an {@code Outlet} and knows nothing of Kafka.
 */
@NullMarked
package io.snapfeed.feed;

import org.jspecify.annotations.NullMarked;
