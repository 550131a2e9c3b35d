/** Wiring the log's copies for replay, archiving and verification. */
@NullMarked
package io.snapfeed.service.audit;

import org.jspecify.annotations.NullMarked;
