package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.filter.ClassFilter;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.model.JApiCompatibility;
import japicmp.model.JApiMethod;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javassist.CtClass;
import javassist.CtField;
import javassist.CtMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;

/** The public Java API in a set of jars. japicmp compares two of them. */
record JavaApi(List<Path> jars) {
  /** RasPeer exposes wire.ras, and that exposes two types of wire.nccl. */
  private static final Pattern PUBLIC =
      Pattern.compile(
          "io\\.github\\.commskit\\.((ras\\.|rank\\.|wire\\.ras\\.)?[^.]+"
              + "|wire\\.nccl\\.(WireFormatException|RankRecord\\$Monitor))");

  static JavaApi in(Repository repository) {
    return new JavaApi(
        Stream.of("comms-testkit", "comms-rank", "comms-wire").map(repository::jar).toList());
  }

  /** The changes that stop a user of this API from compiling or linking against a later one. */
  List<String> breaksIn(JavaApi later) {
    JarArchiveComparatorOptions options = new JarArchiveComparatorOptions();
    options.setAccessModifier(AccessModifier.PROTECTED);
    options.setClassPathMode(JarArchiveComparatorOptions.ClassPathMode.TWO_SEPARATE_CLASSPATHS);
    options.setOldClassPath(classPath());
    options.setNewClassPath(later.classPath());
    options.getFilters().getIncludes().add((ClassFilter) JavaApi::isPublic);
    List<JApiClass> types = new JarArchiveComparator(options).compare(archives(), later.archives());
    assertThat(types).as("the public types of %s", jars).isNotEmpty();
    return types.stream()
        .filter(type -> type.getOldClass().filter(JavaApi::isVisible).isPresent())
        .flatMap(type -> breaks(type).stream())
        .toList();
  }

  private static boolean isPublic(CtClass type) {
    return PUBLIC.matcher(type.getName()).matches();
  }

  private static boolean isVisible(CtClass type) {
    return Modifier.isPublic(type.getModifiers()) || Modifier.isProtected(type.getModifiers());
  }

  private List<String> classPath() {
    return jars.stream().map(Path::toString).toList();
  }

  private List<JApiCmpArchive> archives() {
    return jars.stream().map(jar -> new JApiCmpArchive(jar.toFile(), "n.a.")).toList();
  }

  private static List<String> breaks(JApiClass type) {
    String name = type.getFullyQualifiedName();
    List<String> breaks = new ArrayList<>(breaks(name, type));
    breaks.addAll(breaks(name, type.getSuperclass()));
    type.getInterfaces().forEach(parent -> breaks.addAll(breaks(name, parent)));
    type.getConstructors().forEach(made -> breaks.addAll(breaks(name + "#<init>", made)));
    type.getFields().forEach(field -> breaks.addAll(breaks(name + "#" + field.getName(), field)));
    for (JApiMethod method : type.getMethods()) {
      String member = name + "#" + method.getName();
      // japicmp takes an annotation's elements for abstract methods, with a default or without.
      boolean hasDefault = method.getNewMethod().filter(JavaApi::hasDefault).isPresent();
      if (method.getOldMethod().isPresent() || !hasDefault) {
        breaks.addAll(breaks(member, method));
      }
      if (method.getOldMethod().filter(JavaApi::hasDefault).isPresent() && !hasDefault) {
        breaks.add(member + ": DEFAULT_VALUE_REMOVED");
      }
    }
    if (type.getNewClass().isPresent() && !keepsOrdinals(type)) {
      breaks.add(name + ": ENUM_ORDINALS_CHANGED");
    }
    return breaks;
  }

  private static List<String> breaks(String name, JApiCompatibility element) {
    return element.getCompatibilityChanges().stream()
        .filter(change -> !change.isBinaryCompatible() || !change.isSourceCompatible())
        .map(change -> name + ": " + change.getType())
        .toList();
  }

  private static boolean hasDefault(CtMethod element) {
    return element.getMethodInfo2().getAttribute(AnnotationDefaultAttribute.tag) != null;
  }

  private static boolean keepsOrdinals(JApiClass type) {
    return Collections.indexOfSubList(
            constants(type.getNewClass().orElseThrow()),
            constants(type.getOldClass().orElseThrow()))
        == 0;
  }

  private static List<String> constants(CtClass type) {
    return Stream.of(type.getDeclaredFields())
        .filter(field -> Modifier.isEnum(field.getModifiers()))
        .map(CtField::getName)
        .toList();
  }
}
