<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>com.example</groupId>
    <artifactId>modules</artifactId>
    <version>1</version>
  </parent>

  <artifactId>twice</artifactId>
  <packaging>pom</packaging>
  <description>Two executions, of which one has a toolchain of its own.</description>

  <build>
    <plugins>
      <plugin>
        <groupId>io.github.commskit</groupId>
        <artifactId>comms-maven-plugin</artifactId>
        <configuration>
          <scenarios>rendezvous.basic</scenarios>
          <ranks>2</ranks>
        </configuration>
        <executions>
          <execution>
            <id>first</id>
            <goals>
              <goal>verify-no-fork</goal>
            </goals>
          </execution>
          <execution>
            <id>second</id>
            <goals>
              <goal>verify-no-fork</goal>
            </goals>
            <configuration>
              <jdkToolchain>
                <version>25</version>
              </jdkToolchain>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
