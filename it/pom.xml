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
    <excludedGroups>sweep</excludedGroups>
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
  </profiles>
</project>
