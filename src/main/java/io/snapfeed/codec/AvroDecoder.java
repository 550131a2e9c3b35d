package io.snapfeed.codec;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import java.io.EOFException;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Reads Avro records of any release, by the rule in {@link AvroSchema}. */
final class AvroDecoder {
  private AvroDecoder() {}

  static FeedRecord decode(byte[] value, SchemaId writer) {
    BoundedDecoder in = new BoundedDecoder(value, writer.framing().length());
    try {
      ValueBudget budget = new ValueBudget();
      ObjectNode fields = Json.MAPPER.createObjectNode();
      Map<String, List<ContentFile>> lists = new HashMap<>();
      Optional<Schema> known = AvroSchema.known(writer);
      for (Schema.Field field : known.orElse(AvroSchema.parsed()).getFields()) {
        // A registry's id does not tell which release wrote the record, but its length does.
        if (writer.framing() == SchemaId.Framing.CONFLUENT
            && in.remaining() == 0
            && AvroSchema.mayEndAfter(field.pos())) {
          break;
        }
        switch (field.name()) {
          case "added", "removed", "updated" -> lists.put(field.name(), FileAvro.readList(in));
          default ->
              RecordFields.put(fields, field.name(), AvroTrees.read(field.schema(), in, budget));
        }
      }
      checkEnd(writer, known.isPresent(), in.remaining());
      return RecordFields.read(fields, lists);
    } catch (EOFException e) {
      throw new CorruptLogException("The record is cut short, or is not one of the feed's.", e);
    } catch (IOException | AvroRuntimeException | UnsupportedOperationException e) {
      // Avro reports a count past its own limits with the last of these.
      throw RecordFields.malformed(e);
    }
  }

  /** Only a later release's record has bytes left over. A registry's id cannot tell which it is. */
  private static void checkEnd(SchemaId writer, boolean isKnown, int leftOver) {
    if (isKnown && leftOver > 0) {
      throw new CorruptLogException("The record has " + leftOver + " bytes after its last field.");
    }
    if (!isKnown && leftOver == 0 && writer.framing() == SchemaId.Framing.SINGLE_OBJECT) {
      throw new CorruptLogException(
          "The record names the schema " + writer + ", but was not written with that schema.");
    }
  }
}
