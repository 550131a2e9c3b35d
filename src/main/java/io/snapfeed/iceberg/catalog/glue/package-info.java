/** AWS Glue's data catalog. */
@NullMarked
package io.snapfeed.iceberg.catalog.glue;

import org.jspecify.annotations.NullMarked;
