package dev.waybill.examples.manual.spring;

record Invoice(String order, long cents) {}
