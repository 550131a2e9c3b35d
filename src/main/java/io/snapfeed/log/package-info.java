/**
 * What every reader of the log needs, once: the chain check, and the rules that fold refs and
 * files. Nothing here uses a clock, a thread or I/O.
 *
 * <p><b>Internal.</b> It is in the client jar because the client uses it, and may change in any
 * release.
 */
@NullMarked
package io.snapfeed.log;

import org.jspecify.annotations.NullMarked;
