package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.iceberg.storage.RangedFile;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps blocks of data files on local disk, for the files of which commit after commit reads a
 * part. Iceberg never changes a file, so no block goes stale. They lie in one file that is unlinked
 * at once, so that even a kill leaves nothing behind. Safe for use by many threads.
 */
public final class BlockCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BlockCache.class);
  private static final int MIN_BLOCK_BYTES = 64 << 10;

  /** Each takes some 150 bytes of heap, so a larger cache has larger blocks. */
  private static final int MAX_BLOCKS = 1 << 16;

  private final Path folder;
  private final int blockBytes;
  private final Cache<Block, Integer> slots;
  private final Deque<Integer> freeSlots = new ArrayDeque<>();

  /** Not a channel, which one reader's interrupt would close for all. */
  private @Nullable RandomAccessFile disk;

  private int usedSlots;
  private boolean isOff;

  private record Block(String location, long fileBytes, long number) {}

  /** It keeps at most so many bytes. */
  public BlockCache(Path folder, long maxBytes) {
    this.folder = folder;
    this.blockBytes = (int) Math.max(MIN_BLOCK_BYTES, maxBytes / MAX_BLOCKS);
    // One slot more is in use until a new block has pushed out an old one.
    long blocks = maxBytes / blockBytes - 1;
    this.isOff = blocks < 1;
    this.slots =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(Math.max(0, blocks))
            .removalListener(
                (@Nullable Block block, @Nullable Integer slot, RemovalCause cause) ->
                    freeSlots.add(requireNonNull(slot)))
            .build();
  }

  /** What it takes on disk. */
  public synchronized long bytes() {
    return (long) usedSlots * blockBytes;
  }

  @Override
  public synchronized void close() {
    isOff = true;
    slots.invalidateAll();
    usedSlots = 0;
    if (disk != null) {
      Closeables.closeQuietly(disk);
    }
  }

  /** Reads a file through the cache. Each run of blocks that it lacks takes one request. */
  BufferedFile.Source around(RangedFile file, BufferedFile.Source storage) {
    return (position, into, offset, count) -> {
      if (isOff()) {
        storage.read(position, into, offset, count);
      } else {
        read(file, storage, new ByteRange(position, position + count), into, offset);
      }
    };
  }

  /** For a file that could not be decoded, and may be repaired. */
  synchronized void forget(String location) {
    slots.asMap().keySet().removeIf(block -> block.location().equals(location));
  }

  private synchronized boolean isOff() {
    return isOff;
  }

  private void read(
      RangedFile file, BufferedFile.Source storage, ByteRange wanted, byte[] into, int offset) {
    for (long at = wanted.start(); at < wanted.end(); ) {
      long first = at / blockBytes;
      int target = offset + (int) (at - wanted.start());
      long end = (first + 1) * blockBytes;
      if (!load(
          block(file, first),
          (int) (at % blockBytes),
          into,
          target,
          (int) (Math.min(end, wanted.end()) - at))) {
        while (end < wanted.end() && !has(block(file, end / blockBytes))) {
          end += blockBytes;
        }
        byte[] run = new byte[(int) (Math.min(end, file.length()) - first * blockBytes)];
        storage.read(first * blockBytes, run, 0, run.length);
        System.arraycopy(
            run, (int) (at % blockBytes), into, target, (int) (Math.min(end, wanted.end()) - at));
        for (int from = 0; from < run.length; from += blockBytes) {
          store(
              block(file, first + from / blockBytes),
              run,
              from,
              Math.min(blockBytes, run.length - from));
        }
      }
      at = end;
    }
  }

  private static Block block(RangedFile file, long number) {
    return new Block(file.location(), file.length(), number);
  }

  private synchronized boolean has(Block block) {
    return slots.asMap().containsKey(block);
  }

  /** False if the block is not there. */
  private synchronized boolean load(Block block, int from, byte[] into, int offset, int count) {
    Integer slot = slots.getIfPresent(block);
    try {
      if (slot != null) {
        requireNonNull(disk).seek((long) slot * blockBytes + from);
        disk.readFully(into, offset, count);
      }
      return slot != null;
    } catch (IOException e) {
      giveUp(e);
      return false;
    }
  }

  private synchronized void store(Block block, byte[] bytes, int offset, int count) {
    if (isOff || has(block)) {
      return;
    }
    try {
      if (disk == null) {
        Path file = Files.createTempFile(folder, "snapfeed-", "");
        disk = new RandomAccessFile(file.toFile(), "rw");
        Files.delete(file);
      }
      int slot = freeSlots.isEmpty() ? usedSlots++ : freeSlots.removeFirst();
      disk.seek((long) slot * blockBytes);
      disk.write(bytes, offset, count);
      slots.put(block, slot);
    } catch (IOException e) {
      giveUp(e);
    }
  }

  /** The spools need the room more. */
  private void giveUp(IOException failure) {
    close();
    LOG.warn(
        "Cannot cache data files in {}: {}. They are fetched each time until the next start. Make"
            + " room there, or lower rows.cache-size.",
        folder,
        SnapfeedException.rootMessage(failure));
  }
}
