/** What all remote catalogs share: connections, a budget of requests, and listing namespaces. */
@NullMarked
package io.snapfeed.iceberg.catalog.remote;

import org.jspecify.annotations.NullMarked;
