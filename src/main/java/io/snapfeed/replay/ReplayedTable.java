package io.snapfeed.replay;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Totals;
import java.util.List;

/**
 * A table at one point.
 *
 * @param files the live data and delete files, ordered by path and offset. The list makes each file
 *     when asked for it, so page through it and do not copy it
 */
public record ReplayedTable(ResolvedPoint position, Totals totals, List<ContentFile> files) {}
