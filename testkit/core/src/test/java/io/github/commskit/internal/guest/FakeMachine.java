package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;

/** A root directory with stand-ins for all the tools. Its QEMU can only tell its version. */
record FakeMachine(Path root) {
  static FakeMachine in(Path root) throws IOException {
    FakeMachine machine = new FakeMachine(root);
    machine.qemu("7.2.0");
    machine.program("busybox", staticElf(0));
    machine.script("ip", "");
    machine.script("rdma", "");
    machine.file("etc/libibverbs.d/rxe.driver", "driver rxe");
    return machine;
  }

  /** An ELF header with no program headers, and so with no interpreter. */
  static byte[] staticElf(int entryPoint) {
    ByteBuffer header = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
    header.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}).putInt(24, entryPoint);
    return header.putShort(60, (short) 1).putShort(62, (short) 1).array();
  }

  Host host() {
    return new Host(root, List.of(root.resolve("bin")), "amd64", true);
  }

  Guests guests() {
    return new Guests(host(), root.resolve("cache"), Optional.empty());
  }

  Guests guests(Path kernel) {
    return new Guests(host(), root.resolve("cache"), Optional.of(kernel));
  }

  void qemu(String version) throws IOException {
    script(
        "qemu-system-x86_64",
        "[ \"$1\" = --version ] && echo QEMU " + version + " && exit; echo no firmware; exit 1");
  }

  void script(String name, String body) throws IOException {
    program(name, ("#!/bin/sh\n" + body + "\n").getBytes(StandardCharsets.UTF_8));
  }

  void program(String name, byte[] content) throws IOException {
    Path file = Files.write(Files.createDirectories(root.resolve("bin")).resolve(name), content);
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x"));
  }

  void remove(String program) throws IOException {
    Files.delete(root.resolve("bin").resolve(program));
  }

  void file(String name, String content) throws IOException {
    Files.createDirectories(root.resolve(name).getParent());
    Files.writeString(root.resolve(name), content);
  }
}
