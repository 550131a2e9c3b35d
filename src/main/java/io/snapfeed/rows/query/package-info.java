/** The row changes between two snapshots that a table still has, on request and without a log. */
@NullMarked
package io.snapfeed.rows.query;

import org.jspecify.annotations.NullMarked;
