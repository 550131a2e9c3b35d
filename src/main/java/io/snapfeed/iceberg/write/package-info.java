/**
 * Writes a new table of one snapshot from files as the log describes them. Iceberg's commits would
 * renumber the files, drop their row ids and merge repeated paths, so this writes the manifests,
 * their list and the metadata directly.
 */
@NullMarked
package io.snapfeed.iceberg.write;

import org.jspecify.annotations.NullMarked;
