/** Finding a point in a table's events, or saying why it cannot be found. */
@NullMarked
package io.snapfeed.replay.resolve;

import org.jspecify.annotations.NullMarked;
