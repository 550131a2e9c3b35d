/** The stage that publishes the triggers, health and alerts topics. */
@NullMarked
package io.snapfeed.triggers.stage;

import org.jspecify.annotations.NullMarked;
