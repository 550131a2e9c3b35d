package io.snapfeed.triggers;

import io.snapfeed.event.Glob;
import io.snapfeed.event.TableAlert;
import java.util.List;

/**
 * One condition of an alert, as the settings give it.
 *
 * @param limit milliseconds for an age, and otherwise a share from 0 to 1
 * @param limitText the same for people
 */
public record AlertRule(
    String alert,
    List<Glob> tables,
    TableAlert.Condition condition,
    double limit,
    String limitText) {

  public boolean selects(String table) {
    return tables.stream().anyMatch(glob -> glob.matches(table));
  }
}
