package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtField;
import javassist.CtMethod;
import javassist.CtNewMethod;
import javassist.Modifier;
import javassist.bytecode.AnnotationDefaultAttribute;
import javassist.bytecode.ConstPool;
import javassist.bytecode.annotation.IntegerMemberValue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The release's Java API holds. The other tests edit its jars, to prove the comparison. */
class ReleasedApiIT {
  private static final String ROOT = "io.github.commskit.";

  private final JavaApi released = JavaApi.in(Release.repository());

  @Test
  void theCurrentBuildIsBinaryAndSourceCompatible() {
    assertThat(released.breaksIn(JavaApi.in(Repository.CURRENT)))
        .as("breaks of the released API; see compatibility.md")
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "Job, size",
    "ras.RasPeer, send",
    "rank.RankStack, withBootstrap",
    "wire.ras.RasCodec, decode"
  })
  void aRemovedMethodIsABreak(String name, String method) throws Throwable {
    assertThat(breaksAfter(name, type -> type.removeMethod(type.getDeclaredMethod(method))))
        .contains(ROOT + name + "#" + method + ": METHOD_REMOVED");
  }

  @Test
  void aNewMethodOfAnInterfaceNeedsADefault() throws Throwable {
    assertThat(breaksAfter("rank.Bootstrap", ReleasedApiIT::addAbstractMethod))
        .contains(ROOT + "rank.Bootstrap#added: METHOD_ADDED_TO_INTERFACE");
    assertThat(
            breaksAfter(
                "rank.Bootstrap",
                type -> type.addMethod(CtNewMethod.make("public void added() {}", type))))
        .isEmpty();
  }

  @Test
  void anElementOfAnAnnotationNeedsADefault() throws Throwable {
    assertThat(breaksAfter("CommsScenario", ReleasedApiIT::addAbstractMethod))
        .singleElement()
        .asString()
        .startsWith(ROOT + "CommsScenario#added");
    assertThat(breaksAfter("CommsScenario", type -> giveDefault(addAbstractMethod(type))))
        .isEmpty();
    assertThat(
            breaksAfter(
                "CommsScenario",
                type ->
                    type.getDeclaredMethod("ranks")
                        .getMethodInfo()
                        .removeAttribute(AnnotationDefaultAttribute.tag)))
        .containsExactly(ROOT + "CommsScenario#ranks: DEFAULT_VALUE_REMOVED");
  }

  @Test
  void enumConstantsMayBeAppendedAndNotMoved() throws Throwable {
    assertThat(
            breaksAfter(
                "Capability",
                type -> {
                  CtField constant = new CtField(type, "ADDED", type);
                  constant.setModifiers(type.getDeclaredField("BOOTSTRAP").getModifiers());
                  type.addField(constant);
                }))
        .isEmpty();
    assertThat(
            breaksAfter(
                "Capability", type -> Collections.swap(type.getClassFile().getFields(), 0, 1)))
        .containsExactly(ROOT + "Capability: ENUM_ORDINALS_CHANGED");
  }

  @Test
  void aTypeMayGoOnlyIfItIsInternal() throws Throwable {
    assertThat(breaksAfter("rank.Deadline", type -> type.setName("moved.Deadline")))
        .contains(ROOT + "rank.Deadline: CLASS_REMOVED");
    assertThat(breaksAfter("internal.report.Report", type -> type.setName("moved.Report")))
        .isEmpty();
  }

  private static CtMethod addAbstractMethod(CtClass type) throws Exception {
    CtMethod method = new CtMethod(CtClass.intType, "added", new CtClass[0], type);
    method.setModifiers(Modifier.PUBLIC | Modifier.ABSTRACT);
    type.addMethod(method);
    return method;
  }

  private static void giveDefault(CtMethod element) {
    ConstPool constants = element.getMethodInfo().getConstPool();
    AnnotationDefaultAttribute attribute = new AnnotationDefaultAttribute(constants);
    attribute.setDefaultValue(new IntegerMemberValue(constants, 1));
    element.getMethodInfo().addAttribute(attribute);
  }

  private List<String> breaksAfter(String name, ThrowingConsumer<CtClass> edit) throws Throwable {
    ClassPool pool = new ClassPool(true);
    for (Path jar : released.jars()) {
      pool.insertClassPath(jar.toString());
    }
    CtClass type = pool.get(ROOT + name);
    edit.accept(type);

    Path directory = Places.fresh("api");
    List<Path> edited = new ArrayList<>(released.jars());
    for (Path jar : released.jars()) {
      if (pool.find(ROOT + name).toString().contains("/" + jar.getFileName() + "!")) {
        Path copy = Files.copy(jar, directory.resolve(jar.getFileName()));
        try (FileSystem entries = FileSystems.newFileSystem(copy)) {
          Files.delete(entries.getPath(entry(ROOT + name)));
          Path entry = entries.getPath("/" + entry(type.getName()));
          Files.createDirectories(entry.getParent());
          Files.write(entry, type.toBytecode());
        }
        Collections.replaceAll(edited, jar, copy);
      }
    }
    assertThat(edited).isNotEqualTo(released.jars());
    return released.breaksIn(new JavaApi(edited));
  }

  private static String entry(String className) {
    return className.replace('.', '/') + ".class";
  }
}
