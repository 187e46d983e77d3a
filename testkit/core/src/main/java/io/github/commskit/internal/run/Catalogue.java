package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Scenario;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.session.DeclaredStack;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.platform.commons.support.AnnotationSupport;

/** Expands scenario methods into ids. Selection, listing, running and reports all go by it. */
public record Catalogue(StackSurvey survey) {
  public List<ScenarioSpec> expand(Class<?> owner, Method method) {
    Optional<CommsScenario> shared = classSettings(owner);
    Optional<Scenario> own = AnnotationSupport.findAnnotation(method, Scenario.class);
    Set<Capability> needs = EnumSet.noneOf(Capability.class);
    shared.ifPresent(settings -> needs.addAll(List.of(settings.needs())));
    own.ifPresent(settings -> needs.addAll(List.of(settings.needs())));
    String base =
        own.map(Scenario::id)
            .filter(id -> !id.isEmpty())
            .orElse(
                owner.getName().substring(owner.getName().lastIndexOf('.') + 1)
                    + "#"
                    + method.getName());
    int ranks =
        own.map(Scenario::ranks)
            .filter(count -> count != 0)
            .or(() -> shared.map(CommsScenario::ranks))
            .orElse(0);

    List<Optional<Enum<?>>> variants =
        own.isPresent() ? variants(method) : List.of(Optional.empty());
    List<Optional<String>> transports =
        own.isPresent() ? transportsFor(needs) : List.of(Optional.empty());
    String only = own.map(Scenario::onlyFor).orElse("");
    List<ScenarioSpec> specs = new ArrayList<>();
    for (Optional<String> transport : transports) {
      DeclaredStack stack = survey.serving(needs).stack(transport);
      if (only.isEmpty()
          || (only.equals(Scenario.RDMA) ? stack.usesRdma() : stack.declares(only))) {
        for (Optional<Enum<?>> variant : variants) {
          String id =
              base
                  + variant.map(constant -> "." + Text.word(constant)).orElse("")
                  + transport.map(name -> "@" + name).orElse("");
          specs.add(
              new ScenarioSpec(
                  id,
                  own.map(Scenario::checks).orElse(""),
                  owner,
                  variant,
                  transport,
                  needs,
                  ranks,
                  own.map(Scenario::minRanks).orElse(1),
                  own.map(Scenario::ranksPerHost).orElse(0),
                  own.filter(Scenario::rdma).isPresent()
                      || shared.filter(CommsScenario::rdma).isPresent()));
        }
      }
    }
    return specs;
  }

  public List<Optional<String>> transportsFor(Set<Capability> needs) {
    if (needs.contains(Capability.TRANSPORT)) {
      return survey.general().transports().stream().map(Optional::of).toList();
    }
    List<Optional<String>> transports = new ArrayList<>(List.of(Optional.empty()));
    if (needs.contains(Capability.COMMUNICATORS)) {
      survey
          .serving(needs)
          .general()
          .commTransports()
          .forEach(name -> transports.add(Optional.of(name)));
    }
    return transports;
  }

  private static Optional<CommsScenario> classSettings(Class<?> owner) {
    return Stream.<Class<?>>iterate(owner, Objects::nonNull, Class::getEnclosingClass)
        .flatMap(type -> AnnotationSupport.findAnnotation(type, CommsScenario.class).stream())
        .findFirst();
  }

  private static List<Optional<Enum<?>>> variants(Method method) {
    for (Class<?> type : method.getParameterTypes()) {
      if (type.isEnum()) {
        return Arrays.stream(type.getEnumConstants())
            .map(constant -> Optional.<Enum<?>>of((Enum<?>) constant))
            .toList();
      }
    }
    return List.of(Optional.empty());
  }
}
