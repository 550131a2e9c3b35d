package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.LocalDate;
import java.util.stream.IntStream;

/**
 * Spells the values that JSON has as strings without escapes, exactly as {@link RowText} does. The
 * usual decimals, dates and timestamps get there without the JDK's formatters, which would take a
 * third of a row's time.
 */
final class AsciiValues {
  private static final long FIRST_DAY = LocalDate.of(0, 1, 1).toEpochDay();
  private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final int SECONDS_PER_DAY = 86_400;
  private static final int[] POWERS_OF_TEN =
      IntStream.iterate(1, power -> 10 * power).limit(10).toArray();

  private AsciiValues() {}

  /** Reads a value whose presence has been read. */
  static void write(RowField field, RowReader in, JsonBytes out) {
    int start = in.position();
    boolean isUsual =
        switch (field.kind()) {
          case DECIMAL -> writeDecimal(field.scale(), in, out);
          case DATE -> writeDate(in.readInt(), out);
          case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
              writeTimestamp(field.kind(), in.readLong(), out);
          default -> false;
        };
    if (!isUsual) {
      in.seek(start);
      out.add(RowText.ofPresent(field, in).getBytes(UTF_8));
    }
  }

  private static boolean writeDecimal(int scale, RowReader in, JsonBytes out) {
    int length = in.readCount();
    if (length >= Long.BYTES || scale >= POWERS_OF_TEN.length) {
      return false;
    }
    int from = in.pass(length);
    long unscaled = in.array()[from];
    for (int i = 1; i < length; i++) {
      unscaled = unscaled << Byte.SIZE | (in.array()[from + i] & 0xFF);
    }
    long size = Math.abs(unscaled);
    (unscaled < 0 ? out.add('-') : out).addNumber(size / POWERS_OF_TEN[scale]);
    if (scale > 0) {
      out.add('.').addDigits((int) (size % POWERS_OF_TEN[scale]), scale);
    }
    return true;
  }

  private static boolean writeDate(long day, JsonBytes out) {
    if (day < FIRST_DAY || day > LAST_DAY) {
      return false;
    }
    LocalDate date = LocalDate.ofEpochDay(day);
    out.addTwoDigits(date.getYear() / 100)
        .addTwoDigits(date.getYear() % 100)
        .add('-')
        .addTwoDigits(date.getMonthValue())
        .add('-')
        .addTwoDigits(date.getDayOfMonth());
    return true;
  }

  private static boolean writeTimestamp(ValueKind kind, long units, JsonBytes out) {
    long seconds = Math.floorDiv(units, kind.unitsPerSecond());
    if (!writeDate(Math.floorDiv(seconds, SECONDS_PER_DAY), out)) {
      return false;
    }
    int second = Math.floorMod(seconds, SECONDS_PER_DAY);
    out.add('T')
        .addTwoDigits(second / 3600)
        .add(':')
        .addTwoDigits(second / 60 % 60)
        .add(':')
        .addTwoDigits(second % 60);
    int fraction = (int) (units - seconds * kind.unitsPerSecond());
    if (fraction > 0) {
      int digits = kind.unitsPerSecond() == 1_000_000 ? 6 : 9;
      for (; fraction % 10 == 0; fraction /= 10) {
        digits--;
      }
      out.add('.').addDigits(fraction, digits);
    }
    if (kind.hasZone()) {
      out.add('Z');
    }
    return true;
  }
}
