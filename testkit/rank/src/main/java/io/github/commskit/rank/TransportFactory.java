package io.github.commskit.rank;

/** Opens a transport at its first use, because {@code hello} must work without its device. */
@FunctionalInterface
public interface TransportFactory {
  /** After a failure, the next request calls this again. */
  Transport open() throws Exception;
}
