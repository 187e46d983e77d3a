package io.github.commskit.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.Capability;
import io.github.commskit.Scenario;
import io.github.commskit.Stack;
import io.github.commskit.internal.session.HelloReplies;
import io.github.commskit.internal.session.HelloReply;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CatalogueTest {
  /** Never run: only its annotation is read. */
  abstract static class Sample {
    @Scenario(id = "comm.x", needs = Capability.COMMUNICATORS, onlyFor = "communicators")
    abstract void method();
  }

  private static List<ScenarioSpec> expand(StackSurvey survey) throws NoSuchMethodException {
    return new Catalogue(survey).expand(Sample.class, Sample.class.getDeclaredMethod("method"));
  }

  private static StackSurvey survey(String fields) {
    HelloReply hello = HelloReplies.of("stack=s " + fields);
    return new StackSurvey(hello, Map.of("ib", hello, "ofi", hello));
  }

  @Test
  void communicatorsRunOnSocketsAndOnEachOfTheirOwnTransports() throws NoSuchMethodException {
    StackSurvey survey =
        survey("can=join,communicators transports=ofi comm-transports=ib needs-rdma=ib");

    List<ScenarioSpec> specs = expand(survey);

    assertThat(specs).extracting(ScenarioSpec::id).containsExactly("comm.x", "comm.x@ib");
    assertThat(specs)
        .extracting(spec -> survey.stack(spec.transport()).usesRdma())
        .containsExactly(false, true);
  }

  @Test
  void aStackWhoseOnlyNetworkNeedsRdmaHasOneSetOfIds() throws NoSuchMethodException {
    StackSurvey survey = survey("can=join,communicators,join-needs-rdma transports=ofi");

    assertThat(expand(survey)).extracting(ScenarioSpec::id).containsExactly("comm.x");
    assertThat(survey.stack(Optional.empty()).usesRdma()).isTrue();
    assertThat(survey.stack(Optional.of("ofi")).usesRdma()).isFalse();
  }

  @Test
  void otherStacksDoNotHearOfThem() throws NoSuchMethodException {
    assertThat(expand(survey("can=bootstrap"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "bootstrap | ROOT,BOOTSTRAP,JOIN,BARRIER",
        "join | ROOT,JOIN",
        "join,barrier | ROOT,JOIN,BARRIER",
        "barrier | ''",
        "bootstrap,root | ROOT",
        "join,barrier,root | ROOT"
      })
  void aCapabilityImpliesItsParts(String can, String offered) {
    Stack stack = survey("can=" + can).stack(Optional.empty());

    assertThat(
            Stream.of(Capability.values())
                .filter(stack::offers)
                .map(Capability::name)
                .collect(Collectors.joining(",")))
        .isEqualTo(offered);
  }
}
