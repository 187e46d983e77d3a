<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.github.commskit</groupId>
    <artifactId>comms-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>comms-it</artifactId>
  <description>Real Maven builds of consumer projects, real stacks and planted defects.</description>

  <properties>
    <skipTests>false</skipTests>
    <maven.install.skip>true</maven.install.skip>
    <it.allTiers>false</it.allTiers>
    <excludedGroups>sweep,soak,benchmark,results</excludedGroups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.github.commskit</groupId>
      <artifactId>comms-maven-plugin</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.github.commskit</groupId>
      <artifactId>comms-scenarios</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.github.commskit</groupId>
      <artifactId>comms-rank</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.github.commskit</groupId>
      <artifactId>comms-agent</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
        <filtering>true</filtering>
      </testResource>
    </testResources>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <executions>
          <execution>
            <id>stage-for-consumers</id>
            <goals>
              <goal>install</goal>
            </goals>
            <configuration>
              <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
              <scope>test</scope>
              <skipInstallation>${skipTests}</skipInstallation>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <classesDirectory>${project.build.outputDirectory}</classesDirectory>
          <systemPropertyVariables>
            <it.version>${project.version}</it.version>
            <it.mavenHome>${maven.home}</it.mavenHome>
            <it.allTiers>${it.allTiers}</it.allTiers>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- A test that lacks a tool, an engine or a library fails, and is not skipped. -->
      <id>all-tiers</id>
      <properties>
        <it.allTiers>true</it.allTiers>
      </properties>
    </profile>
    <profile>
      <!-- Only the tests that are too long for every change. -->
      <id>sweeps</id>
      <properties>
        <groups>sweep</groups>
        <excludedGroups/>
        <it.allTiers>true</it.allTiers>
      </properties>
    </profile>
    <profile>
      <!-- The default suite under many seeds, on a busy machine. -->
      <id>soak</id>
      <properties>
        <groups>soak</groups>
        <excludedGroups/>
        <it.allTiers>true</it.allTiers>
      </properties>
    </profile>
    <profile>
      <!-- Rewrites the manual's table of stacks against scenarios. -->
      <id>results</id>
      <properties>
        <groups>results</groups>
        <excludedGroups/>
        <it.allTiers>true</it.allTiers>
      </properties>
    </profile>
    <profile>
      <!-- Prints the figures, and writes them to target/benchmarks.md. -->
      <id>benchmarks</id>
      <properties>
        <groups>benchmark</groups>
        <excludedGroups/>
        <it.allTiers>true</it.allTiers>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <!-- For the yardstick, plain Testcontainers, which would otherwise pull images. -->
              <environmentVariables>
                <TESTCONTAINERS_RYUK_DISABLED>true</TESTCONTAINERS_RYUK_DISABLED>
                <TESTCONTAINERS_CHECKS_DISABLE>true</TESTCONTAINERS_CHECKS_DISABLE>
                <TESTCONTAINERS_HOST_OVERRIDE>localhost</TESTCONTAINERS_HOST_OVERRIDE>
              </environmentVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
