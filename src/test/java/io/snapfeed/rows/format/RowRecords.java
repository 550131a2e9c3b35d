package io.snapfeed.rows.format;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/** Opens this package's encoders and its Avro reader to the fuzzer. */
public final class RowRecords {
  private static final List<TypeSample> SAMPLES = TypeSample.all().toList();

  /** It has a column for each sample. */
  private static final RowField ROW =
      RowField.row(
          IntStream.range(0, SAMPLES.size())
              .mapToObj(i -> named("v" + i, SAMPLES.get(i).field()))
              .toList());

  private static final Schema SCHEMA =
      AvroRowSchemas.envelope(TypeSample.TOPIC, EnvelopeTypes.envelope(ROW));

  private RowRecords() {}

  /** An update of each type's sample. */
  public static List<byte[]> updates(RowFormat format) {
    return SAMPLES.stream()
        .map(
            sample ->
                format
                    .encoder(TypeSample.TOPIC, sample.row(), null, TypeSample.SOURCE)
                    .value(sample.update(), 1, 0))
        .toList();
  }

  /** An insert of all samples in Avro, without the frame that names its schema. */
  public static byte[] avroInsert() {
    Map<String, Object> values = new HashMap<>();
    IntStream.range(0, SAMPLES.size()).forEach(i -> values.put("v" + i, SAMPLES.get(i).value()));
    return new AvroEnvelope(new AvroEnvelope.Framed(ROW, new byte[0]), null, TypeSample.SOURCE)
        .value(RowChange.between(null, TypeSample.encode(ROW, values)), 1, 0);
  }

  /** Refuses on any exception, as {@link RegistryJson} does. A hang or a full heap is the risk. */
  public static byte[] avroAsJson(byte[] stored) {
    try {
      return AvroRowJson.of(SCHEMA, stored, 0);
    } catch (IOException | RuntimeException e) {
      throw new CorruptLogException("The row change is damaged.", e);
    }
  }

  private static RowField named(String name, RowField field) {
    return new RowField(
        field.id(),
        name,
        field.kind(),
        field.precision(),
        field.scale(),
        false,
        null,
        field.children());
  }
}
