package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Turns one file's values into those of a wanted type. Fields go by id, and are widened where their
 * column was. One that the file lacks comes from its partition, then from the name mapping, then
 * from its initial default, and is otherwise null.
 */
final class ValueEncoders {
  private final String location;
  private final Map<Integer, @Nullable String> identityValues;
  private final boolean hasOwnIds;
  private final Set<Integer> unsignedIds;
  private final List<String> sources = new ArrayList<>();

  interface Encoder {
    void write(@Nullable Object value, RowWriter out);
  }

  /** How one field of a struct is written, from the file's field at an index or from none. */
  record Bound(int index, Encoder encoder) {
    boolean isInFile() {
      return index >= 0;
    }
  }

  ValueEncoders(String location, Map<Integer, @Nullable String> identityValues, FileColumns file) {
    this.location = location;
    this.identityValues = identityValues;
    this.hasOwnIds = file.hasOwnIds();
    this.unsignedIds = file.unsignedIds();
  }

  /** Binds the fields of a wanted struct to those that the file has at a path. */
  Bound[] bind(RowField struct, List<Types.NestedField> written, String path) {
    Map<Integer, Integer> indexes = new HashMap<>();
    written.forEach(field -> indexes.put(field.fieldId(), indexes.size()));
    List<Bound> bound = new ArrayList<>();
    for (RowField field : struct.children()) {
      Integer index = indexes.get(field.id());
      if (identityValues.containsKey(field.id()) && (index == null || !hasOwnIds)) {
        bound.add(constant(TextValues.ofPartition(field, identityValues.get(field.id()))));
      } else if (index == null) {
        bound.add(constant(TextValues.ofDefault(field)));
      } else {
        String inner = path + "/" + written.get(index).name();
        sources.add(inner);
        bound.add(new Bound(index, encoder(field, written.get(index).type(), inner)));
      }
    }
    return bound.toArray(Bound[]::new);
  }

  /** What {@link #bind} has chosen so far. */
  List<String> sources() {
    return sources;
  }

  private Bound constant(byte[] encoded) {
    sources.add(HexFormat.of().formatHex(encoded));
    return new Bound(-1, (absent, out) -> out.append(encoded));
  }

  private Encoder encoder(RowField field, Type written, String path) {
    Encoder present = encoderOfPresent(field, written, path);
    return (value, out) -> {
      if (value == null) {
        out.writeNull();
      } else {
        present.write(value, out);
      }
    };
  }

  private Encoder encoderOfPresent(RowField field, Type written, String path) {
    if (field.kind() == ValueKind.STRUCT && written.isStructType()) {
      return struct(bind(field, written.asStructType().fields(), path));
    } else if (field.kind() == ValueKind.LIST && written.isListType()) {
      return list(encoder(field.child(0), written.asListType().elementType(), path));
    } else if (field.kind() == ValueKind.MAP && written.isMapType()) {
      return map(
          encoder(field.child(0), written.asMapType().keyType(), path),
          encoder(field.child(1), written.asMapType().valueType(), path));
    }
    Encoder signed = plain(field, written);
    return unsignedIds.contains(field.id()) ? unsigned(field, signed) : signed;
  }

  private Encoder unsigned(RowField field, Encoder signed) {
    return (value, out) -> {
      Number number = (Number) requireNonNull(value);
      if (number.longValue() >= 0) {
        signed.write(value, out);
      } else if (number instanceof Integer && field.kind() == ValueKind.LONG) {
        out.writeLong(Integer.toUnsignedLong(number.intValue()));
      } else {
        throw DecodeFailures.corrupt(
            location,
            "its column %s holds an unsigned number that is too large for the table's %s"
                .formatted(field.name(), field.kind()));
      }
    };
  }

  private Encoder plain(RowField field, Type written) {
    return (value, out) -> {
      if (!GenericValues.write(field, requireNonNull(value), out)) {
        throw DecodeFailures.corrupt(
            location,
            "its column %s holds a %s, which the table's %s cannot hold"
                .formatted(field.name(), written, field.kind()));
      }
    };
  }

  private static Encoder struct(Bound[] fields) {
    return (value, out) -> {
      StructLike struct = (StructLike) requireNonNull(value);
      out.beginStruct();
      for (Bound field : fields) {
        field.encoder.write(field.isInFile() ? struct.get(field.index, Object.class) : null, out);
      }
    };
  }

  private static Encoder list(Encoder elements) {
    return (value, out) -> {
      Collection<?> list = (Collection<?>) requireNonNull(value);
      out.beginCollection(list.size());
      list.forEach(element -> elements.write(element, out));
    };
  }

  private static Encoder map(Encoder keys, Encoder values) {
    RowWriter buffer = new RowWriter();
    return (value, out) -> {
      List<byte[]> entries = new ArrayList<>();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) requireNonNull(value)).entrySet()) {
        keys.write(entry.getKey(), buffer);
        values.write(entry.getValue(), buffer);
        entries.add(buffer.take());
      }
      out.writeMap(entries);
    };
  }
}
