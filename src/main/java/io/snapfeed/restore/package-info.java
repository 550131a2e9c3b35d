/**
 * Makes a real Iceberg table of one point of the log. It needs the log and the data files, and
 * nothing of the table's own metadata. {@link io.snapfeed.restore.Restorer} is the way in.
 */
@NullMarked
package io.snapfeed.restore;

import org.jspecify.annotations.NullMarked;
