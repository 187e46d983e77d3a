<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>tour</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>A short tour of the built-in scenarios on the reference stack. Run: mvn comms:verify</description>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.commskit</groupId>
        <artifactId>comms-maven-plugin</artifactId>
        <version>0.1.0-SNAPSHOT</version>
        <configuration>
          <stack>reference</stack>
          <scenarios>
            <scenario>rendezvous.basic</scenario>
            <scenario>allgather.ordered</scenario>
            <scenario>barrier.holds</scenario>
            <scenario>cleanup.accept-failure.cookie-only@socket</scenario>
            <scenario>cookie.override@socket</scenario>
          </scenarios>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
