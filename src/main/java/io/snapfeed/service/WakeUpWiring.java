package io.snapfeed.service;

import io.snapfeed.service.settings.WakeUpSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.wake.QueueAccess;
import io.snapfeed.wake.WakeUps;
import java.util.Optional;

/** Listens to the queue and the topic of notifications that the settings name, if any. */
final class WakeUpWiring {
  private WakeUpWiring() {}

  static void start(Service service) {
    Settings settings = service.settings();
    Optional<QueueAccess> queue = WakeUpSettings.queue(settings);
    Optional<String> topic = settings.find(WakeUpSettings.TOPIC);
    if (queue.isPresent() || topic.isPresent()) {
      WakeUps wakeUps =
          service.own(
              new WakeUps(
                  request -> service.controls().send(request),
                  WakeUpSettings.restCatalogs(settings),
                  service.metrics()));
      queue.ifPresent(wakeUps::listenToQueue);
      topic.ifPresent(name -> wakeUps.listenToTopic(service.kafka(), name));
    }
  }
}
