/** Debezium's envelope around a row change, in each {@code rows.format}. */
@NullMarked
package io.snapfeed.rows.format;

import org.jspecify.annotations.NullMarked;
