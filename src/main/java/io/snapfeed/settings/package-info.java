/**
 * Reading settings from a file, the environment and flags, and checking them against their
 * declarations. The declarations are in {@code service.settings}.
 */
@NullMarked
package io.snapfeed.settings;

import org.jspecify.annotations.NullMarked;
