package io.github.commskit.stacks.internal.library;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.fornwall.jelf.ElfDynamicSection;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfSection;
import net.fornwall.jelf.ElfSectionHeader;
import net.fornwall.jelf.ElfSegment;
import net.fornwall.jelf.ElfSymbol;
import net.fornwall.jelf.ElfSymbolTableSection;
import org.jspecify.annotations.Nullable;

/** A shared library on disk that suits this machine. Only the parts that are asked for are read. */
public final class LibraryFile {
  private static final int ELF_MAGIC = 0x464c457f;
  private static final int UNDEFINED_SECTION = 0;

  private final Path path;
  private final ElfFile elf;
  private final List<String> dependencies;

  private LibraryFile(Path path, ElfFile elf, List<String> dependencies) {
    this.path = path;
    this.elf = elf;
    this.dependencies = List.copyOf(dependencies);
  }

  /** Throws with one sentence that says why the file cannot be loaded here. */
  public static LibraryFile inspect(Path given) throws IOException {
    Path path = given.toAbsolutePath();
    if (!Files.exists(path)) {
      throw problem(path, "does not exist");
    }
    if (!Files.isRegularFile(path)) {
      throw problem(path, "is not a file; name the shared library itself");
    }
    if (!Files.isReadable(path)) {
      throw problem(path, "is not readable");
    }
    try {
      return parse(path, new PagedFile(path.toFile()));
    } catch (ElfException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IOException("the library " + path + " is a damaged or truncated ELF file", e);
    }
  }

  private static LibraryFile parse(Path path, PagedFile contents) throws IOException {
    if (contents.size() < Integer.BYTES || contents.intAt(0) != ELF_MAGIC) {
      throw problem(path, "is not an ELF file");
    }
    ElfFile elf = ElfFile.from(contents);
    String processor = processorOf(elf);
    String here = System.getProperty("os.arch").replace("amd64", "x86-64");
    if (!processor.equals(here)) {
      throw problem(path, "is for another processor: " + processor + ", and this is " + here);
    }
    ElfDynamicSection dynamic = dynamicSection(elf, contents);
    if (elf.e_type != ElfFile.ET_DYN || dynamic == null) {
      throw problem(path, "is an ELF file but not a shared library");
    }
    for (int i = 0; i < elf.e_phnum; i++) {
      ElfSegment segment = elf.getProgramHeader(i);
      if (segment.p_offset + segment.p_filesz > contents.size()) {
        throw new ElfException("a segment ends after the file");
      }
    }
    return new LibraryFile(path, elf, dynamic.getNeededLibraries());
  }

  /** jelf's own search parses each section on its way, with thousands of relocations. */
  private static @Nullable ElfDynamicSection dynamicSection(ElfFile elf, PagedFile contents) {
    for (int i = 1; i < elf.e_shnum; i++) {
      long typeAt = elf.e_shoff + (long) i * elf.e_shentsize + Integer.BYTES;
      if (contents.intAt(typeAt) == ElfSectionHeader.SHT_DYNAMIC) {
        return (ElfDynamicSection) elf.getSection(i);
      }
    }
    return null;
  }

  private static String processorOf(ElfFile elf) {
    String name =
        switch (elf.e_machine) {
          case 3 -> "x86";
          case 21 -> "ppc64le";
          case 22 -> "s390x";
          case 40 -> "arm";
          case 62 -> "x86-64";
          case 183 -> "aarch64";
          case 243 -> "riscv64";
          default -> "ELF machine " + elf.e_machine;
        };
    return elf.is32Bits() ? "32-bit " + name : name;
  }

  public Path path() {
    return path;
  }

  /** ELF's number for its processor, which is this machine's. */
  public short machine() {
    return elf.e_machine;
  }

  /** The sonames that it links directly. */
  public List<String> dependencies() {
    return dependencies;
  }

  /** Those of the names that it exports, with their offsets from the load address. */
  public Map<String, Long> exported(Set<String> names) {
    return find(elf.getDynamicSymbolTableSection(), names);
  }

  /** The same for its full symbol table, which has local symbols too; empty if it is stripped. */
  public Map<String, Long> symbols(Set<String> names) {
    return find(elf.getSymbolTableSection(), names);
  }

  /** Whether this C string is among its constants, as the name of a variable that it reads is. */
  public boolean hasString(String text) {
    ElfSection constants = elf.firstSectionByName(".rodata");
    return constants != null
        && new String(constants.getData(), StandardCharsets.ISO_8859_1).contains(text + "\0");
  }

  private static Map<String, Long> find(@Nullable ElfSymbolTableSection table, Set<String> names) {
    Map<String, Long> found = new HashMap<>();
    if (table != null) {
      for (ElfSymbol symbol : table.symbols) {
        String name = symbol.st_shndx == UNDEFINED_SECTION ? null : symbol.getName();
        if (name != null && names.contains(name)) {
          found.put(name, symbol.st_value);
        }
      }
    }
    return found;
  }

  /** An error about this library; the predicate completes the sentence. */
  public IOException problem(String predicate) {
    return problem(path, predicate);
  }

  private static IOException problem(Path path, String predicate) {
    return new IOException("the library " + path + " " + predicate);
  }

  /** Loads it, and turns the dynamic loader's complaint into a sentence. */
  public SharedLibrary load() throws IOException {
    Jna.start();
    try {
      return SharedLibrary.open(path.toString());
    } catch (IOException e) {
      String complaint = String.valueOf(e.getMessage());
      int missing = complaint.indexOf(": cannot open shared object file");
      if (missing >= 0) {
        throw problem(
            "lacks a dependency: "
                + complaint.substring(0, missing)
                + " was not found; install it, or add its directory to LD_LIBRARY_PATH");
      }
      boolean unresolved =
          complaint.contains("not found") || complaint.contains("undefined symbol");
      throw problem((unresolved ? "lacks a dependency: " : "cannot be loaded: ") + complaint);
    }
  }
}
