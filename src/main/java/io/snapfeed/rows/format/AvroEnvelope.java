package io.snapfeed.rows.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/** Writes keys and envelopes as {@link AvroRowSchemas} declares them. For one thread. */
final class AvroEnvelope implements ChangeEncoder {
  private final Framed rows;
  private final @Nullable Framed keys;
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final BinaryEncoder out = EncoderFactory.get().binaryEncoder(bytes, null);

  /** The source's fields before its position. */
  private final byte[] sourceStart;

  /** A type, and the bytes in front of each record that name its schema. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Framed(RowField type, byte[] frame) {}

  AvroEnvelope(Framed rows, @Nullable Framed keys, ChangeSource source) {
    this.rows = rows;
    this.keys = keys;
    try {
      writeSourceStart(JsonEnvelope.fieldsOf(source));
      this.sourceStart = take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] key(byte[] key) {
    try {
      out.writeFixed(requireNonNull(keys).frame());
      RowReader in = new RowReader(key);
      in.readPresence();
      writeChildren(keys.type(), in);
      return take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] value(RowChange change, long position, long nowMs) {
    try {
      out.writeFixed(rows.frame());
      out.writeString(change.op().toString());
      writeRow(change.before());
      writeRow(change.after());
      out.writeLong(nowMs);
      out.writeFixed(sourceStart);
      out.writeLong(position);
      return take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void writeSourceStart(JsonNode source) throws IOException {
    List<RowField> fields = EnvelopeTypes.SOURCE.children();
    for (RowField field : fields.subList(0, fields.size() - 1)) {
      JsonNode value = source.required(field.name());
      if (!field.required()) {
        out.writeIndex(value.isNull() ? 0 : 1);
      }
      if (value.isTextual()) {
        out.writeString(value.textValue());
      } else if (value.isNumber()) {
        // Avro encodes an int and a long alike.
        out.writeLong(value.longValue());
      }
    }
  }

  private void writeRow(byte @Nullable [] row) throws IOException {
    if (row == null) {
      out.writeIndex(0);
    } else {
      writeOptional(rows.type(), new RowReader(row));
    }
  }

  private void writeOptional(RowField field, RowReader in) throws IOException {
    if (!in.readPresence()) {
      out.writeIndex(0);
      return;
    }
    out.writeIndex(1);
    switch (field.kind()) {
      case BOOLEAN -> out.writeBoolean(in.readBoolean());
      case INT, DATE -> out.writeInt(in.readInt());
      case LONG, TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          out.writeLong(in.readLong());
      case FLOAT -> out.writeFloat(in.readFloat());
      case DOUBLE -> out.writeDouble(in.readDouble());
      case DECIMAL, STRING, BINARY, VARIANT -> out.writeBytes(in.readBytes());
      case UUID -> out.writeString(in.readUuid().toString());
      case STRUCT -> writeChildren(field, in);
      case LIST, MAP -> writeCollection(field, in);
      case UNKNOWN -> throw new IllegalArgumentException("An unknown is always null.");
    }
  }

  private void writeChildren(RowField parent, RowReader in) throws IOException {
    for (int i = 0; i < parent.children().size(); i++) {
      writeOptional(parent.child(i), in);
    }
  }

  /** Arrays and maps are both one block of items, and a zero. */
  private void writeCollection(RowField field, RowReader in) throws IOException {
    boolean isAvroMap = field.kind() == ValueKind.MAP && field.child(0).kind() == ValueKind.STRING;
    int count = in.readCount();
    out.setItemCount(count);
    for (int left = count; left > 0; left--) {
      if (!isAvroMap) {
        writeChildren(field, in);
      } else if (in.readPresence()) {
        out.writeBytes(in.readBytes());
        writeOptional(field.child(1), in);
      } else {
        throw new IllegalArgumentException("A map's key is never null.");
      }
    }
    out.writeArrayEnd();
  }

  private byte[] take() throws IOException {
    out.flush();
    byte[] written = bytes.toByteArray();
    bytes.reset();
    return written;
  }
}
