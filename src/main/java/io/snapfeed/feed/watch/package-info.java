/** Finding tables, and deciding when and on which thread each is polled. */
@NullMarked
package io.snapfeed.feed.watch;

import org.jspecify.annotations.NullMarked;
