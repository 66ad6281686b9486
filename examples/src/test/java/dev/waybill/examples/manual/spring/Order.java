package dev.waybill.examples.manual.spring;

record Order(String id, String customer, long cents) {}
