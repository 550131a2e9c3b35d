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
          "Where the archive of the feed's log is kept: a folder or `s3://bucket/prefix`. `run`"
              + " keeps the archive up to date, and the audit commands read it together with the"
              + " topic.");
  public static final Setting<Duration> INTERVAL =
      new Setting<>(
          "archive.interval",
          "15m",
          Values::positiveDuration,
          "How often `run` updates the archive and signs a checkpoint. Each pass writes at least"
              + " one object for every table that changed. Keep Kafka's retention much longer than"
              + " this interval.");
  static final Setting<URI> ENDPOINT =
      new Setting<>(
          "archive.s3.endpoint",
          null,
          ArchiveSettings::endpoint,
          "The URL of an S3-compatible server for the archive and the checkpoints, if you do not"
              + " use AWS. The server must support conditional writes.");
  static final Setting<String> REGION =
      Setting.text(
          "archive.s3.region",
          "The region of the archive's bucket. If not set, the AWS SDK's usual variables and"
              + " profiles apply.");
  static final Setting<Boolean> PATH_STYLE =
      new Setting<>(
          "archive.s3.path-style-access",
          "false",
          Values::flag,
          "Whether the bucket's name goes in the path of the URL. Most S3-compatible servers need"
              + " `true`.");
  static final Setting<String> ACCESS_KEY =
      Setting.text(
          "archive.s3.access-key-id",
          "The id of an access key for the archive's bucket. If not set, the AWS SDK's usual"
              + " credentials apply.");
  static final Setting<String> SECRET_KEY =
      Setting.text(
          "archive.s3.secret-access-key", "The secret key for `archive.s3.access-key-id`.");
  public static final Setting<Path> KEY =
      new Setting<>(
          "checkpoint.key",
          null,
          Path::of,
          "A PEM file with the Ed25519 private key that signs checkpoints. Make one with `snapfeed"
              + " keygen` or OpenSSL. If not set, no checkpoints are written.");
  public static final Setting<String> CHECKPOINTS =
      new Setting<>(
          "checkpoint.location",
          null,
          ArchiveSettings::location,
          "Where checkpoints are kept: a folder or `s3://bucket/prefix`. Choose a place that people"
              + " who can change the log cannot write to. The archive also gets a copy. If not set,"
              + " checkpoints are kept only in the archive.");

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
