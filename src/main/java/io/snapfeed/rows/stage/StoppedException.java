package io.snapfeed.rows.stage;

import io.snapfeed.error.ActionRequiredException;

/**
 * The log's last commit cannot be published. Unlike other failures it does not hold the table's
 * events up, since a later commit may be one that the copy can be taken to.
 */
final class StoppedException extends ActionRequiredException {
  StoppedException(String message) {
    super(message);
  }
}
