package io.snapfeed.replay.files;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Totals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The live files at one point, ordered by identity. */
public record PackedFiles(FilePacker packer, List<byte[]> files, Totals totals) {

  public List<ContentFile> list() {
    return packer.view(files);
  }

  /** What leads from these files to others of the same packer. */
  public FileLists changesTo(PackedFiles later) {
    List<byte[]> added = new ArrayList<>();
    List<byte[]> removed = new ArrayList<>();
    List<byte[]> updated = new ArrayList<>();
    int here = 0;
    int there = 0;
    while (here < files.size() || there < later.files.size()) {
      int order =
          here == files.size()
              ? 1
              : there == later.files.size()
                  ? -1
                  : packer.compareIdentity(files.get(here), later.files.get(there));
      if (order < 0) {
        removed.add(files.get(here++));
      } else if (order > 0) {
        added.add(later.files.get(there++));
      } else {
        List<byte[]> before = copiesAt(here);
        List<byte[]> after = later.copiesAt(there);
        here += before.size();
        there += after.size();
        before.removeIf(old -> removeFirstLike(old, after));
        int paired = Math.min(before.size(), after.size());
        updated.addAll(after.subList(0, paired));
        added.addAll(after.subList(paired, after.size()));
        removed.addAll(before.subList(paired, before.size()));
      }
    }
    return new FileLists(packer.view(added), packer.view(removed), packer.view(updated));
  }

  private List<byte[]> copiesAt(int start) {
    int end = start + 1;
    while (end < files.size() && packer.compareIdentity(files.get(start), files.get(end)) == 0) {
      end++;
    }
    return new ArrayList<>(files.subList(start, end));
  }

  private boolean removeFirstLike(byte[] file, List<byte[]> others) {
    for (int i = 0; i < others.size(); i++) {
      if (Arrays.equals(file, others.get(i))
          || alike(packer.unpack(file), packer.unpack(others.get(i)))) {
        others.remove(i);
        return true;
      }
    }
    return false;
  }

  /** Whether the feed would leave the pair out of {@code updated}. */
  private static boolean alike(ContentFile one, ContentFile other) {
    return one.dataSequenceNumber() == other.dataSequenceNumber()
        && one.recordCount() == other.recordCount()
        && one.sizeBytes() == other.sizeBytes();
  }
}
