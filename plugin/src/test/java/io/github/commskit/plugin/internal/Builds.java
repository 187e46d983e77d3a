package io.github.commskit.plugin.internal;

import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import org.apache.maven.execution.DefaultMavenExecutionRequest;
import org.apache.maven.execution.DefaultMavenExecutionResult;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Model;
import org.apache.maven.model.io.xpp3.MavenXpp3Reader;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.plugin.descriptor.PluginDescriptorBuilder;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.configuration.PlexusConfigurationException;
import org.codehaus.plexus.util.ReaderFactory;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;

/** What Maven gives a goal, made of the plugin's real descriptor and of POMs as text. */
public final class Builds {
  public static final PluginDescriptor PLUGIN = descriptor();

  private Builds() {}

  private static PluginDescriptor descriptor() {
    try {
      return new PluginDescriptorBuilder()
          .build(ReaderFactory.newXmlReader(new File("target/classes/META-INF/maven/plugin.xml")));
    } catch (IOException | PlexusConfigurationException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The part of a POM that declares the plugin. */
  public static String declaring(String inside) {
    return "<build><plugins><plugin><groupId>io.github.commskit</groupId>"
        + "<artifactId>comms-maven-plugin</artifactId>"
        + inside
        + "</plugin></plugins></build>";
  }

  public static MavenProject project(String name, String inside) {
    try {
      Model model =
          new MavenXpp3Reader()
              .read(
                  new StringReader(
                      "<project><artifactId>" + name + "</artifactId>" + inside + "</project>"));
      MavenProject project = new MavenProject(model);
      project.setOriginalModel(model.clone());
      return project;
    } catch (IOException | XmlPullParserException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Each typed property is {@code NAME=value}. */
  @SuppressWarnings("deprecation") // The other constructors need Maven's container.
  public static MavenSession session(List<MavenProject> projects, String... typed) {
    DefaultMavenExecutionRequest request = new DefaultMavenExecutionRequest();
    for (String property : typed) {
      String[] parts = property.split("=", 2);
      request.getUserProperties().put(parts[0], parts[1]);
    }
    projects.get(0).setExecutionRoot(true);
    MavenSession session = new MavenSession(null, null, request, new DefaultMavenExecutionResult());
    session.setProjects(projects);
    session.setAllProjects(projects);
    return session;
  }
}
