/** Where a table's records come from, and reading them in order. */
@NullMarked
package io.snapfeed.replay.source;

import org.jspecify.annotations.NullMarked;
