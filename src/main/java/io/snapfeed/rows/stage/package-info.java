/**
 * Row changes as a stage behind the events topic. {@code LoggedTable} folds a table's events,
 * {@code TableRows} decides what each commit owes a copy, and {@code CommitRows} publishes that.
 */
@NullMarked
package io.snapfeed.rows.stage;

import org.jspecify.annotations.NullMarked;
