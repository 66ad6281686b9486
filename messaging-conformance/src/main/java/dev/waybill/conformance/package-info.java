/**
 * Waybill's promises as tests that run on any broker. An adapter extends
 * {@link dev.waybill.conformance.BrokerConformance}.
 */
@NullMarked
package dev.waybill.conformance;

import org.jspecify.annotations.NullMarked;
