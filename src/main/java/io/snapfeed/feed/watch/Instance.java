package io.snapfeed.feed.watch;

import java.util.function.UnaryOperator;

/**
 * This process, as statuses show it.
 *
 * @param scrubber removes secrets from an error before it is published
 */
public record Instance(String name, UnaryOperator<String> scrubber) {}
