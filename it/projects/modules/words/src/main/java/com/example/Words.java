package com.example;

/** Text that the scenarios in another module need. */
public final class Words {
  private Words() {}

  public static String jdk() {
    return "on JDK " + Runtime.version().feature();
  }
}
