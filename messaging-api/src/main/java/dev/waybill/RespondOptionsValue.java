package dev.waybill;

import java.util.List;

record RespondOptionsValue(int concurrency, List<IngressBehavior> behaviors) implements RespondOptions {}
