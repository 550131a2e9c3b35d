/**
 * Which columns a table's row changes show, which are masked and which are the key; and whether a
 * copy can follow from one such layout to the next.
 */
@NullMarked
package io.snapfeed.rows.layout;

import org.jspecify.annotations.NullMarked;
