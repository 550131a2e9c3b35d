/** Catalogs that store only where each table's current metadata file is. */
@NullMarked
package io.snapfeed.iceberg.catalog.pointer;

import org.jspecify.annotations.NullMarked;
