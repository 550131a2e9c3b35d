package io.snapfeed.client;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.FeedRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/** Reads the events topic in any format, as {@code value.deserializer}. It has no settings. */
public final class FeedRecordDeserializer implements Deserializer<FeedRecord> {
  private final RecordDecoder decoder = new AnyFormatDecoder();

  public FeedRecordDeserializer() {}

  @Override
  public @Nullable FeedRecord deserialize(String topic, byte @Nullable [] value) {
    return value == null ? null : decoder.decode(value);
  }
}
