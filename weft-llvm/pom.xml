<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>weft-llvm</artifactId>
  <name>Weft LLVM</name>
  <description>The devices that compile kernels with LLVM.</description>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
    <!-- Only the host's shared library: Weft calls LLVM's C API through FFM, without JavaCPP. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>llvm</artifactId>
      <version>20.1.7-1.5.12</version>
      <classifier>${llvm.classifier}</classifier>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>org.bytedeco</groupId>
          <artifactId>javacpp</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
