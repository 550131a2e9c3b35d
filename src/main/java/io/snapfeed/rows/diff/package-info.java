/**
 * The multiset difference of the visible rows of two snapshots.
 *
 * <ol>
 *   <li>{@code FileChanges} nets the two sides' data files, and finds those whose deletes differ.
 *   <li>{@code KeptFile} turns the deletes that differ into positions.
 *   <li>If only one side has rows of its own, they stream out in the order of the files. Otherwise
 *       {@code RowMatching} cancels equal rows, and sorts and pairs the rest.
 * </ol>
 *
 * <p>The order of the changes depends on the two snapshots alone, never on memory or threads.
 */
@NullMarked
package io.snapfeed.rows.diff;

import org.jspecify.annotations.NullMarked;
