/**
 * Acting on commits. This package decides, from events alone, which commits are triggers, how
 * healthy a table's data is and which alerts fire. {@code stage} publishes that, and {@code
 * webhook} delivers it over HTTP.
 */
@NullMarked
package io.snapfeed.triggers;

import org.jspecify.annotations.NullMarked;
