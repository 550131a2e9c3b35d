package io.snapfeed.archive.store;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A local folder. It needs hard links, by which a file is created whole or not at all. */
public record LocalStore(Path root) implements ObjectStore {

  @Override
  public Optional<byte[]> read(String key, int maxBytes) {
    Path path = root.resolve(key);
    try {
      if (Files.size(path) > maxBytes) {
        throw tooLarge(key, maxBytes);
      } else if (!Files.isRegularFile(path)) {
        throw new CorruptLogException(path + " is corrupt: it is not a file.");
      }
      return Optional.of(Files.readAllBytes(path));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", key, e);
    }
  }

  @Override
  public boolean create(String key, byte[] bytes) {
    return write(key, bytes, /* replace= */ false);
  }

  @Override
  public void replace(String key, byte[] bytes) {
    write(key, bytes, /* replace= */ true);
  }

  @Override
  public List<String> list(String folder) {
    try (Stream<Path> children = Files.list(root.resolve(folder))) {
      return children
          .map(path -> path.getFileName().toString())
          .filter(name -> !name.startsWith("."))
          .sorted()
          .toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException e) {
      throw failure("list", folder, e);
    }
  }

  @Override
  public String locate(String key) {
    return root.resolve(key).toString();
  }

  private boolean write(String key, byte[] bytes, boolean replace) {
    Path target = root.resolve(key);
    Path draft = target.resolveSibling(".draft-" + UUID.randomUUID());
    try {
      createFolder(requireNonNull(target.getParent()));
      try {
        Files.write(draft, bytes, StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
        if (replace) {
          Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } else {
          Files.createLink(target, draft);
        }
        return true;
      } catch (FileAlreadyExistsException e) {
        return false;
      } finally {
        Files.deleteIfExists(draft);
        sync(requireNonNull(target.getParent()));
      }
    } catch (IOException e) {
      throw failure("write", key, e);
    }
  }

  private static void createFolder(Path folder) throws IOException {
    Path parent = folder.toAbsolutePath().getParent();
    if (parent != null && !Files.isDirectory(folder)) {
      createFolder(parent);
      Files.createDirectories(folder);
      sync(parent);
    }
  }

  /** Makes a folder's entries survive a power cut, so that progress never outlives its data. */
  private static void sync(Path folder) throws IOException {
    if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      try (FileChannel channel = FileChannel.open(folder)) {
        channel.force(true);
      }
    }
  }

  private ActionRequiredException failure(String attempt, String key, IOException cause) {
    String why =
        cause instanceof AccessDeniedException
            ? "permission denied"
            : cause instanceof NotDirectoryException || cause instanceof FileAlreadyExistsException
                ? cause.getMessage() + " is not a folder"
                : SnapfeedException.rootMessage(cause);
    return new ActionRequiredException(
        "Cannot %s %s: %s. Check the folder, its rights and its free space."
            .formatted(attempt, locate(key), why),
        cause);
  }
}
