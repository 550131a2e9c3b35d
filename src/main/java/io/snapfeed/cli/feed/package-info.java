/** The commands that run the feed or print its records. */
@NullMarked
package io.snapfeed.cli.feed;

import org.jspecify.annotations.NullMarked;
