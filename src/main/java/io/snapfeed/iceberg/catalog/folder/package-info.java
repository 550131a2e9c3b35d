/** Tables that are found by their folders: locations and Hadoop catalogs. */
@NullMarked
package io.snapfeed.iceberg.catalog.folder;

import org.jspecify.annotations.NullMarked;
