/**
 * Synthetic logs, for what the real feed cannot be made to write on cue. {@link
 * io.snapfeed.testing.log.SyntheticLog} makes every record. {@code SyntheticTable} and {@code
 * LargeTable} tell it a table's history, and {@code MemoryTopic} and {@code EventsTopic} store the
 * result.
 */
package io.snapfeed.testing.log;
