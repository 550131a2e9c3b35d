package io.snapfeed.web;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import org.jspecify.annotations.Nullable;

/**
 * A table's record of the health topic, as the API shows it.
 *
 * @param behind whether the feed has published records that the figures do not account for. It is
 *     so for a moment at each commit
 * @param publishedSequence the table's last record according to its status; null without a status
 */
record DataHealth(
    @JsonUnwrapped TableHealth figures, boolean behind, @Nullable Long publishedSequence) {

  static DataHealth of(TableHealth figures, @Nullable TableStatus status) {
    return status == null
        ? new DataHealth(figures, /* behind= */ false, null)
        : new DataHealth(figures, figures.isBehind(status), status.sequence());
  }
}
