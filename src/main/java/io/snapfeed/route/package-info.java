/** Copies some tables' records to topics of their own, to which Kafka can grant separate rights. */
@NullMarked
package io.snapfeed.route;

import org.jspecify.annotations.NullMarked;
