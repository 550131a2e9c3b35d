package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.management.ThreadMXBean;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Details;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 10, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamagedRecordTest {
  private static final int MUTATIONS = Integer.getInteger("mutations", 10_000);
  private static final long SEED = Long.getLong("seed", 1);
  private static final List<byte[]> NASTY =
      Stream.concat(
              Stream.of(
                      "feffffff0f",
                      "feffffff07",
                      "fdffffff0f",
                      "ffffffffffffffffff01",
                      "feffffffffffffffff01",
                      "80808080808080808080",
                      "00",
                      "01",
                      "eda080")
                  .map(HexFormat.of()::parseHex),
              Stream.of(
                      "null",
                      "[]",
                      "{}",
                      "[null]",
                      "\"\"",
                      "-1",
                      "1e999",
                      "1.5",
                      "true",
                      "99999999999999999999",
                      "\\ud800")
                  .map(text -> text.getBytes(UTF_8)))
          .toList();

  private final RecordDecoder decoder = new AnyFormatDecoder();

  /** Without a fingerprint, one cut leaves the record that the first release would have written. */
  @ParameterizedTest
  @EnumSource
  void aRecordCutAnywhereIsCorrupt(Encoding encoding) {
    byte[] whole = encoding.encode(SampleRecords.full());
    List<FeedRecord> accepted = new ArrayList<>();
    for (int length = 0; length < whole.length; length++) {
      try {
        accepted.add(decoder.decode(Arrays.copyOf(whole, length)));
      } catch (CorruptLogException expected) {
        // Any other failure ends the test.
      }
    }

    assertThat(accepted)
        .hasSize(encoding == Encoding.CONFLUENT ? 1 : 0)
        .allMatch(record -> record.files().equals(SampleRecords.full().files()));
  }

  /** A changed letter in a path leaves a well-formed record; only the hash chain can tell. */
  @ParameterizedTest
  @EnumSource
  void aMutatedRecordIsCorruptOrWellFormed(Encoding encoding) {
    byte[] whole = encoding.encode(SampleRecords.full());
    decoder.decode(whole);
    Random random = new Random(SEED);
    int corrupt = 0;
    for (int i = 0; i < MUTATIONS; i++) {
      byte[] mutated = whole;
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        mutated = mutate(mutated, random);
      }
      try {
        corrupt += isCorrupt(mutated) ? 1 : 0;
      } catch (RuntimeException | Error e) {
        throw new AssertionError(
            "Seed " + SEED + ", mutation " + i + ": " + HexFormat.of().formatHex(mutated), e);
      }
    }
    assertThat(corrupt).isBetween(MUTATIONS / 2, MUTATIONS - 1);
  }

  @Test
  void everyJsonValueMayBeReplacedByOneOfAnotherKind() throws IOException {
    JsonNode root = Json.MAPPER.readTree(Encoding.JSON.encode(SampleRecords.full()));
    List<JsonNode> others = new ArrayList<>();
    Json.MAPPER
        .readTree(
            "[null, [], {}, [null], [[]], {\"a\": null}, \"\", \"null\", \"x\", -1, 1.5, true]")
        .forEach(others::add);

    assertThat(replaceEach(root, root, others)).isGreaterThan(1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "null", "[]", "7", "{}", "hello", "\0\0\0\0\1", "\0\0\0{"})
  void somebodyElsesValueIsCorrupt(String value) {
    assertThatThrownBy(() -> decoder.decode(value.getBytes(UTF_8)))
        .isInstanceOf(CorruptLogException.class);
  }

  @ParameterizedTest
  @EnumSource
  void aListMayFillTheLargestRecordWithIdsButNotWithSingleBytes(Encoding encoding) {
    byte[] real =
        encoding.encode(withSnapshotIds(KafkaAccess.MAX_RECORD_BYTES / 20, Long.MAX_VALUE));
    byte[] tiny = encoding.encode(withSnapshotIds(1_000_001, 0));

    assertThat(decoder.decode(real).details().snapshotIds())
        .hasSize(KafkaAccess.MAX_RECORD_BYTES / 20);
    assertThatThrownBy(() -> decoder.decode(tiny))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("more than 1000000 values");
  }

  @Test
  void deepNestingIsCorrupt() {
    byte[] nested = ("{\"snapshot\":" + "[".repeat(1_000_000)).getBytes(UTF_8);

    assertThatThrownBy(() -> decoder.decode(nested))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("nesting");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"sequence\":|\"sequenze\":|sequence",
        "\"sort_order\":|\"sort_ordre\":|sort_order",
        "\"data_files\":|\"data_filez\":|data_files",
        "\"record_count\":51|\"record_count\":5.1|VALUE_NUMBER_FLOAT",
        "\"removed\":[|\"added\":[|added twice",
        "\"reset\":|\"followed\":|followed twice",
      })
  void theMessageSaysWhatIsWrong(String right, String wrong, String expected) {
    String text =
        new String(Encoding.JSON.encode(SampleRecords.full()), UTF_8).replace(right, wrong);

    assertThatThrownBy(() -> decoder.decode(text.getBytes(UTF_8)))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining(expected);
  }

  @Test
  void bytesAfterASingleObjectOfThisReleaseAreCorrupt() {
    byte[] whole = Encoding.SINGLE_OBJECT.encode(SampleRecords.full());

    assertThatThrownBy(() -> decoder.decode(Arrays.copyOf(whole, whole.length + 2)))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("2 bytes after");
  }

  @Test
  void aDamagedFingerprintIsCorrupt() {
    byte[] damaged = Encoding.SINGLE_OBJECT.encode(SampleRecords.full());
    damaged[5] ^= 1;

    assertThatThrownBy(() -> decoder.decode(damaged))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("was not written with that schema");
  }

  private static FeedRecord withSnapshotIds(int count, long id) {
    FeedRecord record = SampleRecords.sparse();
    return new FeedRecord(
        "t",
        1,
        null,
        record.envelope(),
        record.part(),
        Details.NONE.withSnapshotIds(Collections.nCopies(count, id)),
        null,
        record.files(),
        null);
  }

  private int replaceEach(JsonNode root, JsonNode parent, List<JsonNode> others) {
    int corrupt = 0;
    for (Map.Entry<String, JsonNode> field : List.copyOf(parent.properties())) {
      JsonNode original = field.getValue();
      for (JsonNode other : others) {
        field.setValue(other);
        corrupt += isCorrupt(Json.write(root)) ? 1 : 0;
      }
      field.setValue(original);
    }
    for (JsonNode child : parent) {
      corrupt += replaceEach(root, child, others);
    }
    return corrupt;
  }

  /**
   * Fails unless the bytes are refused cheaply, or give a record with a value wherever the schema
   * needs one.
   */
  private boolean isCorrupt(byte[] value) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long allocated = threads.getCurrentThreadAllocatedBytes();
    try {
      FeedRecord record = decoder.decode(value);
      assertThat(decoder.decode(Encoding.SINGLE_OBJECT.encode(record)).sequence())
          .isEqualTo(record.sequence());
      return false;
    } catch (CorruptLogException e) {
      return true;
    } catch (ActionRequiredException e) {
      // Damage that raises the format version cannot be told from a later format.
      assertThat(e).hasMessageMatching("The record has format_version \\d+, .*");
      return true;
    } finally {
      assertThat(threads.getCurrentThreadAllocatedBytes() - allocated).isLessThan(64 << 20);
    }
  }

  private static byte[] mutate(byte[] bytes, Random random) {
    int at = random.nextInt(bytes.length);
    int span = Math.min(bytes.length - at, 1 + random.nextInt(12));
    byte[] nasty = NASTY.get(random.nextInt(NASTY.size()));
    return switch (random.nextInt(6)) {
      case 0 -> splice(bytes, at, 1, (byte) (bytes[at] ^ (1 << random.nextInt(8))));
      case 1 -> splice(bytes, at, 1, (byte) random.nextInt());
      case 2 -> splice(bytes, at, span);
      case 3 ->
          splice(bytes, random.nextInt(bytes.length), 0, Arrays.copyOfRange(bytes, at, at + span));
      case 4 -> splice(bytes, at, 1, nasty);
      default -> splice(bytes, at, span, nasty);
    };
  }

  private static byte[] splice(byte[] bytes, int at, int removed, byte... inserted) {
    return ByteBuffer.allocate(bytes.length - removed + inserted.length)
        .put(bytes, 0, at)
        .put(inserted)
        .put(bytes, at + removed, bytes.length - at - removed)
        .array();
  }
}
