package io.github.commskit.plugin.internal;

import static io.github.commskit.plugin.internal.Builds.declaring;
import static io.github.commskit.plugin.internal.Builds.project;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;
import org.junit.jupiter.api.Test;

class GivenPropertiesTest {
  private final Map<String, String> properties = new HashMap<>();

  private void add(MavenProject project, String... typed) throws MojoExecutionException {
    new GivenProperties(Builds.session(List.of(project), typed), project, Builds.PLUGIN)
        .addTo(properties);
  }

  @Test
  void theCommandLineWinsOverElementsAndThoseOverThePomsProperties() throws Exception {
    properties.putAll(
        Map.of("comms.ranks", "2", "comms.environment.A", "pom", "comms.environment.B", "pom"));

    add(
        project(
            "a",
            """
            <properties>
              <comms.environment.B>property</comms.environment.B>
              <comms.environment.C>property</comms.environment.C>
              <comms.command>replaced by the typed program</comms.command>
            </properties>
            """),
        "comms.ranks=3",
        "comms.environment.A=typed");

    assertThat(properties)
        .containsEntry("comms.ranks", "3")
        .containsEntry("comms.environment.A", "typed")
        .containsEntry("comms.environment.B", "pom")
        .containsEntry("comms.environment.C", "property")
        .doesNotContainKey("comms.command");
  }

  @Test
  void whatNothingUsesGoesToTheFork() throws Exception {
    add(
        project(
            "a",
            "<properties><comms.comand>x</comms.comand><comms.port>1</comms.port></properties>"
                + "<!-- ${comms.comand} -->"),
        "comm.ranks=2",
        "comms.port=2");

    assertThat(properties)
        .containsEntry("comms.comand", "x")
        .containsEntry("comm.ranks", "2")
        .containsEntry("comms.unknownProperties", "comm.ranks");
  }

  @Test
  void whatAPomOrItsParentUsesIsTheProjectsOwn() throws Exception {
    MavenProject child =
        project(
            "child",
            """
            <properties><comms.version>1</comms.version></properties>
            <profiles><profile><activation>
              <property><name>comms.rank</name></property>
            </activation></profile></profiles>
            """);
    child.setParent(project("parent", declaring("<version>${comms.version}</version>")));

    add(child, "comms.rank=1");

    assertThat(properties).isEqualTo(Map.of("comms.unknownProperties", ""));
  }

  @Test
  void anElementThatNoGoalHasIsFoundInExecutionsToo() throws Exception {
    add(
        project(
            "a",
            declaring(
                """
                <configuration><comand>x</comand><strict>true</strict><skipITs/></configuration>
                <executions><execution><configuration><rank/></configuration></execution></executions>
                """)));

    assertThat(properties.keySet())
        .filteredOn(name -> name.startsWith("comms.unknownElement."))
        .containsExactlyInAnyOrder("comms.unknownElement.comand", "comms.unknownElement.rank");
  }

  @Test
  void variablesAsTextAreRefused() {
    MavenProject project =
        project("a", declaring("<configuration><environment>A=1</environment></configuration>"));

    assertThatThrownBy(() -> add(project)).hasMessageContaining("<NAME>value</NAME>");
  }
}
