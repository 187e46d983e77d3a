package io.github.commskit.it;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** The ids of all built-in scenarios, whatever the stack. {@code @T} stands for any transport. */
final class BuiltInScenarios {
  static final String ANY_TRANSPORT = "@T";

  private BuiltInScenarios() {}

  /** These globs, and those of the strays that need a stack to name its wire format. */
  static String[] straysWithAHandshakeAnd(String... globs) {
    return Stream.concat(
            Stream.of("wrong-type", "cookie-only", "hello-only", "bad-length", "bad-rank")
                .map(stray -> "*." + stray + "*"),
            Stream.of(globs))
        .toArray(String[]::new);
  }

  static List<String> ids() {
    try {
      return IOUtils.resourceToString("/META-INF/comms/scenario-classes", StandardCharsets.UTF_8)
          .lines()
          .flatMap(name -> Stream.of(load(name).getDeclaredMethods()))
          .filter(method -> method.isAnnotationPresent(Scenario.class))
          .flatMap(BuiltInScenarios::idsOf)
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An id or a glob, with {@code @T} in place of its transport. */
  static String forAnyTransport(String id) {
    return id.replaceFirst("@.*", ANY_TRANSPORT);
  }

  private static Class<?> load(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Stream<String> idsOf(Method method) {
    Scenario scenario = method.getAnnotation(Scenario.class);
    CommsScenario owner = method.getDeclaringClass().getAnnotation(CommsScenario.class);
    boolean perTransport =
        Stream.of(owner.needs(), scenario.needs())
            .flatMap(Stream::of)
            .anyMatch(Capability.TRANSPORT::equals);
    List<String> variants =
        Stream.of(method.getParameterTypes())
            .filter(Class::isEnum)
            .flatMap(type -> Stream.of(type.getEnumConstants()))
            .map(constant -> ((Enum<?>) constant).name())
            .map(name -> "." + name.toLowerCase(Locale.ROOT).replace('_', '-'))
            .toList();
    return (variants.isEmpty() ? Stream.of("") : variants.stream())
        .map(variant -> scenario.id() + variant + (perTransport ? ANY_TRANSPORT : ""));
  }
}
