/** The Hive metastore, without Hive's client. */
@NullMarked
package io.snapfeed.iceberg.catalog.hive;

import org.jspecify.annotations.NullMarked;
