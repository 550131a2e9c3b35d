/** Background work: named threads, work done ahead of need, and trying again. */
@NullMarked
package io.snapfeed.concurrent;

import org.jspecify.annotations.NullMarked;
