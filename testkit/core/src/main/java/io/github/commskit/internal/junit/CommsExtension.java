package io.github.commskit.internal.junit;

import io.github.commskit.Job;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.job.JobRun;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.outcome.Judge;
import io.github.commskit.internal.outcome.Outcome;
import io.github.commskit.internal.run.ScenarioSpec;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/** Gives each scenario its job, and tells JUnit the outcome. */
public final class CommsExtension
    implements TestTemplateInvocationContextProvider,
        ExecutionCondition,
        BeforeEachCallback,
        ParameterResolver,
        TestExecutionExceptionHandler,
        LifecycleMethodExecutionExceptionHandler,
        AfterEachCallback {
  /** Why a run of a parameterized test is left out. It gets no verdict. */
  public static final String NOT_SELECTED = "not in comms.scenarios";

  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(CommsExtension.class);
  private static final Pattern INVOCATION = Pattern.compile("invocation:#(\\d+)]$");

  /** The id of one run of a method that JUnit itself repeats, such as a parameterized test. */
  public static String invocationId(String id, String uniqueId) {
    Matcher invocation = INVOCATION.matcher(uniqueId);
    return invocation.find() ? id + "[" + invocation.group(1) + "]" : id;
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    boolean leftOut =
        context.getTestMethod().isPresent()
            && !supportsTestTemplate(context)
            && INVOCATION.matcher(context.getUniqueId()).find()
            && !SharedRun.of(context)
                .selectedInvocation()
                .test(invocationId(expand(context).get(0).id(), context.getUniqueId()));
    return leftOut
        ? ConditionEvaluationResult.disabled(NOT_SELECTED)
        : ConditionEvaluationResult.enabled("");
  }

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), Scenario.class);
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return true;
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    return expand(context).stream().filter(SharedRun.of(context).selected()).map(Invocation::new);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (!supportsTestTemplate(context)) {
      ScenarioSpec spec = expand(context).get(0);
      open(context, spec, invocationId(spec.id(), context.getUniqueId()));
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Job.class;
  }

  @Override
  public Job resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return jobRun(context)
        .map(JobRun::job)
        .orElseThrow(
            () ->
                new KitException(
                    "a Job is given to test methods and to @BeforeEach and @AfterEach methods"
                        + " only"));
  }

  /** JUnit hears of it after the job's end, as part of the outcome. */
  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    jobRun(context).orElseThrow(() -> thrown).record(thrown);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    handleTestExecutionException(context, thrown);
    // It keeps the test from running, and gives way to a failure or an error from afterEach.
    throw new TestAbortedException(Text.messageOf(thrown));
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable thrown)
      throws Throwable {
    handleTestExecutionException(context, thrown);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    JobRun job = context.getStore(NAMESPACE).remove(JobRun.class, JobRun.class);
    if (job == null) {
      return;
    }
    Facts facts = job.finish();
    SharedRun shared = SharedRun.of(context);
    shared.onEnd().accept(context.getUniqueId(), facts);

    Outcome outcome = Judge.judge(facts);
    String message = shared.run().withoutSecrets(outcome.message(facts.notes()));
    switch (outcome.verdict()) {
      case FAILED, KNOWN_FAILURE -> {
        StackFailure failure =
            new StackFailure(outcome.failures().get(0).failure().kind(), message);
        failure.initCause(outcome.origin().orElseThrow());
        throw failure;
      }
      case ERROR -> throw new KitException(message, outcome.origin().orElseThrow());
      case UNSUPPORTED -> throw new Unsupported(message);
      case SKIPPED -> throw new TestAbortedException(message);
      case PASSED -> {}
    }
  }

  private static List<ScenarioSpec> expand(ExtensionContext context) {
    return SharedRun.of(context)
        .run()
        .catalogue()
        .expand(context.getRequiredTestClass(), context.getRequiredTestMethod());
  }

  private static void open(ExtensionContext context, ScenarioSpec spec, String id) {
    SharedRun shared = SharedRun.of(context);
    context.getStore(NAMESPACE).put(JobRun.class, shared.run().open(spec, id, shared.turn()));
  }

  private static Optional<JobRun> jobRun(ExtensionContext context) {
    return Optional.ofNullable(context.getStore(NAMESPACE).get(JobRun.class, JobRun.class));
  }

  /** One id of a {@link Scenario} method. */
  private record Invocation(ScenarioSpec spec)
      implements TestTemplateInvocationContext, BeforeEachCallback, ParameterResolver {
    @Override
    public String getDisplayName(int index) {
      return spec.id();
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      return List.of(this);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
      open(context, spec, spec.id());
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return spec.variant().filter(parameter.getParameter().getType()::isInstance).isPresent();
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return spec.variant().orElseThrow();
    }
  }
}
