/**
 * Rows as bytes: their types, one canonical encoding in which equal rows have equal bytes, and how
 * values are spelled for people and in JSON. It knows neither Iceberg's library nor Kafka.
 */
@NullMarked
package io.snapfeed.value;

import org.jspecify.annotations.NullMarked;
