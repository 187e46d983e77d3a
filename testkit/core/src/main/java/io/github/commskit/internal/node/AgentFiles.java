package io.github.commskit.internal.node;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.KitException;
import io.github.commskit.wire.agent.Command;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A node's files, as its agent reaches them. */
record AgentFiles(AgentAccess access, NodeFiles.Layout layout) implements NodeFiles {
  private static final int PIECE_BYTES = 1 << 20;

  @Override
  public void makeDirectories(List<Path> directories) {
    access.call(
        new Command.MakeDirectories(
            access.anchor(), directories.stream().map(Path::toString).toList(), access.user()));
  }

  @Override
  public void clear(Path directory) {
    access.call(
        new Command.ClearDirectory(
            access.anchor(), directory.toString(), List.of(layout.scratch().toString())));
  }

  @Override
  public Map<String, Long> list(Path directory) {
    return access.call(new Command.ListFiles(access.anchor(), directory.toString())).sizes();
  }

  @Override
  public void copy(Path file, long mostBytes, Path target) {
    Directories.create(Objects.requireNonNull(target.getParent()));
    try (OutputStream out = Files.newOutputStream(target)) {
      for (long offset = 0; offset < mostBytes; offset += PIECE_BYTES) {
        int wanted = (int) Math.min(PIECE_BYTES, mostBytes - offset);
        byte[] piece =
            Base64.getDecoder()
                .decode(
                    access.call(
                        new Command.ReadFile(access.anchor(), file.toString(), offset, wanted)));
        out.write(piece);
        if (piece.length < wanted) {
          break;
        }
      }
    } catch (IOException e) {
      throw new KitException("cannot write " + target + ": " + e, e);
    }
  }

  @Override
  public String replace(Path file, String text) {
    return access.call(new Command.ReplaceFile(access.anchor(), file.toString(), text));
  }
}
