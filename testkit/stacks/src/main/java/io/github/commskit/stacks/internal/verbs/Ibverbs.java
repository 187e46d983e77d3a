package io.github.commskit.stacks.internal.verbs;

import static io.github.commskit.stacks.internal.library.NativeFunction.NULL;

import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.ResourceStack;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import java.io.Closeable;
import java.io.IOException;

/** Calls into libibverbs, and turns its two ways of failing into exceptions. */
final class Ibverbs {
  static final String SONAME = "libibverbs.so.1";

  private final SharedLibrary library;
  private final Libc libc;

  Ibverbs() throws IOException {
    libc = Libc.open();
    library = SharedLibrary.open(SONAME);
  }

  Libc libc() {
    return libc;
  }

  NativeFunction function(String name) throws IOException {
    return library.function(name);
  }

  /** Calls a function that returns an object, or null with errno set. */
  long create(String name, Object... arguments) throws IOException {
    long object = function(name).callLong(arguments);
    if (object == NULL) {
      throw libc.lastFailure(name);
    }
    return object;
  }

  /** Gives an object to the owner, with the function that destroys it. */
  long own(ResourceStack owner, long object, String destroy) {
    owner.own(
        new Closeable() {
          @Override
          public void close() throws IOException {
            run(destroy, object);
          }
        });
    return object;
  }

  /** Calls a function that returns 0 or an error number. */
  void run(String name, Object... arguments) throws IOException {
    check(name, function(name).call(arguments));
  }

  void check(String name, int result) throws IOException {
    if (result != 0) {
      throw result == -1 ? libc.lastFailure(name) : libc.failure(name, Math.abs(result));
    }
  }
}
