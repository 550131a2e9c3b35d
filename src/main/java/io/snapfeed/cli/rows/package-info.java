/** The commands that print row changes, or publish them apart from the feed. */
@NullMarked
package io.snapfeed.cli.rows;

import org.jspecify.annotations.NullMarked;
