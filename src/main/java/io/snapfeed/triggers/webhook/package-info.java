/** Delivers triggers and alerts over HTTP: at least once, and in order for each table. */
@NullMarked
package io.snapfeed.triggers.webhook;

import org.jspecify.annotations.NullMarked;
