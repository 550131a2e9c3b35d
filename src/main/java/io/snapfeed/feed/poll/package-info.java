/** One poll of one table: filling plans with files, and cutting events into numbered records. */
@NullMarked
package io.snapfeed.feed.poll;

import org.jspecify.annotations.NullMarked;
