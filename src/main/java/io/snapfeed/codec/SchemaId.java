package io.snapfeed.codec;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Optional;

/**
 * What the first bytes of an Avro record say about the schema that wrote it.
 *
 * @param value the schema's CRC-64-AVRO fingerprint, or its id in a registry
 */
public record SchemaId(Framing framing, long value) {
  private static final short SINGLE_OBJECT_MARKER = (short) 0xC301;
  private static final byte CONFLUENT_MARKER = 0;

  /** The bytes in front of an Avro record. */
  public enum Framing {
    /** Avro's own: the bytes C3 01, and the fingerprint in little-endian order. */
    SINGLE_OBJECT(10, "single-object"),
    /** A zero byte, and the registry's id in big-endian order. */
    CONFLUENT(5, "confluent");

    private final int length;
    private final String label;

    Framing(int length, String label) {
      this.length = length;
      this.label = label;
    }

    int length() {
      return length;
    }

    String contentType() {
      return "application/avro; framing=" + label;
    }
  }

  /** The schema that a stored value names; empty for JSON and anything else without a frame. */
  public static Optional<SchemaId> of(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored);
    if (stored.length >= Framing.SINGLE_OBJECT.length
        && bytes.getShort(0) == SINGLE_OBJECT_MARKER) {
      return Optional.of(new SchemaId(Framing.SINGLE_OBJECT, Long.reverseBytes(bytes.getLong(2))));
    }
    if (stored.length >= Framing.CONFLUENT.length && bytes.get(0) == CONFLUENT_MARKER) {
      return Optional.of(new SchemaId(Framing.CONFLUENT, bytes.getInt(1)));
    }
    return Optional.empty();
  }

  /** The bytes in front of a record that this schema wrote. */
  public byte[] frame() {
    ByteBuffer bytes = ByteBuffer.allocate(framing.length);
    return switch (framing) {
      case SINGLE_OBJECT ->
          bytes.putShort(SINGLE_OBJECT_MARKER).putLong(Long.reverseBytes(value)).array();
      case CONFLUENT -> bytes.put(CONFLUENT_MARKER).putInt((int) value).array();
    };
  }

  /**
   * A name that is safe in a path and never changes: {@code registry-} and the id, or {@code
   * fingerprint-} and its eight bytes in hex, in the order in which they are stored.
   */
  @Override
  public String toString() {
    return switch (framing) {
      case SINGLE_OBJECT -> "fingerprint-" + HexFormat.of().toHexDigits(Long.reverseBytes(value));
      case CONFLUENT -> "registry-" + value;
    };
  }
}
