/** Flags that many commands share. */
@NullMarked
package io.snapfeed.cli.options;

import org.jspecify.annotations.NullMarked;
