package io.snapfeed.cli;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import ch.qos.logback.core.spi.ContextAwareBase;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.service.settings.LogSettings;
import io.snapfeed.service.settings.LogSettings.Format;
import io.snapfeed.service.settings.LogSettings.Threshold;
import io.snapfeed.settings.Settings;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends the log to standard error, as text or JSON, without secrets. Libraries are silent unless
 * asked, because the feed reports their failures itself, with the table and the remedy.
 */
public final class Logging extends ContextAwareBase implements Configurator {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);
  private static volatile Format format = Format.PLAIN;

  @Override
  public ExecutionStatus configure(LoggerContext context) {
    AppenderBase<ILoggingEvent> appender =
        new AppenderBase<>() {
          @Override
          protected void append(ILoggingEvent event) {
            Terminal.note(format == Format.JSON ? json(event) : plain(event));
          }
        };
    appender.setContext(context);
    appender.start();
    context.getLogger(Logger.ROOT_LOGGER_NAME).addAppender(appender);
    setLevels(context, Threshold.INFO, Threshold.OFF);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  public static void apply(Settings settings) {
    format = settings.get(LogSettings.FORMAT);
    setLevels(
        (LoggerContext) LoggerFactory.getILoggerFactory(),
        settings.get(LogSettings.LEVEL),
        settings.get(LogSettings.LIBRARY_LEVEL));
  }

  private static void setLevels(LoggerContext context, Threshold own, Threshold libraries) {
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(Level.toLevel(libraries.name()));
    context.getLogger("io.snapfeed").setLevel(Level.toLevel(own.name()));
    // At debug these print whole requests, with tokens and vended keys that no setting names.
    for (String wire :
        List.of(
            "org.apache.hc", "org.apache.http", "software.amazon.awssdk", "org.eclipse.jetty")) {
      context.getLogger(wire).setLevel(libraries == Threshold.DEBUG ? Level.INFO : null);
    }
    // The embedded broker halts the JVM when its disk fails, and this is its only word about it.
    for (String disk : List.of("kafka.log.LogManager", "org.apache.kafka.storage.internals.log")) {
      context.getLogger(disk).setLevel(libraries == Threshold.OFF ? Level.ERROR : null);
    }
  }

  private static String plain(ILoggingEvent event) {
    String line =
        "%s %-5s %s"
            .formatted(
                TIME.format(event.getInstant()),
                event.getLevel(),
                Terminal.printable(message(event)));
    return event.getThrowableProxy() == null
        ? line
        : line + "\n" + stackTrace(event).replace("\t", "    ");
  }

  private static String json(ILoggingEvent event) {
    var line =
        Json.MAPPER
            .createObjectNode()
            .put("time", TIME.format(event.getInstant()))
            .put("level", event.getLevel().toString())
            .put("logger", event.getLoggerName())
            .put("message", message(event));
    if (event.getKeyValuePairs() != null) {
      event.getKeyValuePairs().forEach(pair -> line.put(pair.key, String.valueOf(pair.value)));
    }
    return (event.getThrowableProxy() == null ? line : line.put("stack_trace", stackTrace(event)))
        .toString();
  }

  /** Scrubbed before it is escaped, since an escaped secret would no longer match. */
  private static String message(ILoggingEvent event) {
    return Terminal.scrub(String.valueOf(event.getFormattedMessage()));
  }

  private static String stackTrace(ILoggingEvent event) {
    return Terminal.scrub(ThrowableProxyUtil.asString(event.getThrowableProxy()));
  }
}
