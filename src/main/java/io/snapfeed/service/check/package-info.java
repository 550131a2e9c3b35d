/** Testing the settings, catalogs, storage and Kafka before a deployment. */
@NullMarked
package io.snapfeed.service.check;

import org.jspecify.annotations.NullMarked;
