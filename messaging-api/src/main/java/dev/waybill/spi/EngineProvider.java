package dev.waybill.spi;

import dev.waybill.BrokerBuilder;

/** How the API finds the engine. Only {@code messaging-core} implements it. */
public interface EngineProvider {

    /** A fresh builder. */
    BrokerBuilder newBuilder();
}
