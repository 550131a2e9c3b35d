/**
 * Creating, moving and dropping Iceberg tags: the only code that changes a watched table. It uses
 * Iceberg's own library, so that other engines see what they would have written.
 */
@NullMarked
package io.snapfeed.iceberg.tag;

import org.jspecify.annotations.NullMarked;
