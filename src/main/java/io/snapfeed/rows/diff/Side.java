package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.iceberg.diff.SnapshotGoneException;
import io.snapfeed.iceberg.storage.FileGoneException;
import java.util.function.Supplier;

/** The two snapshots of a difference. */
public enum Side {
  BASE(-1),
  TARGET(1);

  /** How its entries count in a difference. */
  final int sign;

  Side(int sign) {
    this.sign = sign;
  }

  /** Reads files of this side, and says so if one is gone. */
  <T> T reading(Supplier<T> read) {
    try {
      return read.get();
    } catch (FileGoneException e) {
      throw new SideGoneException(this, e.location(), e);
    } catch (SnapshotGoneException e) {
      String location = ((FileGoneException) requireNonNull(e.getCause())).location();
      throw new SideGoneException(this, location, e);
    }
  }
}
