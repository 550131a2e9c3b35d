package io.snapfeed.iceberg.data;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.iceberg.storage.RangedFile;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockCacheTest {
  private static final int FILE_BYTES = 1_000_003;

  @TempDir Path folder;
  private final byte[] content = new byte[FILE_BYTES];
  private final AtomicLong fetched = new AtomicLong();

  @BeforeEach
  void fillFile() {
    new Random(1).nextBytes(content);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 200_000, 2 << 20})
  void anyReadGivesTheFilesBytesWithinTheSize(int maxBytes) {
    try (BlockCache cache = new BlockCache(folder, maxBytes)) {
      IntStream.range(0, 400)
          .parallel()
          .forEach(
              seed -> {
                SplittableRandom random = new SplittableRandom(seed);
                int from = random.nextInt(FILE_BYTES);
                assertRead(cache, from, Math.min(FILE_BYTES, from + 1 + random.nextInt(300_000)));
              });

      assertThat(cache.bytes()).isBetween(maxBytes / 4L, (long) maxBytes);
      assertThat(folder).isEmptyDirectory();
    }
  }

  @Test
  void aBlockIsFetchedOnceUntilItsFileIsForgotten() {
    try (BlockCache cache = new BlockCache(folder, 2 << 20)) {
      assertRead(cache, 300_000, 400_000);
      assertRead(cache, 0, FILE_BYTES);
      assertRead(cache, 5, FILE_BYTES - 5);
      assertThat(fetched).hasValue(FILE_BYTES);

      content[7]++;
      cache.forget("file");
      assertRead(cache, 0, 10);
    }
  }

  @Test
  void aDiskThatTakesNothingOnlyCostsRequests() {
    try (BlockCache cache = new BlockCache(folder.resolve("absent"), 2 << 20)) {
      assertRead(cache, 0, FILE_BYTES);
      assertRead(cache, 10, 20);

      assertThat(fetched).hasValue(FILE_BYTES + 10);
      assertThat(cache.bytes()).isZero();
    }
  }

  private void assertRead(BlockCache cache, int from, int to) {
    BufferedFile.Source storage =
        (position, into, offset, count) -> {
          System.arraycopy(content, (int) position, into, offset, count);
          fetched.addAndGet(count);
        };
    byte[] read = new byte[3 + to - from];
    cache.around(new RangedFile(null, "file", FILE_BYTES), storage).read(from, read, 3, to - from);
    assertThat(Arrays.equals(read, 3, read.length, content, from, to)).isTrue();
  }
}
