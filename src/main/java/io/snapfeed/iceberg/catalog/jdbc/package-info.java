/** Iceberg's JDBC catalog. */
@NullMarked
package io.snapfeed.iceberg.catalog.jdbc;

import org.jspecify.annotations.NullMarked;
