/** Creating, checking and reading the feed's topics. */
@NullMarked
package io.snapfeed.kafka.topics;

import org.jspecify.annotations.NullMarked;
