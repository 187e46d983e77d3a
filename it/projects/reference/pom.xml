<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>reference</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <description>The smallest project: the built-in scenarios on the reference stack. Run: mvn comms:verify</description>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.commskit</groupId>
        <artifactId>comms-maven-plugin</artifactId>
        <version>0.1.0-SNAPSHOT</version>
        <configuration>
          <stack>reference</stack>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
