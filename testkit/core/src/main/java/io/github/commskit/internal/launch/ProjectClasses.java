package io.github.commskit.internal.launch;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads the project's scenarios on the project's own libraries, while the kit runs on the kit's.
 * The two share only what the scenario API is made of.
 */
final class ProjectClasses extends URLClassLoader {
  private static final List<String> SHARED =
      List.of("io.github.commskit.", "org.junit.", "org.opentest4j.", "org.slf4j.");
  private static final String SERVICES = "META-INF/services/";

  static {
    registerAsParallelCapable();
  }

  private final ClassLoader kit;

  private ProjectClasses(URL[] classPath, ClassLoader kit) {
    super("project", classPath, getPlatformClassLoader());
    this.kit = kit;
  }

  /** Lets JUnit find them, in this thread and in those that it starts. */
  static void makeVisible(String classPath) {
    if (!classPath.isEmpty()) {
      Thread.currentThread()
          .setContextClassLoader(beside(ProjectClasses.class.getClassLoader(), classPath));
      // A scenario may start a JVM with it.
      System.setProperty(
          "java.class.path",
          classPath + File.pathSeparator + System.getProperty("java.class.path"));
    }
  }

  /** A loader for both, in which the kit's libraries come first, since they search it too. */
  static ClassLoader beside(ClassLoader kit, String classPath) {
    ProjectClasses project =
        new ProjectClasses(
            Stream.of(classPath.split(File.pathSeparator))
                .map(ProjectClasses::url)
                .toArray(URL[]::new),
            kit);
    return new ClassLoader("kit and project", kit) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        return project.loadClass(name);
      }

      @Override
      protected @Nullable URL findResource(String name) {
        return project.findResource(name);
      }

      /** The project's providers would not be of the kit's copy of their service. */
      @Override
      protected Enumeration<URL> findResources(String name) throws IOException {
        return name.startsWith(SERVICES) && project.isInKit(name.substring(SERVICES.length()))
            ? Collections.emptyEnumeration()
            : project.findResources(name);
      }
    };
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    boolean shared = SHARED.stream().anyMatch(name::startsWith) && isInKit(name);
    return shared || findResource(fileOf(name)) == null
        ? kit.loadClass(name)
        : super.findClass(name);
  }

  private boolean isInKit(String name) {
    return kit.getResource(fileOf(name)) != null
        && getPlatformClassLoader().getResource(fileOf(name)) == null;
  }

  private static String fileOf(String className) {
    return className.replace('.', '/') + ".class";
  }

  private static URL url(String path) {
    try {
      return new File(path).toURI().toURL();
    } catch (MalformedURLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
