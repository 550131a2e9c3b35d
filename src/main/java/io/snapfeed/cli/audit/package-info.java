/** The commands that read, prove and keep history. */
@NullMarked
package io.snapfeed.cli.audit;

import org.jspecify.annotations.NullMarked;
