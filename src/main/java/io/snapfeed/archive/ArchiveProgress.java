package io.snapfeed.archive;

import io.snapfeed.log.ChainHead;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far the log has been followed.
 *
 * @param tables each table's last record, by name
 * @param offsets where to go on reading, by partition id
 */
public record ArchiveProgress(Map<String, ChainHead> tables, Map<String, Long> offsets) {
  static final ArchiveProgress NONE = new ArchiveProgress(Map.of(), Map.of());

  /** The most that a document which lists every table may take: room for about a million. */
  static final int MAX_BYTES = 256 << 20;

  public ArchiveProgress {
    tables = Collections.unmodifiableMap(new TreeMap<>(tables));
    offsets = Collections.unmodifiableMap(new TreeMap<>(offsets));
  }
}
