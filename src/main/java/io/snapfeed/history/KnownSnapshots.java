package io.snapfeed.history;

import io.snapfeed.event.SnapshotInfo;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots that the log has accounted for and that the table's metadata still holds. They are
 * kept in immutable chunks, so that a commit copies and stores one chunk however long the history
 * is.
 */
public final class KnownSnapshots {
  public static final KnownSnapshots NONE = new KnownSnapshots(List.of());

  private static final int CHUNK_ENTRIES = 128;
  private static final int ENTRY_BYTES = Long.BYTES + Integer.BYTES;

  /** The fingerprint of a snapshot whose manifest list the log never named. */
  private static final int ANY = 0;

  private final List<Chunk> chunks;

  /** An id, with a fingerprint of its manifest list, because some writers reuse ids. */
  public record Entry(long id, int fingerprint) {
    /** Stands for whichever snapshot has the id. */
    public static Entry any(long id) {
      return new Entry(id, ANY);
    }

    boolean is(SnapshotInfo snapshot) {
      return id == snapshot.snapshotId()
          && (fingerprint == ANY || fingerprint == fingerprintOf(snapshot.manifestList()));
    }
  }

  /**
   * Packed entries.
   *
   * @param number unique among a table's chunks, and rising with their age
   */
  public record Chunk(long number, ByteBuffer entries) {
    int size() {
      return entries.limit() / ENTRY_BYTES;
    }

    long id(int index) {
      return entries.getLong(index * ENTRY_BYTES);
    }

    int fingerprint(int index) {
      return entries.getInt(index * ENTRY_BYTES + Long.BYTES);
    }
  }

  public KnownSnapshots(List<Chunk> chunks) {
    this.chunks = chunks;
  }

  /** Oldest first. A chunk that a change did not touch stays the same object. */
  public List<Chunk> chunks() {
    return chunks;
  }

  public int size() {
    return chunks.stream().mapToInt(Chunk::size).sum();
  }

  public List<Long> ids() {
    return List.copyOf(index().fingerprints.keySet());
  }

  /** Builds a table for many look-ups. */
  Index index() {
    Map<Long, Integer> fingerprints = new LinkedHashMap<>();
    for (Chunk chunk : chunks) {
      for (int i = 0; i < chunk.size(); i++) {
        fingerprints.put(chunk.id(i), chunk.fingerprint(i));
      }
    }
    return new Index(fingerprints);
  }

  /** How many of the version's snapshots are known. */
  public long countIn(TableVersion version) {
    return version.snapshots().values().stream().filter(index()::has).count();
  }

  record Index(Map<Long, Integer> fingerprints) {
    boolean hasId(long id) {
      return fingerprints.containsKey(id);
    }

    boolean has(SnapshotInfo snapshot) {
      return hasId(snapshot.snapshotId()) && entry(snapshot.snapshotId()).is(snapshot);
    }

    Entry entry(long id) {
      return new Entry(id, fingerprints.getOrDefault(id, ANY));
    }
  }

  /** Searches from the newest, which is where refs nearly always point. */
  boolean hasId(long id) {
    for (int c = chunks.size() - 1; c >= 0; c--) {
      Chunk chunk = chunks.get(c);
      for (int i = 0; i < chunk.size(); i++) {
        if (chunk.id(i) == id) {
          return true;
        }
      }
    }
    return false;
  }

  KnownSnapshots plus(SnapshotInfo snapshot) {
    return plus(List.of(snapshot.snapshotId()), fingerprintOf(snapshot.manifestList()));
  }

  KnownSnapshots plus(List<Long> ids) {
    return plus(ids, ANY);
  }

  /** Gives the ids that were known without a fingerprint the one that they have among these. */
  KnownSnapshots identifiedBy(Map<Long, SnapshotInfo> snapshots) {
    return new KnownSnapshots(chunks.stream().map(chunk -> identified(chunk, snapshots)).toList());
  }

  private static Chunk identified(Chunk chunk, Map<Long, SnapshotInfo> snapshots) {
    ByteBuffer changed = null;
    for (int i = 0; i < chunk.size(); i++) {
      SnapshotInfo snapshot = chunk.fingerprint(i) == ANY ? snapshots.get(chunk.id(i)) : null;
      if (snapshot != null && snapshot.manifestList() != null) {
        changed = changed != null ? changed : ByteBuffer.wrap(chunk.entries().array().clone());
        changed.putInt(i * ENTRY_BYTES + Long.BYTES, fingerprintOf(snapshot.manifestList()));
      }
    }
    return changed == null ? chunk : new Chunk(chunk.number(), changed);
  }

  KnownSnapshots minus(Set<Long> ids) {
    List<Chunk> remaining = new ArrayList<>();
    for (Chunk chunk : chunks) {
      ByteBuffer kept = ByteBuffer.allocate(chunk.entries().limit());
      for (int i = 0; i < chunk.size(); i++) {
        if (!ids.contains(chunk.id(i))) {
          kept.putLong(chunk.id(i)).putInt(chunk.fingerprint(i));
        }
      }
      if (!kept.hasRemaining()) {
        remaining.add(chunk);
      } else if (kept.position() > 0) {
        remaining.add(
            new Chunk(
                chunk.number(), ByteBuffer.wrap(Arrays.copyOf(kept.array(), kept.position()))));
      }
    }
    return new KnownSnapshots(remaining);
  }

  private KnownSnapshots plus(List<Long> ids, int fingerprint) {
    List<Chunk> grown = new ArrayList<>(chunks);
    for (int next = 0; next < ids.size(); ) {
      Chunk last = grown.isEmpty() ? null : grown.get(grown.size() - 1);
      Chunk open =
          last != null && last.size() < CHUNK_ENTRIES
              ? grown.remove(grown.size() - 1)
              : new Chunk(last == null ? 0 : last.number() + 1, ByteBuffer.allocate(0));
      int size = Math.min(CHUNK_ENTRIES, open.size() + ids.size() - next);
      ByteBuffer entries = ByteBuffer.allocate(size * ENTRY_BYTES).put(open.entries().duplicate());
      while (entries.hasRemaining()) {
        entries.putLong(ids.get(next++)).putInt(fingerprint);
      }
      grown.add(new Chunk(open.number(), entries.flip()));
    }
    return new KnownSnapshots(grown);
  }

  /** Of the file's name alone, so that moving a table does not make its snapshots new. */
  private static int fingerprintOf(@Nullable String manifestList) {
    if (manifestList == null) {
      return ANY;
    }
    int hash = 0;
    for (int i = manifestList.lastIndexOf('/') + 1; i < manifestList.length(); i++) {
      hash = 31 * hash + manifestList.charAt(i);
    }
    return hash;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KnownSnapshots known && chunks.equals(known.chunks);
  }

  @Override
  public int hashCode() {
    return chunks.hashCode();
  }
}
