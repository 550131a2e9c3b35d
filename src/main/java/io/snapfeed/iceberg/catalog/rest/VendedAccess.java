package io.snapfeed.iceberg.catalog.rest;

import io.snapfeed.iceberg.storage.StorageAccess;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The storage access that a catalog gave for one table. If reading the table outlasts the
 * credentials, it asks for new ones.
 */
final class VendedAccess implements Supplier<StorageAccess> {
  private static final Duration MARGIN = Duration.ofMinutes(5);
  private static final Duration MIN_USE = Duration.ofSeconds(1);

  private final Supplier<StorageAccess> reload;
  private StorageAccess access;
  private long renewAtMs;

  VendedAccess(StorageAccess first, Supplier<StorageAccess> reload) {
    this.reload = reload;
    this.access = first;
    this.renewAtMs = renewalTime(first);
  }

  @Override
  public synchronized StorageAccess get() {
    if (System.currentTimeMillis() >= renewAtMs) {
      access = reload.get();
      renewAtMs = renewalTime(access);
    }
    return access;
  }

  /** The earliest expiry that S3's, GCS's or Azure's properties state, in epoch milliseconds. */
  static OptionalLong expiry(StorageAccess access) {
    return Stream.concat(
            Stream.of(access.properties()),
            access.credentials().stream().map(credential -> credential.config()))
        .flatMap(properties -> properties.entrySet().stream())
        .filter(
            property ->
                property.getKey().contains("token-expires-at")
                    && property.getValue().matches("\\d{1,18}"))
        .mapToLong(property -> Long.parseLong(property.getValue()))
        .min();
  }

  private static long renewalTime(StorageAccess access) {
    long now = System.currentTimeMillis();
    long expiry = expiry(access).orElse(Long.MAX_VALUE);
    return Math.max(
        now + MIN_USE.toMillis(), expiry - Math.min(MARGIN.toMillis(), (expiry - now) / 2));
  }
}
