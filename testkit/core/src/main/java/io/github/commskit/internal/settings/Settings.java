package io.github.commskit.internal.settings;

/** The parameters of a run. Only what starts a run or reports on it takes them all. */
public record Settings(
    Subject subject,
    Placement placement,
    Schedule schedule,
    GateRules rules,
    Reporting reporting,
    PlanSettings plans) {}
