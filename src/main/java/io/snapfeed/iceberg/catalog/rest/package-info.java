/** Catalogs that speak Iceberg's REST protocol. */
@NullMarked
package io.snapfeed.iceberg.catalog.rest;

import org.jspecify.annotations.NullMarked;
