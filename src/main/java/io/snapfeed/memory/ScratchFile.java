package io.snapfeed.memory;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;

/**
 * Files that are unlinked as soon as they are opened, so that even a kill leaves nothing behind.
 */
public final class ScratchFile {
  private ScratchFile() {}

  public static FileChannel openIn(Path folder) throws IOException {
    return FileChannel.open(
        folder.resolve("snapfeed-" + UUID.randomUUID()),
        StandardOpenOption.CREATE_NEW,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }
}
