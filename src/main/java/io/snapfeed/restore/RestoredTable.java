package io.snapfeed.restore;

import io.snapfeed.event.Totals;
import java.util.List;

/**
 * A table that has been written.
 *
 * @param totals of its files, as they were logged
 * @param lost the files that are missing, and the data files that those might hide rows of
 * @param isPartial whether it lost files, or its source is a partial restore
 * @param filesWithoutBounds the data files that no query can skip by their columns
 * @param propertiesLeftOut the source's that are redacted in the log, or point at the source
 */
public record RestoredTable(
    String location,
    String metadataLocation,
    Totals totals,
    Totals lost,
    boolean isPartial,
    long filesWithoutBounds,
    boolean hasEqualityDeletes,
    List<String> propertiesLeftOut) {}
