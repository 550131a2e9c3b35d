/**
 * Folding and checking a table's log, whatever its source. {@link io.snapfeed.replay.TableHistory}
 * answers questions about the past from a {@link io.snapfeed.replay.source.TableLog}. Nothing here
 * can reach a table, which shows that the log stands alone.
 */
@NullMarked
package io.snapfeed.replay;

import org.jspecify.annotations.NullMarked;
