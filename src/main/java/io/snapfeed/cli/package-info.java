/** The commands. They parse their arguments, call {@code service}, and print. */
@NullMarked
package io.snapfeed.cli;

import org.jspecify.annotations.NullMarked;
