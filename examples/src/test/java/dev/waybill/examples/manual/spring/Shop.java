package dev.waybill.examples.manual.spring;

import org.springframework.boot.autoconfigure.SpringBootApplication;

/** The application that the Spring pages' code makes up. */
@SpringBootApplication
class Shop {}
