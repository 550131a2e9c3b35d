package io.snapfeed.service.settings;

import io.snapfeed.archive.store.LocalStore;
import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.archive.store.S3Access;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where the archive and the checkpoints are kept, and how they are reached. */
public final class ArchiveSettings {
  public static final Setting<String> LOCATION =
      new Setting<>(
          "archive.location",
          null,
          ArchiveSettings::location,
          "A folder or `s3://bucket/prefix` for the archive. `run` keeps it up to date, and the"
              + " audit commands read it together with the topic.");
  public static final Setting<Duration> INTERVAL =
      new Setting<>(
          "archive.interval",
          "15m",
          Values::positiveDuration,
          "How often `run` archives and signs. Each pass writes at least one object for every table"
              + " that changed. Keep Kafka's retention far above it.");
  static final Setting<URI> ENDPOINT =
      new Setting<>(
          "archive.s3.endpoint",
          null,
          ArchiveSettings::endpoint,
          "The URL of a server other than AWS's own, for the archive and the checkpoints. It must"
              + " support conditional writes.");
  static final Setting<String> REGION =
      Setting.text(
          "archive.s3.region",
          "The region of the archive's bucket. Without it the AWS SDK's usual variables and"
              + " profiles apply.");
  static final Setting<Boolean> PATH_STYLE =
      new Setting<>(
          "archive.s3.path-style-access",
          "false",
          Values::flag,
          "Put the bucket in the URL's path, as most servers other than AWS's own need.");
  static final Setting<String> ACCESS_KEY =
      Setting.text(
          "archive.s3.access-key-id",
          "An access key for the archive's bucket. Without it the AWS SDK's usual credentials"
              + " apply.");
  static final Setting<String> SECRET_KEY =
      Setting.text("archive.s3.secret-access-key", "The secret of that access key.");
  public static final Setting<Path> KEY =
      new Setting<>(
          "checkpoint.key",
          null,
          Path::of,
          "A PEM file with the Ed25519 private key that signs checkpoints, from `snapfeed keygen`"
              + " or OpenSSL. Without it none are written.");
  public static final Setting<String> CHECKPOINTS =
      new Setting<>(
          "checkpoint.location",
          null,
          ArchiveSettings::location,
          "A folder or `s3://bucket/prefix` for checkpoints, best one that those who can change the"
              + " log cannot. The archive gets a copy. Without it they are kept in the archive"
              + " alone.");

  static final List<Setting<?>> ALL =
      List.of(
          LOCATION,
          INTERVAL,
          ENDPOINT,
          REGION,
          PATH_STYLE,
          ACCESS_KEY,
          SECRET_KEY,
          KEY,
          CHECKPOINTS);

  private ArchiveSettings() {}

  /** Opens the store that a setting names, if it names one. It makes no request yet. */
  public static Optional<ObjectStore> store(Settings settings, Setting<String> location) {
    return settings
        .find(location)
        .map(
            place ->
                Locations.isLocal(place)
                    ? new LocalStore(Locations.localPath(place))
                    : s3(settings).open(place));
  }

  /** Refuses half a pair of S3 keys, if a store is on S3. */
  public static void checkAccess(Settings settings) {
    if (Stream.of(LOCATION, CHECKPOINTS)
        .flatMap(location -> settings.find(location).stream())
        .anyMatch(place -> !Locations.isLocal(place))) {
      var unused = s3(settings);
    }
  }

  private static S3Access s3(Settings settings) {
    return new S3Access(
        settings.find(ENDPOINT).orElse(null),
        settings.find(REGION).orElse(null),
        settings.get(PATH_STYLE),
        settings.find(ACCESS_KEY).orElse(null),
        settings.find(SECRET_KEY).orElse(null));
  }

  private static String location(String text) {
    String location = Locations.normalize(text);
    if (!Locations.isLocal(location) && !location.matches("(?s)s3://[^/]+(/.*)?")) {
      throw new IllegalArgumentException("expected a folder or s3://bucket/prefix");
    }
    return location;
  }

  private static URI endpoint(String text) {
    if (!text.matches("(?i)https?://[^\\s/]+\\S*")) {
      throw new IllegalArgumentException("expected a URL such as https://s3.example.com");
    }
    return URI.create(text);
  }
}
