package io.github.commskit.stacks.internal.library;

import com.sun.jna.Function;
import com.sun.jna.Pointer;

/**
 * A C function. Arguments are {@code int}, {@code long} (also for pointers and sizes), {@link
 * NativeBuffer}, strings and callbacks. Unlike JNA's mapped interfaces it needs no proxy or
 * reflection.
 */
public final class NativeFunction {
  /** The null pointer as an argument. */
  public static final long NULL = 0;

  private final Function function;

  private NativeFunction(long address) {
    function = Function.getFunction(new Pointer(address));
  }

  public static NativeFunction at(long address) {
    return new NativeFunction(address);
  }

  /** The function that a struct points to, at this offset. */
  public static NativeFunction inTable(long table, int offset) {
    return at(new Pointer(table).getLong(offset));
  }

  /** Calls a function that returns an {@code int}, or nothing. */
  public int call(Object... arguments) {
    return function.invokeInt(arguments);
  }

  /** Calls a function that returns a pointer or a size. */
  public long callLong(Object... arguments) {
    return function.invokeLong(arguments);
  }

  /** Calls a function that returns a string that it keeps. */
  public String callString(Object... arguments) {
    long text = callLong(arguments);
    return text == NULL ? "" : new Pointer(text).getString(0);
  }
}
