package io.github.commskit.agent.internal.trace;

import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Calls that a rule can name. One need not be a system call: a library's function will do, if a
 * system call shows it and the function fails when that does.
 */
interface CallFamily {
  /**
   * One call of the family.
   *
   * @param call such as "recv" or "gpu-alloc"
   * @param object what it makes or works on, such as "socket 2"
   * @param isStream whether a kernel could cut its reads and writes short
   */
  record Member(String call, String object, boolean isStream, IntPredicate canFailWith) {
    Member(String call, String object, boolean isStream) {
      this(call, object, isStream, error -> true);
    }
  }

  /**
   * Sees every system call of the program, in order, and says which of the family's calls it is.
   *
   * @param wanted the names of a rule's calls; it need not tell any other
   */
  Optional<Member> recognise(SystemCall call, Set<String> wanted);
}
