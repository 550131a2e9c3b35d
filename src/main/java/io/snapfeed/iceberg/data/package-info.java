/**
 * Reading the rows of data and delete files, in Parquet, ORC and Avro. Iceberg's readers decode
 * each file in the schema that it was written with; {@code ValueEncoders} then makes of that the
 * row that the table shows now.
 */
@NullMarked
package io.snapfeed.iceberg.data;

import org.jspecify.annotations.NullMarked;
