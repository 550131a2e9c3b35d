package io.snapfeed.iceberg.data;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.storage.CorruptFileException;
import java.io.EOFException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.stream.Stream;

/**
 * Explains why a data or delete file cannot be decoded. A decoder's own message may quote a value,
 * so only the type of its failure and the place in the code are passed on.
 *
 * @param onDamage runs when the file's bytes are to blame
 */
record DecodeFailures(String location, String format, Runnable onDamage) {
  private static final int MAX_CAUSES = 16;
  private static final int MAGIC_BYTES = 4;
  private static final String REMEDY =
      "Restore the file, or take it out of the table and run `snapfeed restate`.";

  /**
   * Whole files start with the first of these, and Parquet's own encryption ends with the second.
   */
  private static final String ENCRYPTED_STREAM = "AGS1";

  private static final String ENCRYPTED_FOOTER = "PARE";

  DecodeFailures(String location, String format) {
    this(location, format, () -> {});
  }

  SnapfeedException explain(Throwable failure, BufferedFile file) {
    SnapfeedException explained = explain(failure);
    if (failure instanceof SnapfeedException || !(explained instanceof UndecodableFileException)) {
      return explained;
    }
    boolean isEncrypted = isEncrypted(file);
    onDamage.run(); // That look has read the file again.
    return isEncrypted ? encrypted(location) : explained;
  }

  /** A thread that was told to stop has found nothing wrong, so its failure is thrown as it is. */
  SnapfeedException explain(Throwable failure) {
    if (failure instanceof CancellationException stopped) {
      throw stopped;
    }
    SnapfeedException explained = describe(failure);
    if (explained instanceof UndecodableFileException) {
      onDamage.run();
    }
    return explained;
  }

  private SnapfeedException describe(Throwable failure) {
    List<Throwable> causes =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .toList();
    for (Throwable cause : causes) {
      if (cause instanceof CorruptFileException) {
        return corrupt(location, "it ends before the size that its manifest gives it");
      } else if (cause instanceof SnapfeedException explained) {
        return explained;
      }
    }
    Throwable root = causes.get(causes.size() - 1);
    if (root instanceof ClassNotFoundException) {
      return new ActionRequiredException(
          "Cannot read %s: it needs the class %s, as for a compression that is not included. Put its jar in the plugins folder."
              .formatted(location, root.getMessage()));
    }
    SnapfeedException undecodable =
        corrupt(
            location,
            "it is damaged, or is not %s that this release can read (%s)"
                .formatted(format, root.getClass().getSimpleName()));
    undecodable.setStackTrace(root.getStackTrace());
    return undecodable;
  }

  SnapfeedException unknownFormat() {
    return new UndecodableFileException(
        "Cannot read %s: it has the format %s, and this release reads Parquet, ORC and Avro."
            .formatted(location, format),
        "Upgrade snapfeed, or leave the table out of rows.tables.");
  }

  static SnapfeedException corrupt(String location, String why) {
    return new UndecodableFileException("Cannot read %s: %s.".formatted(location, why), REMEDY);
  }

  static SnapfeedException encrypted(String location) {
    return new UndecodableFileException(
        "Cannot read %s: it is encrypted, and snapfeed holds no keys.".formatted(location),
        "Leave the table out of rows.tables.");
  }

  private static boolean isEncrypted(BufferedFile file) {
    return ENCRYPTED_STREAM.equals(magic(file, 0))
        || ENCRYPTED_FOOTER.equals(magic(file, file.length() - MAGIC_BYTES));
  }

  private static String magic(BufferedFile file, long position) {
    try {
      byte[] magic = new byte[MAGIC_BYTES];
      file.read(position, magic, 0, magic.length);
      return new String(magic, StandardCharsets.US_ASCII);
    } catch (EOFException tooShort) {
      return "";
    }
  }
}
