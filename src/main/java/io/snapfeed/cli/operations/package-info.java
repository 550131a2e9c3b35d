/** The commands of whoever deploys and runs the service. */
@NullMarked
package io.snapfeed.cli.operations;

import org.jspecify.annotations.NullMarked;
