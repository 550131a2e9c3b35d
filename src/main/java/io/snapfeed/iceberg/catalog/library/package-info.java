/**
 * Tables through Iceberg's own clients: plug-in catalogs, tags, and listings that share no code
 * with the feed's and so are worth comparing the log with.
 */
@NullMarked
package io.snapfeed.iceberg.catalog.library;

import org.jspecify.annotations.NullMarked;
