package io.snapfeed.replay.source;

/**
 * A record as its store holds it.
 *
 * @param sequence what the store says beside the value, so that a reader can skip without decoding;
 *     0 if it does not say
 * @param place where it is, for messages, such as {@code offset 12 of snapfeed.events-3}
 */
@SuppressWarnings(
    "ArrayRecordComponent") // The bytes are handed through, never compared or changed.
public record StoredRecord(String table, long sequence, byte[] value, String place) {}
