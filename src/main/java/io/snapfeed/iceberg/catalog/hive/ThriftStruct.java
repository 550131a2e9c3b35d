package io.snapfeed.iceberg.catalog.hive;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TField;
import org.apache.thrift.protocol.TList;
import org.apache.thrift.protocol.TMap;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TStruct;
import org.apache.thrift.protocol.TType;

/**
 * A Thrift struct by its field ids, in place of Hive's generated classes and the Hadoop that they
 * bring. It holds strings, structs, and lists and maps of those; a field of any other type is
 * skipped.
 */
record ThriftStruct(Map<Integer, Object> fields) {
  private static final int MAX_DEPTH = 16;

  static ThriftStruct read(TProtocol in) throws TException {
    return readStruct(in, 0);
  }

  boolean has(int id) {
    return fields.containsKey(id);
  }

  String text(int id) {
    return fields.get(id) instanceof String text ? text : "";
  }

  ThriftStruct struct(int id) {
    return fields.get(id) instanceof ThriftStruct struct ? struct : new ThriftStruct(Map.of());
  }

  <T> List<T> list(int id, Class<T> type) {
    return fields.get(id) instanceof List<?> list
        ? list.stream().filter(type::isInstance).map(type::cast).toList()
        : List.of();
  }

  Map<String, String> texts(int id) {
    Map<String, String> texts = new HashMap<>();
    if (fields.get(id) instanceof Map<?, ?> map) {
      map.forEach((key, value) -> texts.put(key.toString(), value.toString()));
    }
    return texts;
  }

  /** Writes integers too. An empty list is written as one of structs. */
  void write(TProtocol out) throws TException {
    out.writeStructBegin(new TStruct());
    for (Map.Entry<Integer, Object> field : new TreeMap<>(fields).entrySet()) {
      out.writeFieldBegin(new TField("", typeOf(field.getValue()), field.getKey().shortValue()));
      writeValue(out, field.getValue());
      out.writeFieldEnd();
    }
    out.writeFieldStop();
    out.writeStructEnd();
  }

  private static ThriftStruct readStruct(TProtocol in, int depth) throws TException {
    Map<Integer, Object> fields = new HashMap<>();
    in.readStructBegin();
    for (TField field = in.readFieldBegin();
        field.type != TType.STOP;
        field = in.readFieldBegin()) {
      fields.put((int) field.id, readValue(in, field.type, depth + 1));
      in.readFieldEnd();
    }
    in.readStructEnd();
    return new ThriftStruct(fields);
  }

  private static Object readValue(TProtocol in, byte type, int depth) throws TException {
    if (depth > MAX_DEPTH) {
      throw new TException("the answer is nested too deeply");
    } else if (type == TType.STRING) {
      return in.readString();
    } else if (type == TType.STRUCT) {
      return readStruct(in, depth);
    } else if (type == TType.LIST) {
      TList header = in.readListBegin();
      List<Object> list = new ArrayList<>();
      for (int i = 0; i < header.size; i++) {
        list.add(readValue(in, header.elemType, depth + 1));
      }
      in.readListEnd();
      return list;
    } else if (type == TType.MAP) {
      TMap header = in.readMapBegin();
      Map<Object, Object> map = new HashMap<>();
      for (int i = 0; i < header.size; i++) {
        map.put(
            readValue(in, header.keyType, depth + 1), readValue(in, header.valueType, depth + 1));
      }
      in.readMapEnd();
      return map;
    }
    TProtocolUtil.skip(in, type, MAX_DEPTH);
    return Optional.empty();
  }

  private static void writeValue(TProtocol out, Object value) throws TException {
    if (value instanceof String text) {
      out.writeString(text);
    } else if (value instanceof Integer number) {
      out.writeI32(number);
    } else if (value instanceof List<?> list) {
      out.writeListBegin(
          new TList(list.isEmpty() ? TType.STRUCT : typeOf(list.get(0)), list.size()));
      for (Object element : list) {
        writeValue(out, element);
      }
      out.writeListEnd();
    } else if (value instanceof Map<?, ?> map) {
      out.writeMapBegin(new TMap(TType.STRING, TType.STRING, map.size()));
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeString(entry.getKey().toString());
        out.writeString(entry.getValue().toString());
      }
      out.writeMapEnd();
    } else {
      ((ThriftStruct) value).write(out);
    }
  }

  private static byte typeOf(Object value) {
    if (value instanceof String) {
      return TType.STRING;
    } else if (value instanceof Integer) {
      return TType.I32;
    } else if (value instanceof List) {
      return TType.LIST;
    }
    return value instanceof Map ? TType.MAP : TType.STRUCT;
  }
}
