package io.snapfeed.service;

import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import java.util.List;

/**
 * One area of the product: the settings it declares, its commands, and what it adds to {@code run}.
 */
public interface Feature {
  default List<Setting<?>> settings() {
    return List.of();
  }

  /** Picocli commands. Making them must be cheap, since every invocation does it. */
  default List<Object> commands() {
    return List.of();
  }

  /** Refuses settings that do not fit together, before anything is started. */
  default void check(Settings settings) {}

  /**
   * Starts this area's part of the service. It must not wait for Kafka or a catalog, which may be
   * down, and it hands what it starts to {@link Service#own}.
   */
  default void start(Service service) {}
}
