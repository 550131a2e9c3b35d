/** The one wiring of the product, from which the commands, the tests and the benchmarks start. */
@NullMarked
package io.snapfeed.service;

import org.jspecify.annotations.NullMarked;
