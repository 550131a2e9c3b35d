/** The one pool from which all work of a process takes its heap, and spools for the rest. */
@NullMarked
package io.snapfeed.memory;

import org.jspecify.annotations.NullMarked;
