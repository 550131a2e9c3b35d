package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.Json;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DeleteIndex;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The data files in which two snapshots may differ, found from manifests alone. They are in the
 * order of their partitions, sequence numbers and paths, wherever they were listed.
 */
final class FileChanges implements AutoCloseable {
  /** Live on one side only. A file whose sequence number changed is in both. */
  final FileReads removed;

  final FileReads added;

  /** Live on both sides, where other rows may be hidden or shown. The two are read in step. */
  final FileReads keptInBase;

  final FileReads keptInTarget;

  FileChanges(Path scratch) {
    this.removed = new FileReads(scratch);
    this.added = new FileReads(scratch);
    this.keptInBase = new FileReads(scratch);
    this.keptInTarget = new FileReads(scratch);
  }

  /**
   * Fills the lists. Manifests that both sides have are read only if some deletes differ, or if
   * every file must be looked at.
   */
  void find(SideFiles base, SideFiles target, TableSide table, boolean everyFile, Netting netting) {
    List<ContentFile> changed =
        new ArrayList<>(DeleteIndex.minus(base.deletes(), target.deletes()));
    changed.addAll(DeleteIndex.minus(target.deletes(), base.deletes()));
    DeleteIndex changedDeletes = new DeleteIndex(changed, table.types());
    EqualityBounds bounds = new EqualityBounds(table.row());
    boolean withBounds =
        changed.stream().anyMatch(file -> file.content() == Content.EQUALITY_DELETES);
    Predicate<ContentFile> isTouched =
        data ->
            everyFile
                || (!changed.isEmpty()
                    && changedDeletes
                        .candidates(data)
                        .anyMatch(file -> bounds.mayMatch(file, data)));
    BiConsumer<ContentFile, Side> list =
        (file, side) -> netting.add(entry(file, side, isTouched.test(file)), side);

    List<Manifest> onlyInBase = minus(base.dataManifests(), target.dataManifests());
    List<Manifest> onlyInTarget = minus(target.dataManifests(), base.dataManifests());
    target.read(onlyInTarget, withBounds, file -> list.accept(file, Side.TARGET));
    if (everyFile || !changed.isEmpty()) {
      target.read(
          minus(target.dataManifests(), onlyInTarget),
          withBounds,
          file -> {
            if (isTouched.test(file)) {
              Stream.of(Side.values()).forEach(side -> netting.add(entry(file, side, true), side));
            }
          });
    }
    base.read(onlyInBase, withBounds, file -> list.accept(file, Side.BASE));
    base.listedDataFiles().forEach(file -> list.accept(file, Side.BASE));
    target.listedDataFiles().forEach(file -> list.accept(file, Side.TARGET));
    try (Residue files = netting.finish()) {
      for (Residue.Pair pair = files.next(); pair != null; pair = files.next()) {
        sort(pair.base(), pair.target());
      }
    }
  }

  long bytes() {
    return removed.bytes() + added.bytes() + keptInTarget.bytes();
  }

  @Override
  public void close() {
    Stream.of(removed, added, keptInBase, keptInTarget).forEach(FileReads::close);
  }

  private void sort(byte @Nullable [] base, byte @Nullable [] target) {
    if (target == null) {
      removed.add(file(requireNonNull(base)));
    } else if (base == null) {
      added.add(file(target));
    } else if (isTouched(base) || isTouched(target)) {
      keptInBase.add(file(base));
      keptInTarget.add(file(target));
    }
  }

  /** The group is what makes two files show the same rows. The side keeps them from cancelling. */
  private static Netting.Entry entry(ContentFile file, Side side, boolean isTouched) {
    RowWriter out = new RowWriter();
    out.writeInt(file.specId());
    out.writeBytes(Json.write(file.partition().values()));
    out.writeLong(file.dataSequenceNumber());
    out.writeString(file.path());
    out.writeLong(file.sizeBytes());
    byte[] group = out.take();
    out.writeBoolean(isTouched);
    out.writeBytes(FileReads.encode(file));
    out.writeInt(side.sign);
    return new Netting.Entry(Grouped.of(group, out.take()));
  }

  private static boolean isTouched(byte[] entry) {
    RowReader in = new RowReader(Grouped.rest(entry));
    return in.readPresence() && in.readBoolean();
  }

  private static ContentFile file(byte[] entry) {
    RowReader in = new RowReader(Grouped.rest(entry));
    in.skip(RowField.plain(RowField.NO_ID, "", ValueKind.BOOLEAN));
    in.readPresence();
    return FileReads.decode(in.readBytes());
  }

  private static List<Manifest> minus(List<Manifest> some, List<Manifest> others) {
    Set<Manifest.Identity> known =
        others.stream().map(Manifest::identity).collect(Collectors.toSet());
    return some.stream().filter(manifest -> !known.contains(manifest.identity())).toList();
  }
}
