package io.snapfeed.value;

import io.snapfeed.event.Column;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Iceberg's types, without their parameters. Those that are only bytes are one kind. */
public enum ValueKind {
  BOOLEAN,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  DECIMAL,
  /** Days since 1970. */
  DATE,
  /** Microseconds since midnight. */
  TIME,
  /** Microseconds since 1970. */
  TIMESTAMP,
  TIMESTAMPTZ,
  /** Nanoseconds since 1970. */
  TIMESTAMP_NS,
  TIMESTAMPTZ_NS,
  STRING,
  UUID,
  /** Also {@code fixed}, {@code geometry} and {@code geography}. */
  BINARY,
  /** Held as JSON text. */
  VARIANT,
  /** Always null. */
  UNKNOWN,
  STRUCT,
  LIST,
  MAP;

  /** Reads a type as a {@link Column} spells it. Empty for one that is newer than this release. */
  static Optional<ValueKind> of(String type) {
    String name = type.replaceFirst("(?s)\\s*[(\\[].*", "").toUpperCase(Locale.ROOT);
    return Set.of("FIXED", "GEOMETRY", "GEOGRAPHY").contains(name)
        ? Optional.of(BINARY)
        : Stream.of(values()).filter(kind -> kind.name().equals(name)).findFirst();
  }

  public boolean isNested() {
    return this == STRUCT || this == LIST || this == MAP;
  }

  public boolean hasZone() {
    return this == TIMESTAMPTZ || this == TIMESTAMPTZ_NS;
  }

  /** What a time or a timestamp counts in. */
  public long unitsPerSecond() {
    return this == TIMESTAMP_NS || this == TIMESTAMPTZ_NS ? 1_000_000_000 : 1_000_000;
  }

  /** Whether Iceberg lets a column of this kind become one of the other. */
  public boolean promotesTo(ValueKind wider) {
    return switch (this) {
      case INT -> wider == LONG;
      case FLOAT -> wider == DOUBLE;
      case DATE -> wider == TIMESTAMP || wider == TIMESTAMP_NS;
      case UNKNOWN -> true;
      default -> false;
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
