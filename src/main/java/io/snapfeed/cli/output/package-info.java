/** Printing results for people and for scripts. */
@NullMarked
package io.snapfeed.cli.output;

import org.jspecify.annotations.NullMarked;
