package io.snapfeed.value;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.Json;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The shortcuts of the JSON writer spell what the JDK and Jackson do. */
class RowJsonTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @EnumSource(
      names = {
        "DECIMAL",
        "DATE",
        "TIMESTAMP",
        "TIMESTAMPTZ",
        "TIMESTAMP_NS",
        "TIMESTAMPTZ_NS",
        "STRING"
      })
  void anyValueIsTheStringOfItsText(ValueKind kind) throws IOException {
    for (int round = 0; round < 20_000; round++) {
      RowField field = new RowField(1, "a", kind, 38, random.nextInt(12), false, null, List.of());
      byte[] value = valueOf(kind);
      String text = RowText.of(field, new RowReader(value));

      assertThat(new RowJson(field).text(new RowReader(value)))
          .isEqualTo(Json.MAPPER.writeValueAsString(text));
    }
  }

  private byte[] valueOf(ValueKind kind) {
    RowWriter out = new RowWriter();
    long number = random.nextLong() >> random.nextInt(Long.SIZE);
    long rounded = number - number % (long) Math.pow(10, random.nextInt(10));
    switch (kind) {
      case DECIMAL -> out.writeUnscaled(number);
      case DATE -> out.writeInt((int) number);
      case STRING -> {
        StringBuilder text = new StringBuilder("x".repeat(random.nextInt(20)));
        text.insert(
            random.nextInt(text.length() + 1),
            Character.toString(random.nextInt(20) == 0 ? 0x1F600 : random.nextInt(0x180)));
        out.writeString(text.toString());
      }
      default -> out.writeLong(rounded);
    }
    return out.take();
  }
}
