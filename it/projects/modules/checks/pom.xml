<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>com.example</groupId>
    <artifactId>modules</artifactId>
    <version>1</version>
  </parent>

  <artifactId>checks</artifactId>
  <description>A failing scenario that needs a sibling, the build's toolchain and its execution's configuration.</description>

  <properties>
    <job.size>1</job.size>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.example</groupId>
      <artifactId>words</artifactId>
      <version>1</version>
    </dependency>
    <dependency>
      <groupId>io.github.commskit</groupId>
      <artifactId>comms-testkit</artifactId>
      <version>0.1.0-SNAPSHOT</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-toolchains-plugin</artifactId>
        <version>3.2.0</version>
        <configuration>
          <toolchains>
            <jdk>
              <version>25</version>
            </jdk>
          </toolchains>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>toolchain</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>io.github.commskit</groupId>
        <artifactId>comms-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>own</id>
            <goals>
              <goal>verify-no-fork</goal>
            </goals>
            <configuration>
              <ranks>${job.size}</ranks>
              <scenarios>SiblingScenario</scenarios>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
