<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>com.example</groupId>
  <artifactId>samples</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <!-- It only builds them in one go. It is nobody's parent, so each folder can be copied out alone. -->
  <modules>
    <module>stock</module>
    <module>orders</module>
    <module>billing</module>
    <module>broker</module>
  </modules>
</project>
