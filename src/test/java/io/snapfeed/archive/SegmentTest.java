package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.testing.log.SyntheticTable;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class SegmentTest {
  private static final String LOCATION = "/archive/1.zst";
  private static final String HEADER =
      "{\"format_version\":1,\"table\":\"t\",\"first_sequence\":1,\"records\":%d}\n";

  private final List<byte[]> values = SyntheticTable.ofCommits("t", 2).values();
  private final byte[] stored = new Segment("t", 1, values).toBytes();

  @Test
  void theDocumentedLayoutIsRead() {
    Segment segment =
        Segment.parse(
            Zstd.compress((HEADER.formatted(2) + "3\na\nb\n0\n\n").getBytes(UTF_8)), LOCATION);

    assertThat(segment.values()).containsExactly("a\nb".getBytes(UTF_8), new byte[0]);
  }

  @Test
  void aSegmentCutAnywhereIsRefusedByName() {
    for (int length = 0; length < stored.length; length++) {
      assertCorrupt(Arrays.copyOf(stored, length), "");
    }
  }

  @Test
  void noFlippedBitYieldsOtherRecords() {
    int refused = 0;
    for (int bit = 0; bit < stored.length * 8; bit += 3) {
      byte[] damaged = stored.clone();
      damaged[bit / 8] ^= (byte) (1 << (bit % 8));
      try {
        assertThat(Segment.parse(damaged, LOCATION).values()).containsExactlyElementsOf(values);
      } catch (SnapfeedException e) {
        assertThat(e).hasMessageStartingWith(LOCATION);
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(stored.length * 2);
  }

  @Test
  void sizesPastTheLimitsAreRefusedBeforeMemoryIsTaken() {
    assertCorrupt(compress(HEADER.formatted(1) + "999999999\n"), "limit of 33554432 bytes");
    assertCorrupt(compress(HEADER.formatted(Integer.MAX_VALUE)), "from 1 to 262144 records");
    assertCorrupt(compress(" ".repeat(1 << 20)), "limit of 65536 bytes");
    assertCorrupt(
        new Segment("t", 1, Collections.nCopies(65, new byte[1 << 20])).toBytes(),
        "limit of 67108864 bytes");
    assertCorrupt(compress(HEADER.formatted(1) + "-1\n"), "not a number");
    assertCorrupt(compress(HEADER.formatted(1) + "1\na\nmore"), "follows its last record");
    assertCorrupt(compress("null\n"), "header");
  }

  private static byte[] compress(String text) {
    return Zstd.compress(text.getBytes(UTF_8));
  }

  private static void assertCorrupt(byte[] bytes, String why) {
    assertThatThrownBy(() -> Segment.parse(bytes, LOCATION))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageStartingWith(LOCATION + " is corrupt")
        .hasMessageContaining(why);
  }
}
