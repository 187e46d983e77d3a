package com.example;

import static org.junit.jupiter.api.Assertions.fail;

import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import org.junit.jupiter.api.Test;

@CommsScenario
class SiblingScenario {
  @Test
  void saysWhereItRan(Job job) {
    fail(job.size() + " ranks " + Words.jdk());
  }
}
